// expect: misses two-blocks on-chip
// One kernel unpacks everything, and a second correlates.
#include "problem.cuh"

__device__ int* samples_of(const Problem& problem, int frame) {
  const unsigned first = (blockIdx.x * problem.frames + frame) * frame_size;
  return problem.scratch + first;
}

__global__ void unpack_all(Problem problem) {
  for (int frame = 0; frame < problem.frames; ++frame)
    samples_of(problem, frame)[threadIdx.x] = unpack(problem, blockIdx.x, frame);
}

__global__ void correlate_all(Problem problem) {
  int sum = 0;
  for (int frame = 0; frame < problem.frames; ++frame)
    sum += correlate(problem, blockIdx.x, frame, samples_of(problem, frame));
  problem.correlations[blockIdx.x * frame_size + threadIdx.x] = sum;
}

void solve(const Problem& problem) {
  unpack_all<<<problem.tracks, frame_size>>>(problem);
  correlate_all<<<problem.tracks, frame_size>>>(problem);
}
