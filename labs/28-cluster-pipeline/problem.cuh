// Lab 28: the autocorrelation of each of a batch of compressed tracks, as a pitch detector needs
// it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuda/atomic>
#include <vector>

#include <synclab/harness.cuh>
#include <synclab/harness/mbarrier.cuh>

constexpr int frame_size = 64;  // samples, lags, and threads in a block
constexpr int window = 16;      // the samples of a frame that are compared with later ones

// The experiment behind the goals `overlap` and `two-blocks`. See hold().
struct Probe {
  int unpacked;            // frames of track 0 so far
  int unpacked_meanwhile;  // when its first frame went on
  int unpacker;            // the blocks that had that frame
  int correlator;
};

struct Problem {
  int tracks;
  int frames;                 // in each
  const std::uint8_t* codes;  // [tracks][frames][frame_size]
  int* scratch;               // yours: as many ints; garbage now
  int* correlations;          // [tracks][frame_size lags], where the result belongs; garbage now
  Probe* probe;               // null unless a frame is to be held back
};

// A code is a sign, two bits of exponent and five of mantissa.
__host__ __device__ inline int expand(unsigned code) {
  const auto magnitude = static_cast<int>(code % 32 << (code / 32 % 4));
  return code >= 128 ? -magnitude : magnitude;
}

__host__ __device__ inline int product_at_lag(const int* samples, unsigned lag) {
  int sum = 0;
  for (unsigned i = 0; i < window; ++i) sum += samples[i] * samples[(i + lag) % frame_size];
  return sum;
}

using ProbeCount = cuda::atomic_ref<int, cuda::thread_scope_device>;

// Keeps the caller until a second frame has been unpacked. The polls are relaxed and counted, so
// they order nothing and cannot hang.
__device__ inline void hold(Probe& probe) {
  int unpacked = 0;
#pragma unroll 1
  for (int poll = 0; poll < 2000 && unpacked < 2; ++poll)
    unpacked = ProbeCount(probe.unpacked).load(cuda::memory_order_relaxed);
  probe.unpacked_meanwhile = unpacked;
  probe.correlator = static_cast<int>(blockIdx.x);
}

// This thread's sample of a frame.
__device__ inline int unpack(const Problem& problem, unsigned track, int frame) {
  if (problem.probe != nullptr && track == 0 && threadIdx.x == 0) {
    ProbeCount(problem.probe->unpacked).fetch_max(frame + 1, cuda::memory_order_relaxed);
    if (frame == 0)
      ProbeCount(problem.probe->unpacker)
          .store(static_cast<int>(blockIdx.x), cuda::memory_order_relaxed);
  }
  return expand(problem.codes[(track * problem.frames + frame) * frame_size + threadIdx.x]);
}

// What a frame adds to this thread's lag. It reads samples from all over the frame.
__device__ inline int correlate(const Problem& problem, unsigned track, int frame,
                                const int* samples) {
  if (problem.probe != nullptr && track == 0 && frame == 0 && threadIdx.x == 0)
    hold(*problem.probe);
  return product_at_lag(samples, threadIdx.x);
}

// Writes each track's sum of correlate() over its frames.
void solve(const Problem& problem);

inline void run(synclab::Trial& trial) {
  // By default there is a block for each SM.
  const int asked = trial.option("tracks");
  const int tracks = asked > 0 ? asked : (synclab::sm_count() + 1) / 2;
  const int frames = trial.option("frames");
  if (frames < 1 || frames > 1000) throw synclab::BadOption("--frames must be from 1 to 1000");

  std::vector<int> expected(static_cast<std::size_t>(tracks) * frame_size);
  std::vector<std::uint8_t> input;
  for (int frame = 0; frame < tracks * frames; ++frame) {
    int samples[frame_size];
    for (int& sample : samples) {
      input.push_back(static_cast<std::uint8_t>(trial.random().integer(0, 255)));
      sample = expand(input.back());
    }
    for (int lag = 0; lag < frame_size; ++lag)
      expected[frame / frames * frame_size + lag] += product_at_lag(samples, lag);
  }

  const synclab::DeviceBuffer<std::uint8_t> codes("codes", input);
  const auto scratch = synclab::DeviceBuffer<int>::poisoned("scratch", input.size());
  const auto correlations = synclab::DeviceBuffer<int>::poisoned("correlations", expected.size());
  Problem problem{tracks, frames, codes.data(), scratch.data(), correlations.data(), nullptr};
  trial.solve([&] { solve(problem); });
  trial.compare("correlations", correlations.to_host(), expected);

  if (!synclab::virtual_device::schedule_is_fair()) return;
  const auto probe = synclab::DeviceBuffer<Probe>::zeroed("probe", 1);
  problem.probe = probe.data();
  trial.probe([&] { solve(problem); });
  const Probe seen = probe.to_host()[0];
  synclab::Trial::measure("frames_ahead", seen.unpacked_meanwhile - 1);
  synclab::Trial::measure("blocks_on_a_frame", seen.unpacker == seen.correlator ? 1 : 2);
}

int main(int argc, char** argv) {
  return synclab::run_trials(argc, argv, run, {{"tracks", 0}, {"frames", 12}});
}
