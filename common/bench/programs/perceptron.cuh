// Lab 25's perceptron at its largest, for one band of samples, and the inner loop that every method
// shares. A block computes a slice of a layer's neurons, for some of the samples.
#pragma once

#include <cmath>
#include <numeric>

#include <synclab/harness/compare.hpp>

#include "bench.cuh"

namespace synclab::bench {

inline constexpr int samples = 4;
inline constexpr int layers = size_for(16, 3);
inline constexpr int width = size_for(512, 16);
inline constexpr int classes = 10;
inline constexpr int lanes = 32;
inline constexpr int layer_values = width * samples;

struct Network {
  const float4* weights;  // [layers][width / 4 neurons][width inputs]
  const float* biases;    // [layers][width]
  float* probabilities;   // [samples][classes]
};

// A block has `rows` samples, its band. A layer's values lie as [bands][width][rows], and thread t
// has the values t, t + threads and so on of its band, which are all one sample's.
template <int neurons, int row_count, int thread_count>
struct SliceShape {
  static constexpr int rows = row_count;
  static constexpr int threads = thread_count;
  static constexpr int bands = samples / rows;
  static constexpr int input_count = width * rows / threads;
  static constexpr int output_count = neurons * rows;
  static_assert(output_count <= lanes);

  static std::string name() {
    return std::to_string(neurons) + " x " + std::to_string(rows) + " in " +
           std::to_string(threads) + " threads";
  }

  __host__ __device__ static constexpr int blocks_in(int layer) {
    return ((layer + 1 < layers ? width : classes) + neurons - 1) / neurons * bands;
  }

  __device__ static unsigned first_neuron() { return blockIdx.x / bands * neurons; }
  __device__ static unsigned first_input() {
    return blockIdx.x % bands * width * rows + threadIdx.x;
  }
  __device__ static unsigned own_output() { return first_input() + first_neuron() * rows; }
};

// No kernel writes the weights, so every method loads them before it waits for its inputs.
template <int neurons, int row_count, int thread_count>
class Slice : public SliceShape<neurons, row_count, thread_count> {
 public:
  using Shape = SliceShape<neurons, row_count, thread_count>;
  using Shape::first_neuron, Shape::input_count, Shape::output_count, Shape::rows, Shape::threads;

  __device__ Slice(Network network, int layer)
      : layer_(layer),
        bias_(network.biases[layer * width + first_neuron() + threadIdx.x % output_count / rows]) {
    const unsigned first = (layer * width + first_neuron()) / 4 * width + threadIdx.x / rows;
#pragma unroll
    for (int quad = 0; quad < neurons / 4; ++quad) {
      for (int i = 0; i < input_count; ++i)
        weights_[quad][i] = network.weights[first + quad * width + i * (threads / rows)];
    }
  }

  // All threads call it together. Some call store(place, activation), with a place in the layer.
  template <class Store>
  __device__ void fire(const float (&inputs)[input_count], Store store) const {
    float sums[neurons] = {};
#pragma unroll
    for (int i = 0; i < input_count; ++i) {
      for (int quad = 0; quad < neurons / 4; ++quad) {
        const float4 four = weights_[quad][i];
        const float weights[] = {four.x, four.y, four.z, four.w};
        for (int k = 0; k < 4; ++k)
          sums[4 * quad + k] = fmaf(inputs[i], weights[k], sums[4 * quad + k]);
      }
    }
    add_across_lanes(sums);

    // Layers take turns at two buffers, so one barrier does for each.
    __shared__ alignas(16) float by_warp[2][output_count][threads / lanes + 4];
    const unsigned lane = threadIdx.x % lanes;
    if (lane % lanes_per_neuron < rows)
      by_warp[layer_ % 2][lane / lanes_per_neuron * rows + lane % rows][threadIdx.x / lanes] =
          sums[0];
    __syncthreads();
    if (threadIdx.x >= output_count) return;
    float quarters[] = {bias_, 0, 0, 0};
    for (int warp = 0; warp < threads / lanes; ++warp)
      quarters[warp % 4] += by_warp[layer_ % 2][threadIdx.x][warp];
    const float sum = (quarters[0] + quarters[1]) + (quarters[2] + quarters[3]);
    store(Shape::own_output(), layer_ + 1 < layers ? fmaxf(sum, 0) : sum);
  }

