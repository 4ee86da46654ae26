// Lab 29: the median of each pixel over a video, which gives its still background. Each of two GPUs
// has half of the frames. They find the median bit by bit, and add up their votes at every bit.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include <synclab/harness.cuh>

constexpr int gpus = 2;
constexpr int frames_each = 5;
constexpr int block_size = 64;

// What one GPU has. Its peer can reach all of it.
struct Gpu {
  const std::uint8_t* frames;  // [frames_each][pixels]
  int* median;                 // [pixels], zero at first, where the result belongs
  int* outbox;                 // yours: 4 * pixels ints in this GPU's memory; garbage now
  int* flags;                  // yours: 4 * blocks ints in pinned host memory, all zero
  cudaStream_t stream;         // idle
};

struct Problem {
  int pixels;
  int bits;    // of a grey level, and so the number of steps
  int blocks;  // so many fit on a GPU at once
  Gpu gpu[gpus];
};

// The median as far as it is known, with this step's bit set.
__device__ inline int guess(const Problem& problem, const Gpu& gpu, int step, unsigned pixel) {
  return gpu.median[pixel] | 1 << (problem.bits - 1 - step);
}

// How many of one GPU's frames are darker than the guess.
__device__ inline int count_votes(const Problem& problem, const Gpu& gpu, int step,
                                  unsigned pixel) {
  const int level = guess(problem, gpu, step, pixel);
  int votes = 0;
  for (int frame = 0; frame < frames_each; ++frame)
    votes += gpu.frames[frame * problem.pixels + pixel] < level ? 1 : 0;
  return votes;
}

// Settles this step's bit of one GPU's median, from the votes of both.
__device__ inline void settle_bit(const Problem& problem, const Gpu& gpu, int step, unsigned pixel,
                                  int all_votes) {
  if (all_votes < frames_each) gpu.median[pixel] = guess(problem, gpu, step, pixel);
}

// Takes both GPUs through every step. Peer access is enabled.
void solve(const Problem& problem);

// The memory of the GPU that is current when it is made.
class GpuMemory {
 public:
  GpuMemory(const Problem& shape, const std::vector<std::uint8_t>& frames)
      : frames_("frames", frames),
        median_(synclab::DeviceBuffer<int>::zeroed("median", shape.pixels)),
        outbox_(synclab::DeviceBuffer<int>::poisoned("outbox", 4 * median_.size())),
        flags_("flags", 4 * static_cast<std::size_t>(shape.blocks)) {
    std::memset(flags_.data(), 0, flags_.bytes());
  }

  [[nodiscard]] Gpu view() const {
    return {frames_.data(), median_.data(), outbox_.data(), flags_.data(), stream_};
  }
  [[nodiscard]] std::vector<int> median() const { return median_.to_host(); }

 private:
  synclab::Stream stream_;
  synclab::DeviceBuffer<std::uint8_t> frames_;
  synclab::DeviceBuffer<int> median_;
  synclab::DeviceBuffer<int> outbox_;
  synclab::PinnedBuffer<int> flags_;
};

inline void run(synclab::Trial& trial) {
  trial.use_gpus(gpus);
  Problem problem{};
  const int asked = trial.option("pixels");  // 0: a block's worth for each SM
  problem.pixels = asked > 0 ? asked : synclab::sm_count() * block_size;
  problem.blocks = std::min(synclab::sm_count(), (problem.pixels + block_size - 1) / block_size);
  problem.bits = trial.option("bits");
  if (problem.bits < 1 || problem.bits > 8) throw synclab::BadOption("--bits must be from 1 to 8");

  const auto pixels = static_cast<std::size_t>(problem.pixels);
  std::vector<std::uint8_t> frames[gpus];
  for (std::vector<std::uint8_t>& half : frames) half.resize(frames_each * pixels);
  std::vector<int> expected(pixels);
  for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
    std::vector<int> levels =
        trial.random().integers(std::size_t{gpus} * frames_each, 0, (1 << problem.bits) - 1);
    for (std::size_t i = 0; i < levels.size(); ++i)
      frames[i % gpus][i / gpus * pixels + pixel] = static_cast<std::uint8_t>(levels[i]);
    std::sort(levels.begin(), levels.end());
    expected[pixel] = levels[frames_each - 1];
  }

  SYNCLAB_CHECK(cudaSetDevice(1));
  const GpuMemory second(problem, frames[1]);
  SYNCLAB_CHECK(cudaSetDevice(0));
  const GpuMemory first(problem, frames[0]);
  problem.gpu[0] = first.view();
  problem.gpu[1] = second.view();
  trial.solve([&] { solve(problem); });
  trial.compare("median_on_gpu_0", first.median(), expected);
  trial.compare("median_on_gpu_1", second.median(), expected);

  synclab::Trial::measure("pixels", problem.pixels);
  synclab::Trial::measure("kernel_steps", gpus * problem.bits);
  synclab::Trial::measure("block_steps", gpus * problem.blocks * problem.bits);
}

int main(int argc, char** argv) {
  return synclab::run_trials(argc, argv, run, {{"pixels", 0}, {"bits", 8}});
}
