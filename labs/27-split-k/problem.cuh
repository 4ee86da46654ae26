// Lab 27: a matrix product with few tiles and a long inner dimension, K, which is cut into splits.
#pragma once

#include <cmath>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include <synclab/harness.cuh>

constexpr int tile_side = 8;
constexpr int block_size = tile_side * tile_side;

// Yours, one for each tile. All are zero before the first call, and keep what you leave in them.
struct Turnstile {
  unsigned drawn;
  unsigned turn;
  unsigned spare[2];
};

struct Problem {
  int tiles;   // the product has tile_side rows, and this many tiles side by side
  int splits;  // of each tile
  int depth;   // K

  unsigned earlier_calls;  // of solve(), with these turnstiles
  Turnstile* turnstiles;
  float* scratch;       // yours: block_size floats for each split of each tile; garbage now
  cudaStream_t stream;  // queue everything here: it may be recording a graph

  const float* left;   // [tile_side][depth]
  const float* right;  // [depth][tiles * tile_side]
  float* product;      // [tiles][block_size], where the result belongs; garbage now
};

// One element of a tile, summed over one split. With fmaf the host and the device round alike.
__host__ __device__ inline float partial_sum(const Problem& problem, unsigned tile, unsigned split,
                                             unsigned element) {
  const unsigned row = element / tile_side;
  const unsigned column = tile * tile_side + element % tile_side;
  const unsigned end = problem.depth * (split + 1) / problem.splits;
  float sum = 0;
  for (unsigned k = problem.depth * split / problem.splits; k < end; ++k) {
    sum = fmaf(problem.left[row * problem.depth + k],
               problem.right[k * problem.tiles * tile_side + column], sum);
  }
  return sum;
}

// Queues the work for one product. Each element must be its partial sums added up from split 0
// upwards, to the last bit.
void solve(const Problem& problem);

inline std::vector<float> reference(Problem problem, const std::vector<float>& left,
                                    const std::vector<float>& right) {
  problem.left = left.data();
  problem.right = right.data();
  std::vector<float> product(static_cast<std::size_t>(problem.tiles) * block_size);
  for (unsigned i = 0; i < product.size(); ++i) {
    for (int split = 0; split < problem.splits; ++split)
      product[i] += partial_sum(problem, i / block_size, split, i % block_size);
  }
  return product;
}

// What one call of solve() queues, as a graph.
class Recording {
 public:
  explicit Recording(const Problem& problem) {
    cudaGraph_t graph = nullptr;
    SYNCLAB_CHECK(cudaStreamBeginCapture(problem.stream, cudaStreamCaptureModeGlobal));
    solve(problem);
    SYNCLAB_CHECK(cudaStreamEndCapture(problem.stream, &graph));
    SYNCLAB_CHECK(cudaGraphGetNodes(graph, nullptr, &nodes_));
    cudaGraphExec_t executable = nullptr;
    const cudaError_t error = cudaGraphInstantiate(&executable, graph, 0);
    cudaGraphDestroy(graph);
    SYNCLAB_CHECK(error);
    executable_.reset(executable, cudaGraphExecDestroy);
  }

  [[nodiscard]] std::size_t nodes() const { return nodes_; }
  void replay(cudaStream_t stream) const {
    SYNCLAB_CHECK(cudaGraphLaunch(executable_.get(), stream));
  }

 private:
  std::size_t nodes_ = 0;
  std::shared_ptr<CUgraphExec_st> executable_;
};

// The program is called directly, then recorded and replayed, with a new left factor each time.
inline void run(synclab::Trial& trial) {
  using Floats = synclab::DeviceBuffer<float>;
  const int tiles =
      trial.option("tiles") > 0 ? trial.option("tiles") : (synclab::sm_count() + 1) / 2;
  const int splits = trial.option("splits");
  const int depth = trial.option("depth");
  if (splits < 1 || splits > 1000 || depth < 1 || depth > 100'000)
    throw synclab::BadOption("--splits must be from 1 to 1000, and --depth from 1 to 100000");

  const std::size_t strip = static_cast<std::size_t>(depth) * tile_side;
  const std::vector<float> weights = trial.random().reals(strip * tiles, -1, 1);
  const Floats right("right", weights);
  const auto left = Floats::poisoned("left", strip);
  const auto product = Floats::poisoned("product", static_cast<std::size_t>(tiles) * block_size);
  const auto scratch = Floats::poisoned("scratch", product.size() * splits);
  const auto turnstiles = synclab::DeviceBuffer<Turnstile>::zeroed("turnstiles", tiles);
  const synclab::Stream stream;
  Problem problem{
      tiles,       splits,       depth,         0, turnstiles.data(), scratch.data(), stream,
      left.data(), right.data(), product.data()};

  const auto judge = [&](const std::string& name, const auto& multiply) {
    const std::vector<float> input = trial.random().reals(strip, -1, 1);
    SYNCLAB_CHECK(cudaMemcpy(left.data(), input.data(), left.bytes(), cudaMemcpyHostToDevice));
    trial.solve(multiply);
    trial.compare(name, product.to_host(), reference(problem, input, weights));
  };
  int calls = 0;
  const auto call = [&] {
    judge("product_of_call_" + std::to_string(++calls), [&] { solve(problem); });
    ++problem.earlier_calls;
  };
  while (calls < trial.option("calls")) call();
  const Recording recording(problem);
  ++problem.earlier_calls;
  for (int replay = 1; replay <= trial.option("replays"); ++replay) {
    judge("product_of_replay_" + std::to_string(replay), [&] { recording.replay(stream); });
    if (trial.option("mixed") != 0) call();
  }

  synclab::Trial::measure("graph_nodes", static_cast<double>(recording.nodes()));
  synclab::Trial::measure("products", calls + trial.option("replays"));
}

int main(int argc, char** argv) {
  return synclab::run_trials(
      argc, argv, run,
      {{"tiles", 0}, {"splits", 4}, {"depth", 160}, {"calls", 2}, {"replays", 2}, {"mixed", 0}});
}