 private:
  static constexpr int lanes_per_neuron = lanes / neurons;

  // In each round a lane keeps half of its sums and hands over the rest, until it has one neuron's.
  __device__ static void add_across_lanes(float (&sums)[neurons]) {
#pragma unroll
    for (int distance = lanes / 2; distance >= rows; distance /= 2) {
      const int half = distance / lanes_per_neuron;
      const bool is_upper = (threadIdx.x & distance) != 0;
      if (half == 0) sums[0] += __shfl_xor_sync(~0U, sums[0], distance);
#pragma unroll
      for (int i = 0; i < neurons / 2; ++i) {
        if (i >= half) continue;
        const float given = is_upper ? sums[i] : sums[i + half];
        sums[i] = (is_upper ? sums[i + half] : sums[i]) + __shfl_xor_sync(~0U, given, distance);
      }
    }
  }

  float4 weights_[neurons / 4][input_count];
  int layer_;
  float bias_;
};

// One thread calls it for each sample.
__device__ inline void softmax(Network network, unsigned sample, float (&scores)[classes]) {
  float highest = scores[0];
  for (const float score : scores) highest = fmaxf(highest, score);
  float total = 0;
  for (float& score : scores) {
    score = __expf(score - highest);
    total += score;
  }
  const float scale = 1 / total;
  for (int i = 0; i < classes; ++i) network.probabilities[sample * classes + i] = scores[i] * scale;
}

class Perceptron {
 public:
  [[nodiscard]] Network network() const {
    return {reinterpret_cast<const float4*>(weights_.data()), biases_.data(),
            probabilities_.data()};
  }

  // As a Slice with so many rows reads them.
  [[nodiscard]] DeviceBuffer<float> images(int rows) const {
    std::vector<float> banded(layer_values);
    for (int sample = 0; sample < samples; ++sample) {
      for (int i = 0; i < width; ++i)
        banded[(sample / rows * width + i) * rows + sample % rows] = images_[sample * width + i];
    }
    return {"images", banded};
  }

  [[nodiscard]] Case as_case(int passes) const {
    const auto is_right = [this, expected = reference()] {
      return describe_mismatches("", probabilities_.to_host(), expected, {1e-7, 1e-3}).empty();
    };
    return {"megakernel", 0, passes, [this] { fill(probabilities_, poison_byte); }, is_right};
  }

  [[nodiscard]] bool has_any_result() const {
    const std::vector<float> found = probabilities_.to_host();
    return std::all_of(found.begin(), found.end(), [](float one) { return one >= 0 && one <= 1; });
  }

 private:
  [[nodiscard]] std::vector<float> reference() const {
    const std::vector<float> weights = weights_.to_host();
    const std::vector<float> biases = biases_.to_host();
    std::vector<float> probabilities;
    for (auto image = images_.begin(); image != images_.end(); image += width) {
      std::vector<double> values(image, image + width);
      for (int layer = 0; layer < layers; ++layer) {
        const std::vector<double> inputs = values;
        for (int neuron = 0; neuron < width; ++neuron) {
          double sum = biases[layer * width + neuron];
          for (int i = 0; i < width; ++i)
            sum += inputs[i] * weights[((layer * width + neuron) / 4 * width + i) * 4 + neuron % 4];
          values[neuron] = layer + 1 < layers ? std::max(sum, 0.0) : std::exp(sum);
        }
      }
      const double total = std::accumulate(values.begin(), values.begin() + classes, 0.0);
      for (int i = 0; i < classes; ++i)
        probabilities.push_back(static_cast<float>(values[i] / total));
    }
    return probabilities;
  }

  // Weights of this size keep the activations near 1, however deep the network is.
  const float scale_ = std::sqrt(6.0F / width);
  Random random_{1};
  DeviceBuffer<float> weights_{"weights",
                               random_.reals(std::size_t{layers} * width * width, -scale_, scale_)};
  DeviceBuffer<float> biases_{"biases", random_.reals(std::size_t{layers} * width, -0.1F, 0.1F)};
  std::vector<float> images_ = random_.reals(layer_values, 0, 1);
  DeviceBuffer<float> probabilities_ =
      DeviceBuffer<float>::poisoned("probabilities", std::size_t{classes} * samples);
};

}  // namespace synclab::bench
