// Nobody waits. Each block leaves its sums in the scratch memory, and the last to finish adds them
// in order, as in lab 11.
#include <cuda/atomic>

#include "problem.cuh"

__global__ void multiply(Problem problem) {
  const unsigned splits = problem.splits;
  const unsigned tile = blockIdx.x / splits;
  problem.scratch[blockIdx.x * block_size + threadIdx.x] =
      partial_sum(problem, tile, blockIdx.x % splits, threadIdx.x);
  __syncthreads();

  const cuda::atomic_ref<unsigned, cuda::thread_scope_device> finished(
      problem.turnstiles[tile].turn);
  const bool is_last =
      threadIdx.x == 0 && (finished.fetch_add(1, cuda::memory_order_acq_rel) + 1) % splits == 0;
  if (__syncthreads_or(is_last) == 0) return;

  float total = 0;
  for (unsigned split = 0; split < splits; ++split)
    total += problem.scratch[(tile * splits + split) * block_size + threadIdx.x];
  problem.product[tile * block_size + threadIdx.x] = total;
}

void solve(const Problem& problem) {
  multiply<<<problem.tiles * problem.splits, block_size, 0, problem.stream>>>(problem);
}
