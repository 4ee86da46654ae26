// expect: misses votes-travel
// Each GPU counts the votes of all the frames by itself.
#include "problem.cuh"

__global__ void take_step(Problem problem, Gpu own, Gpu peer, int step) {
  const synclab::BlockMark mark;
  const unsigned pixels = problem.pixels;
  const unsigned first = blockIdx.x * block_size + threadIdx.x;
  const unsigned stride = gridDim.x * block_size;

  peer.median = own.median;
  for (unsigned pixel = first; pixel < pixels; pixel += stride) {
    settle_bit(problem, own, step, pixel,
               count_votes(problem, own, step, pixel) + count_votes(problem, peer, step, pixel));
  }
}

void solve(const Problem& problem) {
  for (int step = 0; step < problem.bits; ++step) {
    for (int rank = 0; rank < gpus; ++rank) {
      const Gpu& own = problem.gpu[rank];
      SYNCLAB_CHECK(cudaSetDevice(rank));
      take_step<<<problem.blocks, block_size, 0, own.stream>>>(problem, own, problem.gpu[1 - rank],
                                                               step);
    }
  }
}
