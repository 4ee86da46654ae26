// The grid barrier at a size that the exhaustive search can finish: two blocks, and two barriers.
#define SYNCLAB_NO_SPARE_POLLS
#include <synclab/grid_barrier.cuh>
#include <synclab/harness/buffer.cuh>

__global__ void swap_twice(synclab::GridBarrierState* state, unsigned* words) {
  synclab::GridBarrier barrier(*state);
  const unsigned own = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned other = gridDim.x * blockDim.x - 1 - own;
  words[own] = own;
  barrier.sync();
  const unsigned seen = words[other];
  barrier.sync();
  words[own] = seen;
}

int main() {
  constexpr unsigned blocks = 2;
  constexpr unsigned threads = 32;
  const auto state = synclab::DeviceBuffer<synclab::GridBarrierState>::zeroed("state", 1);
  const auto words = synclab::DeviceBuffer<unsigned>::zeroed("words", blocks * threads);
  synclab::GridBarrierState* state_data = state.data();
  unsigned* words_data = words.data();
  void* arguments[] = {static_cast<void*>(&state_data), static_cast<void*>(&words_data)};
  SYNCLAB_CHECK(cudaLaunchCooperativeKernel(swap_twice, blocks, threads, arguments));

  unsigned expected = blocks * threads;
  for (const unsigned word : words.to_host()) {
    if (word != --expected) return 1;
  }
}
