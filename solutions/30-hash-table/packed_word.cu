// Lab 30, solved with one word: a key and its value enter the table in the same step.
#include <cuda/atomic>

#include "problem.cuh"

using WholeSlot = cuda::atomic_ref<Slot, cuda::thread_scope_device>;

// Returns the key's value. If the table lacks the key, it gets it, with this value.
__device__ unsigned find_or_insert(const Problem& problem, unsigned key, unsigned value) {
  for (unsigned index = problem.first_slot(key);; index = problem.next_slot(index)) {
    // The slot is all that passes between threads, so nothing needs ordering.
    const WholeSlot slot(problem.table[index]);
    Slot found{no_key, no_key};
    if (slot.compare_exchange_strong(found, {key, value}, cuda::memory_order_relaxed)) return value;
    if (found.key == key) return found.value;
  }
}

__global__ void weld(Problem problem) {
  const synclab::BlockMark mark;
  const unsigned corner = blockIdx.x * blockDim.x + threadIdx.x;
  if (corner >= problem.corners) return;
  problem.vertices[corner] = find_or_insert(problem, problem.positions[corner], corner);
}

void solve(const Problem& problem) { weld<<<problem.blocks(), problem.threads>>>(problem); }
