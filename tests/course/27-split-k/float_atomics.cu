// expect: wrong-result mismatch
// Atomic additions need no turnstile. They come in any order, and the last bits depend on it.
#include "problem.cuh"

__global__ void multiply(Problem problem) {
  const unsigned tile = blockIdx.x / problem.splits;
  atomicAdd(&problem.product[tile * block_size + threadIdx.x],
            partial_sum(problem, tile, blockIdx.x % problem.splits, threadIdx.x));
}

void solve(const Problem& problem) {
  SYNCLAB_CHECK(cudaMemsetAsync(problem.product, 0, sizeof(float) * block_size * problem.tiles,
                                problem.stream));
  multiply<<<problem.tiles * problem.splits, block_size, 0, problem.stream>>>(problem);
}
