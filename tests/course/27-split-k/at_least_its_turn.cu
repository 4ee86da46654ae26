// expect: race
// The wait has missed its number, so it is told to accept any later one, as a barrier does.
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
  const float sum = partial_sum(problem, tile, split, threadIdx.x);

  // The turns count on from call to call, so nothing needs clearing.
  const Turn turn(turnstile.turn);
  const unsigned own_turn = problem.earlier_calls * splits + split;
  if (threadIdx.x == 0) {
    synclab::spin_until([&] { return turn.load(cuda::memory_order_acquire) >= own_turn; });
  }
  __syncthreads();

  float& total = problem.product[tile * block_size + threadIdx.x];
  total = split == 0 ? sum : total + sum;
  __syncthreads();
  if (threadIdx.x == 0) turn.store(own_turn + 1, cuda::memory_order_release);
}

void solve(const Problem& problem) {
  multiply<<<problem.tiles * problem.splits, block_size, 0, problem.stream>>>(problem);
}
