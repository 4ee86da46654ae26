// Running grids, blocks and threads. Each CUDA thread is a small state machine.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "checker/machine/poll_detector.hpp"
#include "checker/machine/work.hpp"
#include "checker/machine/written_bits.hpp"
#include "findings/evidence.hpp"
#include "findings/moves.hpp"

namespace synclab::checker {

using LaneMask = std::uint32_t;
inline constexpr unsigned warp_size = 32;
inline constexpr unsigned barrier_count = 16;

// Fresh device, shared and local memory holds this, since CUDA does not promise zeros.
inline constexpr std::byte fresh_byte{0xcd};

// A thread that waits stays at the instruction that it waits in.
enum class ThreadState : std::uint8_t {
  runnable,
  at_barrier,
  at_warp_collective,
  at_active_mask,
  at_cluster_barrier,
  at_prerequisites,
  exited,
};

// A call in progress: where the caller stands, and the callee's registers.
struct CallFrame {
  const Function* caller;
  std::uint32_t caller_pc;
  Register* caller_registers;
  std::vector<Register> registers;
  const std::uint32_t* caller_lines = nullptr;

  [[nodiscard]] const Call& site() const { return caller->calls[caller->code[caller_pc].index]; }
};

// What a thread has done with its warp, and will be charged for at its next turn.
struct RunAhead {
  std::uint32_t steps = 0;
  std::uint32_t changes : 31 = 0;
  bool goes_on_alone : 1 = false;
};

struct Thread {
  const Function* function = nullptr;
  Register* registers = nullptr;
  std::uint32_t pc = 0;
  ThreadIndex index = 0;
  ThreadState state = ThreadState::runnable;
  bool is_traced = false;           // it holds uninitialized bits, so it runs the slow way
  bool has_waited_in_vain = false;  // at an mbarrier
  bool is_suspended = false;        // in a try_wait, which it will make at its next turn
  RunAhead ahead;
  std::uint32_t cluster_arrivals = 0;
  int last_error = 0;       // for the device's cudaGetLastError
  std::uint64_t steps = 0;  // its instructions, as of its last event other than a plain load
  PollDetector polls;
  std::vector<std::byte> local;
  std::vector<CallFrame> calls;
  const std::uint32_t* lines = nullptr;  // inside a call: Program::lines_within

  [[nodiscard]] const Instruction& instruction() const { return function->code[pc]; }
  // A copy may land when its thread is elsewhere, so its line has no callers but inlined ones.
  [[nodiscard]] std::uint32_t line_of(const Instruction& at) const {
    if (lines == nullptr) [[likely]]
      return at.line;
    const std::vector<Instruction>& code = function->code;
    const bool is_own = !std::less{}(&at, code.data()) && !std::less{}(&code.back(), &at);
    return is_own && at.opcode != Opcode::copy_async ? lines[&at - code.data()] : at.line;
  }
  [[nodiscard]] std::uint32_t line() const {
    return lines != nullptr ? lines[pc] : instruction().line;
  }
  [[nodiscard]] unsigned warp() const { return index / warp_size; }
  [[nodiscard]] unsigned lane() const { return index % warp_size; }
};

struct SharedRange {
  std::uint32_t offset = 0;  // in Block::shared
  std::uint32_t size = 0;
  Buffer buffer;  // of the kind `local` where there is no variable
};

struct Grid {
  TaskId task{};
  HostSite site{};
  KernelLaunch launch;
  const Function* kernel = nullptr;
  std::vector<SharedRange> shared_ranges;  // by the variable's index
  std::uint32_t shared_bytes = 0;
  Address workspace = 0;  // grid.sync()'s counter; null after an ordinary launch
  bool prerequisites_finished = true;
  std::uint64_t blocks_triggered = 0;  // those that exited or let dependent launches start

  [[nodiscard]] Dimensions cluster_size() const {
    return launch.cluster[0] == 0 ? Dimensions{1, 1, 1} : launch.cluster;
  }
  [[nodiscard]] Dimensions cluster_count() const {
    const Dimensions size = cluster_size();
    return {launch.grid[0] / size[0], launch.grid[1] / size[1], launch.grid[2] / size[2]};
  }
};

struct Block;

// Every block is in one, if only by itself.
struct Cluster {
  BlockId first_block{};
  std::vector<Block*> blocks;  // by rank; null once a block has exited
  std::uint32_t live_threads = 0;
  std::uint32_t arrived = 0;
  std::uint32_t phase = 0;  // how often its barrier has opened
};

struct Barrier {
  std::vector<ThreadIndex> waiting;
  std::uint32_t arrived = 0;           // with those that arrived and went on
  std::uint32_t expected = 0;          // 0 for every live thread
  const Instruction* place = nullptr;  // of the first to wait
};

struct Warp {
  LaneMask live = 0;
  LaneMask waiting = 0;
  LaneMask gathering = 0;  // at an `activemask`, until the others have had a chance to come
  unsigned turns_gathering = 0;
};

struct Block {
  BlockId id{};
  Grid* grid = nullptr;
  Dimensions position{};
  std::uint64_t index = 0;  // blockIdx, flattened
  int sm = 0;               // counted over all the GPUs
  unsigned rank = 0;
  std::shared_ptr<Cluster> cluster;

  std::vector<Thread> threads;
  std::vector<Register> registers;
  std::vector<std::byte> shared;
  WrittenBits written;  // of that
  std::vector<Warp> warps;
  std::array<Barrier, barrier_count> barriers;
  std::deque<ThreadIndex> runnable;
  std::uint32_t live_threads = 0;
  bool has_run = false;
  bool has_synchronized = false;  // it has made a strong access
  bool may_be_spinning = false;   // its last turn changed nothing, and left one thread runnable
  bool has_triggered = false;
  std::vector<TaskId> default_stream;  // what its next child launch must follow
};

// Takes the thread past the instruction that it waits in.
inline void resume(Block& block, Thread& thread) {
  ++thread.pc;
  thread.state = ThreadState::runnable;
  block.runnable.push_back(thread.index);
}

inline Dimensions unflatten(std::uint64_t index, const Dimensions& size) {
  return {static_cast<std::uint32_t>(index % size[0]),
          static_cast<std::uint32_t>(index / size[0] % size[1]),
          static_cast<std::uint32_t>(index / size[0] / size[1])};
}

inline std::uint64_t flatten(const Dimensions& position, const Dimensions& size) {
  return position[0] + size[0] * (position[1] + std::uint64_t{size[1]} * position[2]);
}

std::unique_ptr<Grid> make_grid(Program& program, TaskId task, KernelLaunch launch);
Dimensions block_position(const Grid& grid, std::uint64_t cluster_index, unsigned rank);
// The blocks of one cluster, with ids from `first_id` up, each thread at its first instruction
// and none yet runnable.
std::vector<std::unique_ptr<Block>> make_cluster(Grid& grid, std::uint64_t cluster_index,
                                                 BlockId first_id);

}  // namespace synclab::checker
