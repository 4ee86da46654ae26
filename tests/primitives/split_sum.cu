// Sums that depend on their order, over launches that take the tags round several times. With an
// argument, it makes the ordinary launch that SplitSum must trap on.
#include <synclab/split_sum.cuh>

#include "stress.cuh"

namespace synclab::stress {
namespace {

constexpr int replays = size_for(500, 2);

// Two words, so that a reader can find one of them new and the other old.
struct Digest {
  unsigned low;
  unsigned high;

  __device__ Digest operator+(Digest next) const {
    return {scramble(low, next.high), scramble(high, next.low)};
  }
};

__device__ Digest part_of(unsigned block, unsigned launch) {
  return {scramble(block, launch), scramble(threadIdx.x, block + launch)};
}

// `launches` has a count for each thread, and `totals` one for each element.
template <int splits, int threads>
__global__ void add_digests(SplitSumState<Digest, splits, threads>* states, unsigned* launches,
                            unsigned* totals, unsigned* errors) {
  const unsigned tile = blockIdx.x / splits;
  const unsigned launch = launches[blockIdx.x * threads + threadIdx.x]++;
  const SplitSum sum(states[tile], static_cast<int>(blockIdx.x % splits));
  Digest value = part_of(blockIdx.x, launch);
  dawdle(launch);
  if (!sum.add_up(value)) return;

  Digest expected = part_of(tile * splits, launch);
  for (int split = 1; split < splits; ++split)
    expected = expected + part_of(tile * splits + split, launch);
  if (value.low != expected.low || value.high != expected.high) atomicAdd(errors, 1);
  ++totals[tile * threads + threadIdx.x];
}

template <int splits, int threads>
void test_shape(bool is_cooperative = true) {
  int fit = 0;
  SYNCLAB_CHECK(resident_blocks(fit, add_digests<splits, threads>, {(threads + 31) / 32 * 32}));
  const int tiles = size_for(fit / splits, 2);
  const auto states = DeviceBuffer<SplitSumState<Digest, splits, threads>>::zeroed("states", tiles);
  const auto totals =
      DeviceBuffer<unsigned>::zeroed("totals", static_cast<std::size_t>(tiles) * threads);
  const auto launches = DeviceBuffer<unsigned>::zeroed("launches", totals.size() * splits);
  const Errors errors;
  run_and_replay(
      replays,
      [&] {
        bench::Launcher{false, is_cooperative}(add_digests<splits, threads>, tiles * splits,
                                               threads, states.data(), launches.data(),
                                               totals.data(), errors.data());
      },
      [&] { errors.require_none("a wrong sum of " + std::to_string(splits) + " splits"); });
  require(totals.to_host() == std::vector<unsigned>(totals.size(), 1 + replays),
          "one thread got each total");
}

void test() {
  test_shape<1, 32>();
  test_shape<3, 40>();
  test_shape<5, 2>();
  if (!virtual_device::active) test_shape<16, 256>();
}

void launch_ordinarily() { test_shape<3, 40>(false); }

}  // namespace
}  // namespace synclab::stress

int main(int argc, char** /*argv*/) {
  using namespace synclab;
  return bench::run_benchmark(argc > 1 ? stress::launch_ordinarily : stress::test);
}
