// A small batch through a whole network, as one kernel and as a kernel for each stage. The passes
// follow one another in a graph, so the time is that of one pass with its launches.
#include <synclab/tagged_values.cuh>

#include "perceptron.cuh"

namespace synclab::bench {
namespace {

constexpr int passes = size_for(50, 2);
constexpr std::size_t all_values = std::size_t{layers} * layer_values;
constexpr int last_layer = (layers - 1) * layer_values;

template <int count>
__device__ void load_all(float (&values)[count], const float* first, int stride) {
  for (int i = 0; i < count; ++i) values[i] = first[i * stride];
}

// A Slice's traffic and barrier, with no weights and no arithmetic.
template <class Slice>
struct Relay : Slice::Shape {
  __device__ Relay(Network /*network*/, int /*layer*/) {}

  template <class Store>
  __device__ void fire(const float (&inputs)[Relay::input_count], Store store) const {
    float any = inputs[0];
    for (const float input : inputs) any = fmaxf(any, input);
    __syncthreads();
    if (threadIdx.x < Relay::output_count) store(Relay::own_output(), any);
  }
};

// A block keeps its slice through the layers, and each activation is its own flag. The tags come
// from `launches`, which has a count for each thread.
template <class Slice>
__global__ void __launch_bounds__(Slice::threads, 2)
    by_tagged_values(Network network, const float* images, TaggedValue<float>* activations,
                     unsigned* launches, unsigned pause_cycles) {
  const auto block = static_cast<int>(blockIdx.x);
  Slice slice(network, 0);
  follow_previous_launch_closely();
  const unsigned tag = ++launches[block * Slice::threads + threadIdx.x];
  float inputs[Slice::input_count];
  load_all(inputs, images + Slice::first_input(), Slice::threads);

#pragma unroll
  for (int layer = 0; layer < layers; ++layer) {
    if (block >= Slice::blocks_in(layer)) return;
    // The next weights arrive while this layer waits and computes.
    const Slice next(network, min(layer + 1, layers - 1));
    TaggedValue<float>* const outputs = activations + layer * layer_values;
    if (layer > 0) {
      wait_as_warp(inputs, outputs - layer_values + Slice::first_input(), Slice::threads, tag,
                   pause_cycles);
    }
    slice.fire(inputs, [&](unsigned place, float value) { outputs[place].store(value, tag); });
    slice = next;
  }

  if (block >= Slice::bands || threadIdx.x >= Slice::rows) return;
  float scores[classes];
  wait_for_all(scores, activations + last_layer + Slice::first_input(), Slice::rows, tag,
               pause_cycles);
  softmax(network, block * Slice::rows + threadIdx.x, scores);
}

// Every layer's arithmetic, on inputs and weights that are in registers already.
template <class Slice>
__global__ void __launch_bounds__(Slice::threads, 2)
    arithmetic_alone(Network network, float* outputs) {
  const Slice slices[] = {{network, 0}, {network, 1}};
  follow_previous_launch_closely();
#pragma unroll
  for (int layer = 0; layer < layers; ++layer) {
    float inputs[Slice::input_count];
    for (int i = 0; i < Slice::input_count; ++i) inputs[i] = static_cast<float>(layer * 8 + i + 3);
    slices[layer % 2].fire(inputs, [&](unsigned place, float value) {
      outputs[layer * layer_values + place] = value;
    });
  }
}

template <class Slice>
__global__ void __launch_bounds__(Slice::threads, 1)
    one_layer(Network network, int layer, const float* previous, float* outputs) {
  const Slice slice(network, layer);
  const float* const first = settled(previous + Slice::first_input());
  follow_previous_launch();
  float inputs[Slice::input_count];
  load_all(inputs, first, Slice::threads);
  slice.fire(inputs, [&](unsigned place, float value) { outputs[place] = value; });
}

template <class Slice>
__global__ void last_stage(Network network, const float* previous) {
  follow_previous_launch();
  float scores[classes];
  load_all(scores, previous + Slice::first_input(), Slice::rows);
  softmax(network, blockIdx.x * Slice::rows + threadIdx.x, scores);
}

template <class Slice>
void measure_one_kernel(const Perceptron& perceptron, const Case& problem,
                        const std::string& method, Role role, unsigned pause_cycles) {
  constexpr int blocks = Slice::blocks_in(0);
  if (!fits(by_tagged_values<Slice>, blocks, Slice::threads)) return;
  const DeviceBuffer<float> images = perceptron.images(Slice::rows);
  const auto activations = DeviceBuffer<TaggedValue<float>>::zeroed("activations", all_values);
  const auto launches =
      DeviceBuffer<unsigned>::zeroed("launches", std::size_t{blocks} * Slice::threads);
  measure_fastest_launches(problem, method, role, [&](Launcher launch) {
    for (int pass = 0; pass < passes; ++pass) {
      launch.cooperatively()(by_tagged_values<Slice>, blocks, Slice::threads, perceptron.network(),
                             images.data(), activations.data(), launches.data(), pause_cycles);
    }
  });
}

template <class Slice>
void measure_stages(const Perceptron& perceptron, const Case& problem, bool is_alone) {
  const DeviceBuffer<float> images = perceptron.images(Slice::rows);
  const auto activations = DeviceBuffer<float>::poisoned("activations", all_values);
  const Network network = perceptron.network();
  // Shared memory that it does not use keeps a block alone on its SM, which can be faster.
  const int most_shared = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) * 7 / 8;
  SYNCLAB_CHECK(cudaFuncSetAttribute(one_layer<Slice>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                     most_shared));
  const auto chain = [&](Launcher launch) {
    const Launcher spaced{launch.is_dependent, false,
                          is_alone ? static_cast<std::size_t>(most_shared) : 0};
    for (int pass = 0; pass < passes; ++pass) {
      const float* previous = images.data();
      for (int layer = 0; layer < layers; ++layer) {
        float* const outputs = activations.data() + layer * layer_values;
        spaced(one_layer<Slice>, Slice::blocks_in(layer), Slice::threads, network, layer, previous,
               outputs);
        previous = outputs;
      }
      launch(last_stage<Slice>, Slice::bands, Slice::rows, network, previous);
    }
  };
  measure_fastest_launches(problem,
                           "a launch per stage, " + Slice::name() + (is_alone ? ", alone" : ""),
                           Role::baseline, chain);
}

template <class Slice>
void measure_arithmetic(const Perceptron& perceptron) {
  const auto outputs = DeviceBuffer<float>::poisoned("outputs", all_values);
  const auto has_run = [&] {
    const std::vector<float> found = outputs.to_host();
    return std::all_of(found.begin(), found.end(), [](float one) { return one >= 0; });
  };
  const Case part{"megakernel", 0, passes, [&] { fill(outputs, poison_byte); }, has_run};
  measure_fastest_launches(part, "part: the arithmetic alone", Role::other, [&](Launcher launch) {
    for (int pass = 0; pass < passes; ++pass)
      launch(arithmetic_alone<Slice>, Slice::blocks_in(0), Slice::threads, perceptron.network(),
             outputs.data());
  });
}

// Each shape, and the pauses, won in a sweep on an H100.
void benchmark() {
  using Ours = Slice<4, 4, size_for(512, 32)>;
  const Perceptron perceptron;
  const Case problem = perceptron.as_case(passes);
  measure_one_kernel<Ours>(perceptron, problem, "TaggedValue, " + Ours::name(), Role::ours, 400);
  measure_one_kernel<Ours>(perceptron, problem, "the same with no pause", Role::other, 0);
  for (const bool is_alone : {false, true}) {
    measure_stages<Slice<8, 4, size_for(256, 64)>>(perceptron, problem, is_alone);
    measure_stages<Slice<16, 2, size_for(256, 32)>>(perceptron, problem, is_alone);
  }
  measure_stages<Ours>(perceptron, problem, true);

  Case part = problem;
  part.is_right = [&] { return perceptron.has_any_result(); };
  measure_one_kernel<Relay<Ours>>(perceptron, part, "part: the hand-overs alone", Role::other, 320);
  measure_arithmetic<Ours>(perceptron);
}

}  // namespace
}  // namespace synclab::bench

int main() { return synclab::bench::run_benchmark(synclab::bench::benchmark); }
