// A value that carries its own "ready" mark. Each 32 bits of it share one 64-bit atomic word with
// a tag, so a reader that sees the tag has the value too, and neither side needs a fence. Nothing
// else is ordered: other memory that the writer changed may still look old to the reader.
#pragma once

#include <cstdint>
#include <cstring>
#include <cuda/atomic>
#include <type_traits>

namespace synclab::detail {

template <class T>
class Tagged {
  static_assert(std::is_trivially_copyable_v<T>, "the value travels as raw bytes");
  static constexpr int word_count = (sizeof(T) + 3) / 4;
  using Atomic = cuda::atomic_ref<std::uint64_t, cuda::thread_scope_device>;

 public:
  // What one look found. A value of several words may have been caught half written.
  class Snapshot {
   public:
    [[nodiscard]] __device__ std::uint32_t tag() const { return words_[0] >> 32; }

    [[nodiscard]] __device__ bool holds(std::uint32_t wanted) const {
      return difference_from(wanted) == 0;
    }

    // Zero if it holds that tag.
    [[nodiscard]] __device__ std::uint32_t difference_from(std::uint32_t wanted) const {
      std::uint32_t bits = 0;
      for (const std::uint64_t word : words_)
        bits |= static_cast<std::uint32_t>(word >> 32) ^ wanted;
      return bits;
    }

    [[nodiscard]] __device__ T value() const {
      std::uint32_t parts[word_count];
      for (int i = 0; i < word_count; ++i) parts[i] = static_cast<std::uint32_t>(words_[i]);
      T result;
      memcpy(&result, parts, sizeof(T));
      return result;
    }

   private:
    friend Tagged;
    std::uint64_t words_[word_count];
  };

  // A tag must not be used for two values while a reader could still find the first.
  __device__ void store(const T& value, std::uint32_t tag) {
    std::uint32_t parts[word_count] = {};
    memcpy(parts, &value, sizeof(T));
    for (int i = 0; i < word_count; ++i) {
      Atomic(words_[i]).store(std::uint64_t{tag} << 32 | parts[i], cuda::memory_order_relaxed);
    }
  }

  [[nodiscard]] __device__ Snapshot load() {
    Snapshot seen;
    for (int i = 0; i < word_count; ++i) {
      seen.words_[i] = Atomic(words_[i]).load(cuda::memory_order_relaxed);
    }
    return seen;
  }

  [[nodiscard]] __device__ T wait_for(std::uint32_t tag) {
    Snapshot seen = load();
    while (!seen.holds(tag)) seen = load();
    return seen.value();
  }

 private:
  std::uint64_t words_[word_count];
};

}  // namespace synclab::detail
