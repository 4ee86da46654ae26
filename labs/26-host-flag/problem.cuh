// Lab 26: a recording is resampled to a quarter of its rate, and the host plays it frame by frame.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cuda/atomic>
#include <vector>

#include <synclab/harness.cuh>

constexpr int frame_size = 64;  // samples, and threads in a block
constexpr int rate_ratio = 4;
constexpr int taps = 2 * rate_ratio - 1;

// Room for one frame on its way to the host.
struct Slot {
  int samples[frame_size];
  int stamp;  // yours, and 0 at first
};

// The experiment behind the goal `plays-early`. See hold().
struct Probe {
  int held_frame;
  int played;            // frames so far
  int played_meanwhile;  // when the held frame went on
};

struct Problem {
  int frames;
  int slots;
  Slot* ring;           // pinned host memory, which kernels can reach at the same address
  int* scratch;         // yours: device memory for `slots` frames
  cudaStream_t stream;  // idle

  // These are for resample() and play().
  const int* recording;
  std::vector<int>* speaker;
  Probe* probe;  // null unless a frame is to be held back
};

using ProbeCount = cuda::atomic_ref<int, cuda::thread_scope_system>;

// Keeps the caller until the host has played something. The polls are relaxed and counted, so they
// order nothing and cannot hang.
__device__ inline void hold(Probe& probe) {
  int played = 0;
#pragma unroll 1
  for (int poll = 0; poll < 5000 && played == 0; ++poll)
    played = ProbeCount(probe.played).load(cuda::memory_order_relaxed);
  probe.played_meanwhile = played;
}

// A triangular filter.
__host__ __device__ inline int filter(const int* recording, int sample) {
  int sum = 0;
  for (int tap = 0; tap < taps; ++tap)
    sum += recording[sample * rate_ratio + tap] * (tap < rate_ratio ? tap + 1 : taps - tap);
  return sum / (rate_ratio * rate_ratio);
}

// One sample of a frame.
__device__ inline int resample(const Problem& problem, int frame, unsigned sample) {
  if (problem.probe != nullptr && sample == 0 && frame == problem.probe->held_frame)
    hold(*problem.probe);
  return filter(problem.recording, frame * frame_size + static_cast<int>(sample));
}

// Plays the next frame. It reads the samples before it returns.
inline void play(const Problem& problem, const int* samples) {
  std::vector<int>& speaker = *problem.speaker;
  speaker.insert(speaker.end(), samples, samples + frame_size);
  if (problem.probe == nullptr) return;
  ProbeCount(problem.probe->played)
      .store(static_cast<int>(speaker.size()) / frame_size, cuda::memory_order_relaxed);
}

// Calls play() for every frame, in order.
void solve(const Problem& problem);

// Fresh memory for one call of solve().
class Playback {
 public:
  Playback(int frames, int slots, const std::vector<int>& recording)
      : frames_(frames),
        recording_("recording", recording),
        ring_("ring", slots),
        scratch_(synclab::DeviceBuffer<int>::poisoned("scratch", ring_.size() * frame_size)) {
    for (int slot = 0; slot < slots; ++slot) ring_[slot].stamp = 0;
  }

  [[nodiscard]] Problem problem(Probe* probe) {
    return {frames_,      static_cast<int>(ring_.size()),
            ring_.data(), scratch_.data(),
            stream_,      recording_.data(),
            &played_,     probe};
  }

  [[nodiscard]] const std::vector<int>& played() const { return played_; }

 private:
  int frames_;
  synclab::Stream stream_;
  synclab::DeviceBuffer<int> recording_;
  synclab::PinnedBuffer<Slot> ring_;
  synclab::DeviceBuffer<int> scratch_;
  std::vector<int> played_;
};

inline void run(synclab::Trial& trial) {
  // By default the ring has two slots for each SM, and goes round two and a half times.
  const int slots = trial.option("slots") > 0 ? trial.option("slots") : 2 * synclab::sm_count();
  const int frames = trial.option("frames") > 0 ? trial.option("frames") : 5 * slots / 2;
  std::vector<int> expected(static_cast<std::size_t>(frames) * frame_size);
  const std::vector<int> recording =
      trial.random().integers(expected.size() * rate_ratio + taps, -32768, 32767);
  for (int i = 0; i < frames * frame_size; ++i) expected[i] = filter(recording.data(), i);

  Playback playback(frames, slots, recording);
  trial.solve([&] { solve(playback.problem(nullptr)); });
  trial.compare("played", playback.played(), expected);

  if (!synclab::virtual_device::schedule_is_fair()) return;
  const int laps = (frames + slots - 1) / slots;
  synclab::Trial::measure("frames", frames);
  synclab::Trial::measure("laps", laps);

  const synclab::PinnedBuffer<Probe> probe("probe", 1);
  probe[0] = {std::min(frames, slots) - 1, 0, 0};
  Playback again(frames, slots, recording);
  trial.probe([&] { solve(again.problem(probe.data())); });
  trial.compare("played_in_second_call", again.played(), expected);
  synclab::Trial::measure("played_early", probe[0].played_meanwhile);
}

int main(int argc, char** argv) {
  return synclab::run_trials(argc, argv, run, {{"frames", 0}, {"slots", 0}});
}
