// expect: wrong-result
// A claimed slot does not hold my key, so I try the next. It may be about to.
#include <cuda/atomic>

#include "problem.cuh"

using Word = cuda::atomic_ref<unsigned, cuda::thread_scope_device>;

constexpr unsigned claimed = no_key - 1;

// Returns the key's value. If the table lacks the key, it gets it, with this value.
__device__ unsigned find_or_insert(const Problem& problem, unsigned key, unsigned value) {
  for (unsigned index = problem.first_slot(key);; index = problem.next_slot(index)) {
    Slot& slot = problem.table[index];
    const Word state(slot.key);
    unsigned found = no_key;
    if (state.compare_exchange_strong(found, claimed, cuda::memory_order_relaxed)) {
      slot.value = value;
      state.store(key, cuda::memory_order_release);
      return value;
    }
    found = state.load(cuda::memory_order_acquire);
    if (found == key) return slot.value;
  }
}

__global__ void weld(Problem problem) {
  const synclab::BlockMark mark;
  const unsigned corner = blockIdx.x * blockDim.x + threadIdx.x;
  if (corner >= problem.corners) return;
  problem.vertices[corner] = find_or_insert(problem, problem.positions[corner], corner);
}

void solve(const Problem& problem) { weld<<<problem.blocks(), problem.threads>>>(problem); }
