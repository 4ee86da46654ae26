// A reusable barrier for all blocks of a cooperative grid, with the guarantee of grid.sync(): what
// any thread wrote before it, every thread sees after it.
//
//   __global__ void kernel(synclab::GridBarrierState* state) {
//     synclab::GridBarrier barrier(*state);
//     ...
//     barrier.sync();                  // or arrive(), unrelated work, and wait()
//   }
//
//   synclab::launch_resident(kernel, {256}, state);   // as many blocks of 256 as fit
//
// grid.sync() has one counter, at which every arrival and every poll takes its turn. This barrier
// spreads both over several. Its thresholds and pauses were tuned on one GPU, an H100. Every
// algorithm is right for every grid that it accepts, and a pause orders nothing, so on another GPU
// they can only cost time. docs/primitives.md has the details.
#pragma once

#include <cooperative_groups.h>

#include <cstdint>

#include <synclab/detail/pause.cuh>
#include <synclab/detail/threads.cuh>
#include <synclab/launch_resident.cuh>

namespace synclab {

enum class BarrierAlgorithm : std::uint8_t { automatic, mirrored, sharded, relayed };

namespace detail {

// Blocks are dealt into shards, and each block polls one of several mirrors.
struct BarrierPlan {
  unsigned shard_bits;
  unsigned mirrors;  // a power of two
  unsigned first_counter;

  [[nodiscard]] __host__ __device__ constexpr unsigned shards() const { return 1U << shard_bits; }
  [[nodiscard]] __host__ __device__ constexpr unsigned shard_of(unsigned block) const {
    return block & (shards() - 1);
  }
  [[nodiscard]] __host__ __device__ constexpr unsigned mirror_of(unsigned block) const {
    return (block >> shard_bits) & (mirrors - 1);
  }
};

// Every shard has a counter in every mirror. A block adds to its shard's counter in all mirrors,
// and polls all counters of one mirror.
inline constexpr BarrierPlan mirrored_plan{0, 2, 0};
inline constexpr BarrierPlan sharded_plan{4, 4, 2};
// Every shard has one counter, and its last block adds to all mirrors, which are one counter each.
// That costs a second fence and a second trip, and saves most of the polls.
inline constexpr BarrierPlan relayed_plan{4, 32, 66};
inline constexpr unsigned barrier_counters = 114;

// A warp that has split up is slower to reach __syncthreads(), so the spare lanes repeat the
// others' polls. Nothing relies on them, and an exhaustive search can only finish without them.
#ifdef SYNCLAB_NO_SPARE_POLLS
inline constexpr bool polls_as_warp = false;
#else
inline constexpr bool polls_as_warp = true;
#endif

}  // namespace detail

// Lives in device memory. Zero it once. After that it serves any number of launches and replays,
// of any sizes, as long as no two of them run at the same time.
struct GridBarrierState {
  // Nine cache lines apart, so that the counters fall into different slices of the L2 cache.
  struct alignas(128) Counter {
    unsigned value;
    char padding[9 * 128 - sizeof(unsigned)];
  };
  Counter counters[detail::barrier_counters];
};

// Every thread of the grid constructs one and makes the same calls on it.
class GridBarrier {
 public:
  // Traps, as grid.sync() does, where waiting could hang: in a launch that is not cooperative, in a
  // block that is not whole warps, or with a named algorithm that has more shards than blocks.
  __device__ explicit GridBarrier(GridBarrierState& state,
                                  BarrierAlgorithm algorithm = BarrierAlgorithm::automatic)
      : counters_(state.counters) {
    const unsigned blocks = detail::block_count();
    if (algorithm == BarrierAlgorithm::automatic) algorithm = algorithm_for(blocks);
    is_relayed_ = algorithm == BarrierAlgorithm::relayed;
    const detail::BarrierPlan plan = plan_of(algorithm);
    const unsigned shards = plan.shards();
    if (!cooperative_groups::this_grid().is_valid() || blocks < shards ||
        detail::thread_count() % detail::warp_lanes != 0) {
      __trap();
    }

    const unsigned block = detail::block_rank();
    const unsigned thread = detail::thread_rank();
    const unsigned shard = plan.shard_of(block);
    const unsigned mirror = plan.mirror_of(block);
    const unsigned members = (blocks - shard + shards - 1) >> plan.shard_bits;
    Counter* const first = counters_ + plan.first_counter;
    Counter* const own = first + shard;
    // About the time that the arrivals take to be counted.
    pause_cycles_ = is_relayed_ ? 0 : 200 + (shards == 1 ? 0 : blocks / 3);
    weight_ = share_of_round(block < shards, members);

    if (is_relayed_) {
      if (thread < detail::warp_lanes) adds_to_ = own;
      if (thread == 0) polls_ = first + shards + mirror;
    } else {
      if (thread < plan.mirrors) adds_to_ = own + thread * shards;
      if (thread < shards || (detail::polls_as_warp && thread < detail::warp_lanes))
        polls_ = first + mirror * shards + plan.shard_of(thread);
    }
    // This counter cannot finish a round before this block arrives.
    if (polls_ != nullptr) goal_ = load_relaxed(own) & ~(round - 1);
  }

