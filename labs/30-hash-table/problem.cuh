// Lab 30: welding a mesh. Every triangle has three corners of its own, and the corners that lie at
// one position must come to agree on one of their number, their vertex.
#pragma once

#include <cmath>
#include <cstddef>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include <synclab/harness.cuh>

// Positions are below 2^30, so larger keys are free for other meanings.
constexpr unsigned no_key = 0xffffffff;

struct alignas(8) Slot {
  unsigned key;
  unsigned value;
};

struct Problem {
  unsigned corners;
  int threads;                // use blocks of this size
  const unsigned* positions;  // of each corner
  Slot* table;                // yours; every bit is set, so every key is no_key
  unsigned slots;             // a power of two, and at least twice the number of positions
  unsigned* vertices;         // of each corner, where the result belongs; garbage now

  [[nodiscard]] unsigned blocks() const { return (corners + threads - 1) / threads; }

  // The slots to try for a key, in order.
  [[nodiscard]] __device__ unsigned first_slot(unsigned key) const {
    return __umulhi(key * 0x9e3779b1U, slots);
  }
  [[nodiscard]] __device__ unsigned next_slot(unsigned slot) const { return (slot + 1) % slots; }
};

// Gives each corner the number of a corner at its position, the same for all that lie there.
void solve(const Problem& problem);

// A sheet of triangles, two to a square, in no particular order.
inline std::vector<unsigned> make_mesh(synclab::Random& random, int triangles) {
  std::vector<unsigned> order(triangles);
  for (int i = 0; i < triangles; ++i) {
    order[i] = i;
    std::swap(order[i], order[random.integer(0, i)]);
  }
  constexpr unsigned row = 1U << 15;
  const auto side = static_cast<unsigned>(std::ceil(std::sqrt(triangles / 2.0)));
  std::vector<unsigned> positions;
  for (const unsigned triangle : order) {
    const unsigned origin = triangle / 2 / side * row + triangle / 2 % side;
    positions.insert(positions.end(),
                     {origin + 1, origin + row, origin + triangle % 2 * (row + 1)});
  }
  return positions;
}

// Any corner at a position may be its vertex, so the reference follows the answer where it can.
inline std::vector<unsigned> reference(const std::vector<unsigned>& positions,
                                       const std::vector<unsigned>& answer) {
  std::unordered_map<unsigned, unsigned> vertex_at;
  for (unsigned corner = 0; corner < positions.size(); ++corner) {
    if (answer[corner] < positions.size() && positions[answer[corner]] == positions[corner])
      vertex_at.try_emplace(positions[corner], answer[corner]);
  }
  std::vector<unsigned> vertices(positions.size());
  for (unsigned corner = 0; corner < positions.size(); ++corner)
    vertices[corner] = vertex_at.try_emplace(positions[corner], corner).first->second;
  return vertices;
}

inline void run(synclab::Trial& trial) {
  const int asked = trial.option("triangles");
  const int triangles = asked > 0 ? asked : 64 * synclab::sm_count();
  const int threads = trial.option("threads");
  if (threads < 1 || threads > 1024 || triangles > 10'000'000)
    throw synclab::BadOption("--threads must be from 1 to 1024, and --triangles at most 10000000");

  const std::vector<unsigned> input = make_mesh(trial.random(), triangles);
  const std::size_t distinct = std::unordered_set<unsigned>(input.begin(), input.end()).size();
  unsigned slots = 1;
  while (slots < 2 * distinct) slots *= 2;

  const synclab::DeviceBuffer<unsigned> positions("positions", input);
  const synclab::DeviceBuffer<Slot> table("table", std::vector<Slot>(slots, {no_key, no_key}));
  const auto vertices = synclab::DeviceBuffer<unsigned>::poisoned("vertices", input.size());
  trial.solve([&] {
    solve({static_cast<unsigned>(input.size()), threads, positions.data(), table.data(), slots,
           vertices.data()});
  });
  const std::vector<unsigned> answer = vertices.to_host();
  trial.compare("vertices", answer, reference(input, answer));
  synclab::Trial::measure("distinct_positions", static_cast<double>(distinct));
}

int main(int argc, char** argv) {
  return synclab::run_trials(argc, argv, run, {{"triangles", 0}, {"threads", 64}});
}
