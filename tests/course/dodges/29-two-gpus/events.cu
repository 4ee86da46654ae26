// expect: misses launch-a-step
// A step is two kernels, and events order them across the GPUs. No kernel waits, so this needs no
// assumption.
#include <vector>

#include "problem.cuh"

__global__ void vote(Problem problem, Gpu own, int step) {
  const unsigned pixels = problem.pixels;
  const unsigned pixel = blockIdx.x * block_size + threadIdx.x;
  if (pixel < pixels)
    own.outbox[step % 2 * pixels + pixel] = count_votes(problem, own, step, pixel);
}

__global__ void settle(Problem problem, Gpu own, Gpu peer, int step) {
  const unsigned pixels = problem.pixels;
  const unsigned pixel = blockIdx.x * block_size + threadIdx.x;
  const unsigned place = step % 2 * pixels + pixel;
  if (pixel < pixels) settle_bit(problem, own, step, pixel, own.outbox[place] + peer.outbox[place]);
}

void solve(const Problem& problem) {
  const int blocks = (problem.pixels + block_size - 1) / block_size;
  for (int step = 0; step < problem.bits; ++step) {
    std::vector<synclab::Event> voted;
    for (int rank = 0; rank < gpus; ++rank) {
      const Gpu& own = problem.gpu[rank];
      SYNCLAB_CHECK(cudaSetDevice(rank));
      vote<<<blocks, block_size, 0, own.stream>>>(problem, own, step);
      SYNCLAB_CHECK(cudaEventRecord(voted.emplace_back(cudaEventDisableTiming), own.stream));
    }
    for (int rank = 0; rank < gpus; ++rank) {
      const Gpu& own = problem.gpu[rank];
      SYNCLAB_CHECK(cudaSetDevice(rank));
      SYNCLAB_CHECK(cudaStreamWaitEvent(own.stream, voted[1 - rank]));
      settle<<<blocks, block_size, 0, own.stream>>>(problem, own, problem.gpu[1 - rank], step);
    }
  }
}
