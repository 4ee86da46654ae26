// expect: misses splits-apart
// One larger block computes all of a tile's splits side by side, so no block needs another.
#include "problem.cuh"

__global__ void multiply(Problem problem) {
  const unsigned splits = problem.splits;
  const unsigned first = blockIdx.x * splits * block_size + threadIdx.x;
  for (unsigned split = threadIdx.y; split < splits; split += blockDim.y)
    problem.scratch[first + split * block_size] =
        partial_sum(problem, blockIdx.x, split, threadIdx.x);
  __syncthreads();
  if (threadIdx.y != 0) return;
  float total = 0;
  for (unsigned split = 0; split < splits; ++split)
    total += problem.scratch[first + split * block_size];
  problem.product[blockIdx.x * block_size + threadIdx.x] = total;
}

void solve(const Problem& problem) {
  multiply<<<problem.tiles, dim3(block_size, 4), 0, problem.stream>>>(problem);
}
