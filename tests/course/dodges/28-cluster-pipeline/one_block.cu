// expect: misses two-blocks
// One block does both jobs, and unpacks a frame ahead.
#include "problem.cuh"

__global__ void find_pitch(Problem problem) {
  __shared__ int samples[frame_size];
  int next = unpack(problem, blockIdx.x, 0);
  int sum = 0;
  for (int frame = 0; frame < problem.frames; ++frame) {
    samples[threadIdx.x] = next;
    if (frame + 1 < problem.frames) next = unpack(problem, blockIdx.x, frame + 1);
    __syncthreads();
    sum += correlate(problem, blockIdx.x, frame, samples);
    __syncthreads();
  }
  problem.correlations[blockIdx.x * frame_size + threadIdx.x] = sum;
}

void solve(const Problem& problem) { find_pitch<<<problem.tracks, frame_size>>>(problem); }
