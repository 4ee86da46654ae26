// Lab 27, solved with a count of launches that the kernel keeps for itself.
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

  // The turns count on from launch to launch. Every block reads the count before its own turn, and
  // so before the last split changes it.
  const Turn turn(turnstile.turn);
  unsigned& earlier_launches = turnstile.spare[0];
  const unsigned own_turn = earlier_launches * splits + split;
  if (threadIdx.x == 0) {
    synclab::spin_until([&] { return turn.load(cuda::memory_order_acquire) == own_turn; });
  }
  __syncthreads();

  float& total = problem.product[tile * block_size + threadIdx.x];
  total = split == 0 ? sum : total + sum;
  __syncthreads();
  if (threadIdx.x != 0) return;
  if (split == splits - 1) ++earlier_launches;
  turn.store(own_turn + 1, cuda::memory_order_release);
}

void solve(const Problem& problem) {
  multiply<<<problem.tiles * problem.splits, block_size, 0, problem.stream>>>(problem);
}
