// Adds up the partial results of several blocks in one launch, always in the same order, as a
// split-K product needs. There is no fence and no counter: the parts travel as TaggedValues, and
// each block adds up a share of the tile.
//
//   __global__ void kernel(synclab::SplitSumState<float, 8, 256>* states) {
//     const synclab::SplitSum sum(states[tile], split);
//     float value = ...;                        // this thread's element, over this block's split
//     if (sum.add_up(value)) ...                // in one block of the 8, value is now the total
//   }
//
// The blocks wait for one another, so the launch is cooperative. docs/primitives.md has the
// details.
#pragma once

#include <cooperative_groups.h>

#include <synclab/detail/threads.cuh>
#include <synclab/launch_resident.cuh>
#include <synclab/tagged_values.cuh>

namespace synclab {

// For one tile, which `splits` blocks of `threads` threads share. Lives in device memory. Zero it
// once.
template <class T, int splits, int threads>
struct alignas(128) SplitSumState {
  TaggedValue<T> parts[splits * threads];
};

// Every thread of each of the tile's blocks constructs one, and calls add_up() once in a launch.
template <class T, int splits, int threads>
class SplitSum {
 public:
  // Each block gives a different `split`, from 0 to splits - 1. Construct it before the block's
  // work, so that its load arrives meanwhile.
  __device__ SplitSum(SplitSumState<T, splits, threads>& state, int split)
      : parts_(state.parts + detail::thread_rank()),
        split_(split),
        last_launch_(parts_[split * threads].load()) {}

  // Returns true in one of the `splits` threads that have this rank. There `value` becomes the sum
  // of all their values, from split 0 upwards. It traps where waiting could hang: in a launch that
  // is not cooperative, or in a block of another size.
  [[nodiscard]] __device__ bool add_up(T& value) const {
    // Each launch overwrites every part, so two tags are enough.
    const unsigned tag = last_launch_.tag() % 2 + 1;
    parts_[split_ * threads].store(value, tag);
    if (!cooperative_groups::this_grid().is_valid() || detail::thread_count() != threads) __trap();
    if (static_cast<int>(detail::thread_rank()) * splits / threads != split_) return false;

    T parts[splits];
    wait_for_all(parts, parts_, threads, tag, pause_cycles);
    value = parts[0];
    for (int i = 1; i < splits; ++i) value = value + parts[i];
    return true;
  }

 private:
  // Tuned on one GPU, an H100. On another it can only cost time.
  static constexpr unsigned pause_cycles = 280;

  TaggedValue<T>* parts_;
  int split_;
  typename TaggedValue<T>::Snapshot last_launch_;
};

}  // namespace synclab
