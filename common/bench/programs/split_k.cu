// A split-K product in one launch and in two. The splits are added in a fixed order, so the result
// must equal the CPU's bit for bit. The products follow one another in a graph.
#include <cuda/atomic>
#include <type_traits>

#include <synclab/split_sum.cuh>

#include "split_product.cuh"

namespace synclab::bench {
namespace {

constexpr int products = size_for(200, 2);

template <class Split>
using State = SplitSumState<float, Split::splits, Split::threads>;

template <class Split>
__device__ const float* first_part(const float* parts, unsigned place) {
  const unsigned offset =
      place / Split::threads * Split::splits * Split::threads + place % Split::threads;
  return parts + offset;
}

template <class Split>
__device__ float add_parts(const float* part) {
  float sum = 0;
  for (int split = 0; split < Split::splits; ++split, part += Split::threads) sum += *part;
  return sum;
}

template <bool triggers_late>
__device__ void follow() {
  if constexpr (triggers_late) {
    follow_previous_launch_closely();
  } else {
    follow_previous_launch();
  }
}

// The bounds leave room on 128 SMs for the blocks of the next launch.
#define SPLIT_KERNEL __global__ void __launch_bounds__(Split::threads, (Split::blocks + 63) / 64)

template <class Split>
SPLIT_KERNEL by_split_sum(Product product, State<Split>* states) {
  const Split split(product);
  float* const result = settled(Split::element(product, Split::own_place()));
  State<Split>* const state = settled(states + Split::tile());
  follow_previous_launch_closely();
  const SplitSum sum(*state, static_cast<int>(blockIdx.x % Split::splits));
  float value = split.multiply();
  if (sum.add_up(value)) *result = value;
}

template <class Split, bool triggers_late>
SPLIT_KERNEL first_of_two(Product product, float* parts) {
  const Split split(product);
  float* const part = settled(&parts[blockIdx.x * Split::threads + threadIdx.x]);
  follow<triggers_late>();
  *part = split.multiply();
}

template <class Split, bool triggers_late>
__global__ void second_of_two(Product product, const float* parts) {
  const unsigned place = blockIdx.x * Split::threads + threadIdx.x;
  const float* const first = settled(first_part<Split>(parts, place));
  float* const result = settled(Split::element(product, place));
  follow<triggers_late>();
  *result = add_parts<Split>(first);
}

// Lab 11's way: the block that finishes last adds up, and nobody waits.
template <class Split>
SPLIT_KERNEL by_last_block(Product product, float* parts, unsigned* counts) {
  const Split split(product);
  follow_previous_launch_closely();
  parts[blockIdx.x * Split::threads + threadIdx.x] = split.multiply();
  __syncthreads();
  const unsigned own_count = Split::tile() * 32;
  const cuda::atomic_ref<unsigned, cuda::thread_scope_device> count(counts[own_count]);
  const bool is_last =
      threadIdx.x == 0 && (count.fetch_add(1, cuda::memory_order_acq_rel) + 1) % Split::splits == 0;
  if (__syncthreads_or(is_last) == 0) return;
  const unsigned place = Split::own_place();
  *Split::element(product, place) = add_parts<Split>(first_part<Split>(parts, place));
}

// The methods, for one way to cut the product.
template <class Split>
class Methods {
 public:
  Methods(const std::string& name, const std::vector<float>& a, const std::vector<float>& b)
      : a_("a", a),
        b_("b", b),
        problem_{name, 0, products, [this] { fill(c_, poison_byte); },
                 [this, expected = reference(a, b, Split::splits)] {
                   return c_.to_host() == expected;
                 }} {}

  void split_sum(Role role) const {
    if (!fits(by_split_sum<Split>, blocks, threads)) return;
    const auto states = DeviceBuffer<State<Split>>::zeroed("states", Split::tiles);
    run(problem_, "SplitSum", role, [&](Launcher launch) {
      launch.cooperatively()(by_split_sum<Split>, blocks, threads, product(), states.data());
    });
  }

