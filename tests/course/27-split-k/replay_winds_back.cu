// expect: deadlock never-signalled
// A recorded launch leaves the turn where it found it, so it can be replayed. A direct call moves
// it on.
#include <cuda/atomic>

#include "problem.cuh"

using Turn = cuda::atomic_ref<unsigned, cuda::thread_scope_device>;

__global__ void multiply(Problem problem, bool is_recorded) {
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
    synclab::spin_until([&] { return turn.load(cuda::memory_order_acquire) == own_turn; });
  }
  __syncthreads();

  float& total = problem.product[tile * block_size + threadIdx.x];
  total = split == 0 ? sum : total + sum;
  __syncthreads();
  const bool winds_back = is_recorded && split == splits - 1;
  if (threadIdx.x == 0)
    turn.store(winds_back ? own_turn - split : own_turn + 1, cuda::memory_order_release);
}

void solve(const Problem& problem) {
  cudaStreamCaptureStatus status{};
  SYNCLAB_CHECK(cudaStreamIsCapturing(problem.stream, &status));
  multiply<<<problem.tiles * problem.splits, block_size, 0, problem.stream>>>(
      problem, status == cudaStreamCaptureStatusActive);
}