  [[nodiscard]] __host__ __device__ static BarrierAlgorithm algorithm_for(unsigned blocks) {
    if (blocks <= 384) return BarrierAlgorithm::mirrored;
    return blocks <= 3400 ? BarrierAlgorithm::sharded : BarrierAlgorithm::relayed;
  }

  __device__ void sync() {
    arrive();
    if (polls_ != nullptr) detail::pause(pause_cycles_);
    wait();
  }

  // Publishes what the block has written so far. It waits for the block's threads, but for no other
  // block. Each arrive() is followed by one wait().
  __device__ void arrive() {
    __syncthreads();
    goal_ += round;
    if (adds_to_ == nullptr) return;
    if (is_relayed_) {
      arrive_and_relay();
    } else {
      add_release(adds_to_, weight_);
    }
  }

  // Returns when every block has arrived.
  __device__ void wait() {
    if (polls_ != nullptr) wait_for_goal();
    __syncthreads();
  }

 private:
  using Counter = GridBarrierState::Counter;

  // Every counter grows by this much in a round, whatever the grid, so none is ever reset. They
  // wrap around every fourth round, and are never more than one round from a waiter's goal.
  static constexpr unsigned round = 1U << 30;

  __device__ static unsigned share_of_round(bool is_first, unsigned members) {
    return is_first ? round - (members - 1) : 1;
  }

  __device__ static detail::BarrierPlan plan_of(BarrierAlgorithm algorithm) {
    constexpr detail::BarrierPlan mirrored = detail::mirrored_plan;
    constexpr detail::BarrierPlan sharded = detail::sharded_plan;
    constexpr detail::BarrierPlan relayed = detail::relayed_plan;
    if (algorithm == BarrierAlgorithm::mirrored) return mirrored;
    return algorithm == BarrierAlgorithm::sharded ? sharded : relayed;
  }

  // The first warp calls it, a lane for each mirror.
  __device__ void arrive_and_relay() {
    constexpr detail::BarrierPlan plan = detail::relayed_plan;
    constexpr unsigned shards = plan.shards();
    const unsigned lane = detail::thread_rank();
    const bool is_last = lane == 0 && (add_acq_rel(adds_to_, weight_) + weight_) % round == 0;
    __syncwarp();  // passes what lane 0 acquired to the lanes that release it
    if (__any_sync(detail::all_lanes, is_last)) {
      Counter* const first = counters_ + plan.first_counter;
      add_release(first + shards + lane, share_of_round(adds_to_ == first, shards));
    }
  }

  [[nodiscard]] __device__ bool is_short(unsigned count) const {
    return static_cast<int>(count - goal_) < 0;
  }

  // One acquire after the last poll is faster than one with each. PTX 8.6 has a fence for that.
  __device__ void wait_for_goal() const {
#if __CUDA_ARCH__ >= 900 && CUDART_VERSION >= 12080
    while (is_short(load_relaxed(polls_))) {
    }
    asm volatile("fence.acquire.gpu;" ::: "memory");
#else
    while (is_short(load_acquire(polls_))) {
    }
#endif
  }

  __device__ static std::size_t global(Counter* counter) {
    return __cvta_generic_to_global(counter);
  }

  // In PTX, because cuda::atomic_ref has no addition that returns nothing.
  __device__ static void add_release(Counter* counter, unsigned amount) {
    asm volatile("red.release.gpu.global.add.u32 [%0], %1;" ::"l"(global(counter)), "r"(amount)
                 : "memory");
  }

  [[nodiscard]] __device__ static unsigned add_acq_rel(Counter* counter, unsigned amount) {
    unsigned old = 0;
    asm volatile("atom.acq_rel.gpu.global.add.u32 %0, [%1], %2;"
                 : "=r"(old)
                 : "l"(global(counter)), "r"(amount)
                 : "memory");
    return old;
  }

  [[nodiscard]] __device__ static unsigned load_acquire(Counter* counter) {
    unsigned value = 0;
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];"
                 : "=r"(value)
                 : "l"(global(counter))
                 : "memory");
    return value;
  }

  [[nodiscard]] __device__ static unsigned load_relaxed(Counter* counter) {
    unsigned value = 0;
    asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];"
                 : "=r"(value)
                 : "l"(global(counter))
                 : "memory");
    return value;
  }

  Counter* counters_;
  Counter* adds_to_ = nullptr;  // null in most threads, as is the next
  Counter* polls_ = nullptr;
  unsigned weight_;
  unsigned goal_ = 0;
  unsigned pause_cycles_;
  bool is_relayed_;
};

}  // namespace synclab
