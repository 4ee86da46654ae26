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

namespace synclab {

// Lives in device memory. Zeroed, it holds the tag 0, so count tags from 1.
template <class T>
using TaggedValue = detail::Tagged<T>;

// Waits until `count` slots, `stride` apart, all hold `tag`. Their loads are in flight together, so
// it takes one trip and not one for each. A pause first, of about the time that the writers still
// need, saves polls that would delay them; it can only affect speed.
template <class T, int count>
__device__ void wait_for_all(T (&values)[count], TaggedValue<T>* slots, int stride,
                             std::uint32_t tag, unsigned pause_cycles = 0) {
  if (pause_cycles > 0) detail::pause(pause_cycles);
  typename TaggedValue<T>::Snapshot seen[count];
  for (int i = 0; i < count; ++i) seen[i] = slots[i * stride].load();
  while (true) {
    std::uint32_t difference = 0;
    for (int i = 0; i < count; ++i) difference |= seen[i].difference_from(tag);
    if (difference == 0) break;
    for (int i = 0; i < count; ++i) {
      if (!seen[i].holds(tag)) seen[i] = slots[i * stride].load();
    }
  }
  for (int i = 0; i < count; ++i) values[i] = seen[i].value();
}

}  // namespace synclab
