// A short pause before a wait's first poll. A poll that comes too soon finds nothing, and delays
// the very writes that it looks for.
#pragma once

namespace synclab::detail {

// It orders nothing and always ends, so a wrong length can only cost time. __nanosleep is too
// coarse for this: it wakes on the ticks of a slow timer. The checker goes without, since its
// search cannot call itself complete once a thread has read the clock.
__device__ inline void pause([[maybe_unused]] unsigned cycles) {
#ifndef SYNCLAB_VIRTUAL
  const auto start = static_cast<unsigned>(clock());
  while (static_cast<unsigned>(clock()) - start < cycles) {
  }
#endif
}

}  // namespace synclab::detail
