// Passes small values between blocks with no flag and no fence. Each value travels in one atomic
// word with a tag, so a reader that sees the tag has the value too.
//
//   slots[i].store(value, tag);                            // in one block
//
//   float values[4];
//   synclab::wait_for_all(values, slots + i, stride, tag); // in another
//
// Only the values are passed on: other memory that the writer changed may still look old. And the
// writer must be running, by a cooperative launch or an earlier ticket. docs/primitives.md has the
// details.
#pragma once

#include <cstdint>

#include <synclab/detail/pause.cuh>
#include <synclab/detail/tagged.cuh>
#include <synclab/detail/threads.cuh>

namespace synclab {

// Lives in device memory. Zeroed, it holds the tag 0, so count tags from 1.
template <class T>
using TaggedValue = detail::Tagged<T>;

namespace detail {

// Looking at every slot again is faster than choosing those that are still missing.
template <class T, int count, class Agree>
__device__ void poll_all(T (&values)[count], Tagged<T>* slots, int stride, std::uint32_t tag,
                         unsigned pause_cycles, Agree agree) {
  if (pause_cycles > 0) pause(pause_cycles);
  typename Tagged<T>::Snapshot seen[count];
  for (int i = 0; i < count; ++i) seen[i] = slots[i * stride].load();
  while (true) {
    std::uint32_t difference = 0;
    for (int i = 0; i < count; ++i) difference |= seen[i].difference_from(tag);
    if (agree(difference == 0)) break;
    for (int i = 0; i < count; ++i) seen[i] = slots[i * stride].load();
  }
  for (int i = 0; i < count; ++i) values[i] = seen[i].value();
}

}  // namespace detail

// Waits until `count` slots, `stride` apart, all hold `tag`. None may be overwritten meanwhile.
// Their loads are in flight together, so it takes one trip and not one for each. A pause first, of
// about the time that the writers still need, saves polls that would delay them; it can only affect
// speed.
template <class T, int count>
__device__ void wait_for_all(T (&values)[count], TaggedValue<T>* slots, int stride,
                             std::uint32_t tag, unsigned pause_cycles = 0) {
  detail::poll_all(values, slots, stride, tag, pause_cycles, [](bool has_all) { return has_all; });
}

// The same, called by all 32 lanes of a warp, each with its own slots. They leave together, which
// is faster where a shuffle or a barrier follows.
template <class T, int count>
__device__ void wait_as_warp(T (&values)[count], TaggedValue<T>* slots, int stride,
                             std::uint32_t tag, unsigned pause_cycles = 0) {
  detail::poll_all(values, slots, stride, tag, pause_cycles,
                   [](bool has_all) { return __all_sync(detail::all_lanes, has_all) != 0; });
}

}  // namespace synclab
