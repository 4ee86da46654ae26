// SplitSum, and so wait_for_all, at a size that the exhaustive search can finish: two blocks of two
// threads, and three launches, in the last of which the first tag comes back.
#include <synclab/harness/buffer.cuh>
#include <synclab/split_sum.cuh>

using State = synclab::SplitSumState<int, 2, 2>;

__global__ void add(State* state, int launch, int* totals) {
  const synclab::SplitSum sum(*state, static_cast<int>(blockIdx.x));
  int value = launch * static_cast<int>(1 + blockIdx.x + 10 * threadIdx.x);
  if (sum.add_up(value)) totals[threadIdx.x] += value;
}

int main() {
  const auto state = synclab::DeviceBuffer<State>::zeroed("state", 1);
  const auto totals = synclab::DeviceBuffer<int>::zeroed("totals", 2);
  for (const int launch : {1, 100, 10000})
    SYNCLAB_CHECK(synclab::launch_cooperative(add, {2, 2}, state.data(), launch, totals.data()));
  return totals.to_host() == std::vector{30303, 232323} ? 0 : 1;
}
