// Lab 26, solved with no flag: each frame has its own kernel, copy and event, and the stream orders
// them.
#include <algorithm>
#include <vector>

#include "problem.cuh"

__global__ void fill_frame(Problem problem, int frame, int* samples) {
  const synclab::BlockMark mark;
  samples[threadIdx.x] = resample(problem, frame, threadIdx.x);
}

void solve(const Problem& problem) {
  std::vector<synclab::Event> copied;
  copied.reserve(problem.slots);
  for (int slot = 0; slot < problem.slots; ++slot) copied.emplace_back(cudaEventDisableTiming);

  const auto queue = [&](int frame) {
    const int slot = frame % problem.slots;
    fill_frame<<<1, frame_size, 0, problem.stream>>>(problem, frame, problem.scratch);
    SYNCLAB_CHECK(cudaMemcpyAsync(problem.ring[slot].samples, problem.scratch,
                                  sizeof(Slot::samples), cudaMemcpyDeviceToHost, problem.stream));
    SYNCLAB_CHECK(cudaEventRecord(copied[slot], problem.stream));
  };

  for (int frame = 0; frame < std::min(problem.slots, problem.frames); ++frame) queue(frame);
  for (int frame = 0; frame < problem.frames; ++frame) {
    const int slot = frame % problem.slots;
    SYNCLAB_CHECK(cudaEventSynchronize(copied[slot]));
    play(problem, problem.ring[slot].samples);
    // Only now is the slot free again.
    if (frame + problem.slots < problem.frames) queue(frame + problem.slots);
  }
}
