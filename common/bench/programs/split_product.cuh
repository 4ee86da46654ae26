// A 64 x 64 product with a long inner dimension, and the inner loop that every method shares. Its
// few tiles cannot fill a GPU, so several blocks share each.
#pragma once

#include <cmath>
#include <cstddef>

#include "bench.cuh"

namespace synclab::bench {

inline constexpr int side = size_for(64, 8);
inline constexpr int patch = 4;                // a thread sums patch x patch elements
inline constexpr int strands = patch * patch;  // of the inner dimension, side by side in a block

struct Product {
  const float* a;  // [depth][side]: the left factor, transposed
  const float* b;  // [depth][side]
  float* c;        // [side][side]
  unsigned depth;
};

// A block's split of a tile. The loads of `batch` steps are in flight together.
template <int rows, int columns, int split_count, int batch>
class Split {
 public:
  static constexpr int splits = split_count;
  static constexpr int threads = rows * columns;
  static constexpr int tiles = side * side / threads;
  static constexpr int blocks = tiles * splits;

  static std::string name() {
    return std::to_string(splits) + " splits of " + std::to_string(rows) + " x " +
           std::to_string(columns);
  }

  // `place` counts the elements tile by tile.
  __device__ static float* element(Product product, unsigned place) {
    const unsigned tile = place / threads;
    const unsigned offset =
        (first_row(tile) + place % threads / columns) * side + first_column(tile) + place % columns;
    return product.c + offset;
  }

  __device__ static unsigned tile() { return blockIdx.x / splits; }
  __device__ static unsigned own_place() { return tile() * threads + threadIdx.x; }

  __device__ explicit Split(Product product) : length_(product.depth / splits) {
    const unsigned first = (blockIdx.x % splits * length_ + strand()) * side;
    a_ = settled(reinterpret_cast<const float4*>(product.a) +
                 (first + first_row(tile()) + row()) / patch);
    b_ = settled(reinterpret_cast<const float4*>(product.b) +
                 (first + first_column(tile()) + column()) / patch);
  }

  // The sum for this thread's element.
  [[nodiscard]] __device__ float multiply() const {
    constexpr std::ptrdiff_t stride = strands * side / patch;
    const float4* a = a_;
    const float4* b = b_;
    float4 sums[patch] = {};
    unsigned done = 0;
    do {
      float4 left[batch];
      float4 right[batch];
      for (int step = 0; step < batch; ++step, a += stride, b += stride) {
        left[step] = *a;
        right[step] = *b;
      }
      for (int step = 0; step < batch; ++step) {
        add_multiple(sums[0], left[step].x, right[step]);
        add_multiple(sums[1], left[step].y, right[step]);
        add_multiple(sums[2], left[step].z, right[step]);
        add_multiple(sums[3], left[step].w, right[step]);
      }
      done += batch * strands;
    } while (done < length_);

    __shared__ alignas(16) float by_strand[strands][threads];
    for (int i = 0; i < patch; ++i)
      reinterpret_cast<float4&>(by_strand[strand()][(row() + i) * columns + column()]) = sums[i];
    __syncthreads();
    float sum = 0;
    for (const auto& one_strand : by_strand) sum += one_strand[threadIdx.x];
    return sum;
  }

 private:
  static constexpr unsigned patches = threads / strands;

  __device__ static unsigned first_row(unsigned tile) { return tile / (side / columns) * rows; }
  __device__ static unsigned first_column(unsigned tile) {
    return tile % (side / columns) * columns;
  }
  __device__ static unsigned strand() { return threadIdx.x / patches; }
  __device__ static unsigned row() { return threadIdx.x % patches / (columns / patch) * patch; }
  __device__ static unsigned column() { return threadIdx.x % (columns / patch) * patch; }

  __device__ static void add_multiple(float4& sums, float factor, float4 four) {
    sums = {fmaf(factor, four.x, sums.x), fmaf(factor, four.y, sums.y),
            fmaf(factor, four.z, sums.z), fmaf(factor, four.w, sums.w)};
  }

  unsigned length_;
  const float4* a_;
  const float4* b_;
};

// It adds in the same order as the device.
inline std::vector<float> reference(const std::vector<float>& a, const std::vector<float>& b,
                                    int splits) {
  const auto length = static_cast<int>(a.size()) / side / splits;
  std::vector<float> c(std::size_t{side} * side);
  for (int split = 0; split < splits; ++split) {
    std::vector<float> part(c.size());
    for (int strand = 0; strand < strands; ++strand) {
      std::vector<float> sums(c.size());
      for (int k = split * length + strand; k < (split + 1) * length; k += strands) {
        for (int i = 0; i < side * side; ++i)
          sums[i] = std::fma(a[k * side + i / side], b[k * side + i % side], sums[i]);
      }
      std::transform(part.begin(), part.end(), sums.begin(), part.begin(), std::plus<>());
    }
    std::transform(c.begin(), c.end(), part.begin(), c.begin(), std::plus<>());
  }
  return c;
}

}  // namespace synclab::bench
