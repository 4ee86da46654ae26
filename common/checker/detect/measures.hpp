// Counts what the program did while the harness was measuring, for a lab's rules and goals to
// judge. docs/formats.md defines each measure.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "checker/machine/kernel_limits.hpp"
#include "checker/machine/observer.hpp"

namespace synclab::checker {

class Measures : public Observer {
 public:
  explicit Measures(KernelLimits& limits) : limits_(limits) {}

  void set_measuring(bool on) { is_measuring_ = on; }
  [[nodiscard]] bool is_measuring() const { return is_measuring_; }
  [[nodiscard]] bool is_measured(TaskId task) const { return tasks_[index_of(task)].is_measured; }
  void count_host_synchronization();
  void excuse_next_wait() { is_next_wait_excused_ = true; }
  [[nodiscard]] std::map<std::string, double> values() const;

  void accessed(const Access& access) override;
  void task_submitted(const Task& task, const Block* block, const Thread* thread) override;
  void freed(const Allocation& allocation) override;
  void block_started(const Block& block) override;
  void block_finished(const Block& block) override;
  void fenced(const Block& block, const Thread& thread) override;

 private:
  struct TaskWork {
    bool is_measured = false;
    std::uint64_t blocks_that_fit = 0;
    std::vector<std::uint64_t> blocks = {};  // the work of each that has finished
  };

  struct BufferReads {
    std::string name;
    std::uint64_t size = 0;
    std::uint64_t bytes = 0;
    std::uint64_t bytes_by_peers = 0;
  };

  BufferReads& reads_of(const Allocation& allocation);
  void add_shares(std::map<std::string, double>& values) const;

  KernelLimits& limits_;
  bool is_measuring_ = false;
  bool is_next_wait_excused_ = false;
  bool has_peers_ = false;
  std::vector<TaskWork> tasks_{1};        // by id
  std::vector<std::uint64_t> blocks_{0};  // by id: global stores, and plain global loads
  std::vector<BufferReads> buffers_;      // by the allocation's number
  std::uint64_t launches_ = 0;
  std::uint64_t child_launches_ = 0;
  std::uint64_t cooperative_launches_ = 0;
  std::uint64_t dependent_launches_ = 0;
  std::uint64_t grid_syncs_ = 0;
  std::uint64_t fences_ = 0;
  std::uint64_t atomic_updates_ = 0;
  std::uint64_t system_signals_ = 0;
  std::uint64_t host_synchronizations_ = 0;
  std::uint64_t bytes_to_host_ = 0;
  std::uint64_t bytes_from_host_ = 0;
};

}  // namespace synclab::checker
