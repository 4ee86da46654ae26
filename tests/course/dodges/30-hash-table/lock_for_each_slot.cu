// expect: misses finders-only-read
// The key's word is a lock, which every visitor takes.
#include <cuda/atomic>

#include "problem.cuh"

using Word = cuda::atomic_ref<unsigned, cuda::thread_scope_device>;

constexpr unsigned locked = no_key - 1;

// Returns the key's value. If the table lacks the key, it gets it, with this value.
__device__ unsigned find_or_insert(const Problem& problem, unsigned key, unsigned value) {
  for (unsigned index = problem.first_slot(key);; index = problem.next_slot(index)) {
    Slot& slot = problem.table[index];
    unsigned found = locked;
    const auto takes_lock = [&] {
      found = Word(slot.key).exchange(locked, cuda::memory_order_acquire);
      return found != locked;
    };
    if (!synclab::spin_until(takes_lock)) return no_key;
    if (found == no_key) {
      found = key;
      slot.value = value;
    }
    const unsigned held = slot.value;
    Word(slot.key).store(found, cuda::memory_order_release);
    if (found == key) return held;
  }
}

__global__ void weld(Problem problem) {
  const synclab::BlockMark mark;
  const unsigned corner = blockIdx.x * blockDim.x + threadIdx.x;
  if (corner >= problem.corners) return;
  problem.vertices[corner] = find_or_insert(problem, problem.positions[corner], corner);
}

void solve(const Problem& problem) { weld<<<problem.blocks(), problem.threads>>>(problem); }