  void last_block() const {
    const auto counts = DeviceBuffer<unsigned>::zeroed("counts", std::size_t{32} * Split::tiles);
    run(problem_, "the last block adds", Role::other, [&](Launcher launch) {
      launch(by_last_block<Split>, blocks, threads, product(), parts_.data(), counts.data());
    });
  }

  template <bool triggers_late>
  void two_kernels() const {
    const char* method = triggers_late ? "two kernels" : "two kernels, early trigger";
    run(problem_, method, Role::baseline, [&](Launcher launch) {
      launch(first_of_two<Split, triggers_late>, blocks, threads, product(), parts_.data());
      launch(second_of_two<Split, triggers_late>, Split::tiles, threads, product(), parts_.data());
    });
  }

  // The parts are added up only to verify them.
  void first_kernel_alone() const {
    Case part = problem_;
    part.prepare = [&] { fill(parts_, poison_byte); };
    part.is_right = [&] {
      Launcher{}(second_of_two<Split, true>, Split::tiles, threads, product(), parts_.data());
      return problem_.is_right();
    };
    run(part, "part: the first kernel", Role::other, [&](Launcher launch) {
      launch(first_of_two<Split, true>, blocks, threads, product(), parts_.data());
    });
  }

 private:
  static constexpr int blocks = Split::blocks;
  static constexpr int threads = Split::threads;

  [[nodiscard]] Product product() const {
    return {a_.data(), b_.data(), c_.data(), static_cast<unsigned>(a_.size() / side)};
  }

  static void run(const Case& problem, const std::string& method, Role role,
                  const std::function<void(Launcher)>& one_product) {
    measure_fastest_launches(problem, method + ", " + Split::name(), role, [&](Launcher launch) {
      for (int i = 0; i < products; ++i) one_product(launch);
    });
  }

  DeviceBuffer<float> a_;
  DeviceBuffer<float> b_;
  DeviceBuffer<float> c_ = DeviceBuffer<float>::poisoned("c", std::size_t{side} * side);
  DeviceBuffer<float> parts_ = DeviceBuffer<float>::poisoned("parts", c_.size() * Split::splits);
  Case problem_;
};

// Each of these won at some depth on an H100, in a sweep of the tiles, the splits, the batch, the
// second kernel's grid and the place of the trigger.
using Small = Split<4, 8, 2, 2>;
using Wide = std::conditional_t<virtual_device::active, Small, Split<16, 32, 16, 4>>;
using Few = std::conditional_t<virtual_device::active, Small, Split<16, 16, 8, 8>>;
using Many = std::conditional_t<virtual_device::active, Small, Split<16, 16, 16, 4>>;

void measure_depth(const std::string& name, int depth) {
  Random random(1);
  const std::vector<float> a = random.reals(static_cast<std::size_t>(depth) * side, -1, 1);
  const std::vector<float> b = random.reals(a.size(), -1, 1);
  const Methods<Wide> wide(name, a, b);
  const Methods<Few> few(name, a, b);
  const Methods<Many> many(name, a, b);

  const bool is_short = depth <= 1024;
  wide.split_sum(is_short ? Role::other : Role::ours);
  few.split_sum(is_short ? Role::ours : Role::other);
  many.last_block();
  wide.two_kernels<true>();
  few.two_kernels<true>();
  many.two_kernels<true>();
  many.two_kernels<false>();
  wide.first_kernel_alone();
  few.first_kernel_alone();
}

void benchmark() {
  measure_depth("split-k", size_for(4096, 128));
  if (virtual_device::active) return;
  measure_depth("split-k-short", 1024);
  measure_depth("split-k-long", 16384);
}

}  // namespace
}  // namespace synclab::bench

int main() { return synclab::bench::run_benchmark(synclab::bench::benchmark); }
