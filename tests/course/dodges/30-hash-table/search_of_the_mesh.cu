// expect: misses no-search
// Each corner looks through the mesh for the first one at its position.
#include "problem.cuh"

__global__ void weld(Problem problem) {
  const synclab::BlockMark mark;
  const unsigned corner = blockIdx.x * blockDim.x + threadIdx.x;
  if (corner >= problem.corners) return;
  unsigned first = 0;
  while (problem.positions[first] != problem.positions[corner]) ++first;
  problem.vertices[corner] = first;
}

void solve(const Problem& problem) { weld<<<problem.blocks(), problem.threads>>>(problem); }
