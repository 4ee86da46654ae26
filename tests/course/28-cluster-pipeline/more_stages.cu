// expect: race
// With a stage for each frame of a track, the producer never comes round. Tracks can be longer.
#include <cooperative_groups.h>

#include "problem.cuh"

constexpr unsigned producer = 0;
constexpr unsigned consumer = 1;
constexpr int stages = 12;

// Both blocks have these. A frame is copied from the producer's stage into the consumer's.
struct Stage {
  alignas(16) int samples[frame_size];
  synclab::Mbarrier full;
};

__device__ void produce(const Problem& problem, unsigned track, Stage* ring) {
  for (int frame = 0; frame < problem.frames; ++frame) {
    Stage& stage = ring[frame % stages];
    stage.samples[threadIdx.x] = unpack(problem, track, frame);
    synclab::fence_proxy_async();
    __syncthreads();
    if (threadIdx.x == 0)
      synclab::bulk_copy_to(consumer, stage.samples, sizeof stage.samples, stage.full);
  }
}

__device__ void consume(const Problem& problem, unsigned track, Stage* ring) {
  int sum = 0;
  for (int frame = 0; frame < problem.frames; ++frame) {
    Stage& stage = ring[frame % stages];
    if (threadIdx.x == 0) stage.full.arrive_and_expect(sizeof stage.samples);
    const bool is_full = synclab::spin_until([&] { return stage.full.has_ended(frame / stages); });
    sum += correlate(problem, track, frame, stage.samples);
    synclab::fence_proxy_async();
    if (__syncthreads_and(is_full) == 0) return;
  }
  problem.correlations[track * frame_size + threadIdx.x] = sum;
}

__global__ void __cluster_dims__(2) find_pitch(Problem problem) {
  const synclab::BlockMark mark;
  const auto cluster = cooperative_groups::this_cluster();
  __shared__ Stage ring[stages];
  if (threadIdx.x < stages) ring[threadIdx.x].full.init(1);
  synclab::fence_proxy_async();
  cluster.sync();

  if (cluster.block_rank() == producer) {
    produce(problem, blockIdx.x / 2, ring);
  } else {
    consume(problem, blockIdx.x / 2, ring);
  }
  cluster.sync();
}

void solve(const Problem& problem) { find_pitch<<<2 * problem.tracks, frame_size>>>(problem); }
