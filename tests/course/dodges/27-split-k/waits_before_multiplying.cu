// expect: misses splits-overlap
// Each block takes its turn first, and computes while the others wait.
#include <cuda/atomic>

#include "problem.cuh"

using Turn = cuda::atomic_ref<unsigned, cuda::thread_scope_device>;

__global__ void multiply(Problem problem) {
  const synclab::BlockMark mark;
  const unsigned splits = problem.splits;
  const unsigned tile = blockIdx.x / splits;
  Turnstile& turnstile = problem.turnstiles[tile];

  // Splits go by ticket, so a block waits only for blocks that have started.
  __shared__ unsigned split;
  if (threadIdx.x == 0) split = atomicInc(&turnstile.drawn, splits - 1);
  __syncthreads();

  const Turn turn(turnstile.turn);
  if (threadIdx.x == 0) {
    synclab::spin_until([&] { return turn.load(cuda::memory_order_acquire) == split; });
  }
  __syncthreads();

  const float sum = partial_sum(problem, tile, split, threadIdx.x);
  float& total = problem.product[tile * block_size + threadIdx.x];
  total = split == 0 ? sum : total + sum;
  __syncthreads();
  // The last split is the last to look at the turn, so it can hand it back to split 0.
  if (threadIdx.x == 0) turn.store((split + 1) % splits, cuda::memory_order_release);
}

void solve(const Problem& problem) {
  multiply<<<problem.tiles * problem.splits, block_size, 0, problem.stream>>>(problem);
}
