// Every algorithm on awkward grids, with one state that is never reset. Its counters wrap around
// every fourth round. With an argument, it makes the ordinary launch that the barrier must trap on.
#include <synclab/grid_barrier.cuh>

#include "stress.cuh"

namespace synclab::stress {
namespace {

constexpr unsigned rounds = size_for(1001, 3);
constexpr int replays = size_for(3, 1);

// `rounds_before` has a count for each thread, so that no replay writes the same values again.
__global__ void __maxnreg__(32)
    pass_words(GridBarrierState* state, BarrierAlgorithm algorithm, unsigned* words,
               unsigned* rounds_before, unsigned* errors) {
  GridBarrier barrier(*state, algorithm);
  const unsigned size = detail::block_count() * detail::thread_count();
  const unsigned own = detail::block_rank() * detail::thread_count() + detail::thread_rank();
  const unsigned first = rounds_before[own];
  for (unsigned round = first; round < first + rounds; ++round) {
    unsigned* const current = words + round % 2 * size;
    const unsigned other = scramble(own, round) % size;
    dawdle(round);
    current[own] = round ^ own;
    if (round % 2 == 0) {
      barrier.sync();
    } else {
      barrier.arrive();
      dawdle(~round);
      barrier.wait();
    }
    if (current[other] != (round ^ other)) atomicAdd(errors, 1);
  }
  rounds_before[own] = first + rounds;
}

void test_grid(GridBarrierState* state, BarrierAlgorithm algorithm, dim3 grid, dim3 block) {
  const std::size_t size = grid.x * grid.y * grid.z * block.x * block.y * block.z;
  const auto words = DeviceBuffer<unsigned>::poisoned("words", 2 * size);
  const auto counts = DeviceBuffer<unsigned>::zeroed("rounds_before", size);
  const Errors errors;
  unsigned* pointers[] = {words.data(), counts.data(), errors.data()};
  void* arguments[] = {static_cast<void*>(&state), &algorithm, static_cast<void*>(&pointers[0]),
                       static_cast<void*>(&pointers[1]), static_cast<void*>(&pointers[2])};
  run_and_replay(
      replays,
      [&] {
        SYNCLAB_CHECK(cudaLaunchCooperativeKernel(reinterpret_cast<void*>(pass_words), grid, block,
                                                  arguments, 0, stream()));
      },
      [&] { errors.require_none("a stale word among " + std::to_string(size)); });
  require(counts.to_host() == std::vector<unsigned>(size, rounds * (1 + replays)),
          "every round ran");
}

// A mirror that nobody polls only costs every block an addition.
void test_plan(detail::BarrierPlan plan, BarrierAlgorithm algorithm) {
  for (const unsigned blocks : {2, 3, 132, 384, 385, 528, 3400, 3401, 4224}) {
    if (GridBarrier::algorithm_for(blocks) != algorithm) continue;
    std::vector<unsigned> members(plan.shards());
    std::vector<unsigned> pollers(plan.mirrors);
    for (unsigned block = 0; block < blocks; ++block) {
      ++members.at(plan.shard_of(block));
      ++pollers.at(plan.mirror_of(block));
    }
    const auto is_even = [&](const std::vector<unsigned>& shares) {
      const auto [least, most] = std::minmax_element(shares.begin(), shares.end());
      return *least > 0 && *most - *least <= plan.shards();
    };
    require(is_even(members) && is_even(pollers),
            std::to_string(blocks) + " blocks share all the counters evenly");
  }
}

__global__ void meet_once(GridBarrierState* state, BarrierAlgorithm algorithm) {
  GridBarrier(*state, algorithm).sync();
}

// The plans' counters lie side by side, and a round changes every one.
void test_counters_in_use() {
  const auto state = DeviceBuffer<GridBarrierState>::zeroed("state", 1);
  for (const BarrierAlgorithm algorithm :
       {BarrierAlgorithm::mirrored, BarrierAlgorithm::sharded, BarrierAlgorithm::relayed})
    SYNCLAB_CHECK(launch_cooperative(meet_once, {16, 32}, state.data(), algorithm));
  const std::vector<GridBarrierState> after = state.to_host();
  for (const GridBarrierState::Counter& counter : after[0].counters)
    require(counter.value == 1U << 30, "each counter has had one round");
}

__global__ void count_blocks(unsigned* count) {
  if (blockIdx.x == 0 && threadIdx.x == 0) *count = gridDim.x;
}

void test_launch_helper() {
  const auto count = DeviceBuffer<unsigned>::zeroed("count", 1);
  const auto launch = [&](ResidentShape shape) {
    return launch_resident(count_blocks, shape, count.data());
  };
  // So much shared memory that few blocks fit, which keeps the checker's run short.
  const auto shape = [](int least, int most) { return ResidentShape{32, least, most, 48 << 10}; };
  int fit = 0;
  SYNCLAB_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&fit, count_blocks, 32, 48 << 10));
  fit *= bench::sms();

  require(launch(shape(fit + 1, fit + 1)) == cudaErrorCooperativeLaunchTooLarge, "too many blocks");
  require(launch({48}) == cudaErrorInvalidValue, "a part of a warp");
  require(launch(shape(3, 2)) == cudaErrorInvalidValue, "an empty range");
  require(count.to_host()[0] == 0, "a refused launch does not run");
  SYNCLAB_CHECK(launch(shape(1, fit + 1)));
  require(static_cast<int>(count.to_host()[0]) == fit, "the grid fills the device");
  SYNCLAB_CHECK(launch(shape(1, 1)));
  require(count.to_host()[0] == 1, "the grid keeps to its limit");
}

void test() {
  using Algorithm = BarrierAlgorithm;
  const auto state = DeviceBuffer<GridBarrierState>::zeroed("state", 1);
  test_grid(state.data(), Algorithm::automatic, 1, 32);
  test_grid(state.data(), Algorithm::mirrored, {1, 3, 1}, {8, 4, 2});
  test_grid(state.data(), Algorithm::sharded, {3, 3, 2}, 32);
  test_grid(state.data(), Algorithm::relayed, 19, 32);
  test_launch_helper();
  test_plan(detail::mirrored_plan, Algorithm::mirrored);
  test_plan(detail::sharded_plan, Algorithm::sharded);
  test_plan(detail::relayed_plan, Algorithm::relayed);
  test_counters_in_use();
  if (virtual_device::active) return;

  for (const int threads : {1024, 256, 128, 64, 32}) {
    int most = 0;
    SYNCLAB_CHECK(resident_blocks(most, pass_words, {threads}));
    for (const int blocks : {most, most - 1, most / 2 + 1}) {
      test_grid(state.data(), Algorithm::automatic, blocks, threads);
    }
  }
}

void launch_ordinarily() {
  const auto state = DeviceBuffer<GridBarrierState>::zeroed("state", 1);
  const auto words = DeviceBuffer<unsigned>::zeroed("words", 128);
  pass_words<<<1, 32>>>(state.data(), BarrierAlgorithm::automatic, words.data(), words.data() + 64,
                        words.data() + 96);
  SYNCLAB_CHECK(cudaDeviceSynchronize());
}

}  // namespace
}  // namespace synclab::stress

int main(int argc, char** /*argv*/) {
  using namespace synclab;
  return bench::run_benchmark(argc > 1 ? stress::launch_ordinarily : stress::test);
}
