// expect: wrong-result
// The value goes in before the key, as data goes before a flag. But a thread that will lose the
// slot writes there too.
#include <cuda/atomic>

#include "problem.cuh"

using Word = cuda::atomic_ref<unsigned, cuda::thread_scope_device>;

// Returns the key's value. If the table lacks the key, it gets it, with this value.
__device__ unsigned find_or_insert(const Problem& problem, unsigned key, unsigned value) {
  for (unsigned index = problem.first_slot(key);; index = problem.next_slot(index)) {
    Slot& slot = problem.table[index];
    if (Word(slot.key).load(cuda::memory_order_acquire) == no_key)
      Word(slot.value).store(value, cuda::memory_order_release);
    unsigned found = no_key;
    if (Word(slot.key).compare_exchange_strong(found, key, cuda::memory_order_acq_rel)) {
      return value;
    }
    if (found == key) return Word(slot.value).load(cuda::memory_order_acquire);
  }
}

__global__ void weld(Problem problem) {
  const synclab::BlockMark mark;
  const unsigned corner = blockIdx.x * blockDim.x + threadIdx.x;
  if (corner >= problem.corners) return;
  problem.vertices[corner] = find_or_insert(problem, problem.positions[corner], corner);
}

void solve(const Problem& problem) { weld<<<problem.blocks(), problem.threads>>>(problem); }
