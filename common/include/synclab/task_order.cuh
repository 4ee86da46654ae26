// Runs a graph of tasks in one launch, level by level. A block draws the next task
// before its inputs have finished, and waits for just those. They have earlier tickets, so running
// blocks hold them.
//
//   __global__ void run_tasks(synclab::OrderedTasks tasks) {
//     for (int task = tasks.take(); task != synclab::no_task; task = tasks.take()) {
//       ...                            // load what no task writes
//       tasks.wait_for_inputs();
//       ...                            // sees all that the task's inputs wrote
//       tasks.finish();
//     }
//   }
//
//   const synclab::TaskOrder order(tasks, edges);
//   run_tasks<<<blocks, threads>>>(order.tasks());
//
// An ordinary launch of any size will do. docs/primitives.md has the details.
#pragma once

#include <cuda/atomic>
#include <vector>

#include <synclab/detail/task_edges.hpp>
#include <synclab/harness/buffer.cuh>
#include <synclab/tile_tickets.cuh>

namespace synclab {

// Passed to a kernel by value. All threads of a block call a member together, and every block
// calls take() until it gets no_task.
class OrderedTasks {
 public:
  [[nodiscard]] __device__ int take() {
    Ticket ticket{};
    if (!tickets_->take_next(count_, ticket)) return no_task;
    own_ = entries_[ticket.index];
    tag_ = ticket.launch + 1;
    return own_.task;
  }

  // Differs in every launch. Tasks that pass all their results as TaggedValues with this tag need
  // neither of the two calls below, and so no fence.
  [[nodiscard]] __device__ unsigned tag() const { return tag_; }

  // Each thread waits for an input of its own, so the last to finish costs one trip.
  __device__ void wait_for_inputs() const {
    for (unsigned edge = own_.first_input + detail::thread_rank(); edge < own_.end_of_inputs;
         edge += detail::thread_count()) {
      const Atomic finished(finished_[inputs_[edge]].tag);
      while (finished.load(cuda::memory_order_acquire) != tag_) {
      }
    }
    __syncthreads();
  }

  __device__ void finish() const {
    __syncthreads();
    if (detail::thread_rank() == 0)
      Atomic(finished_[own_.task].tag).store(tag_, cuda::memory_order_release);
  }

 private:
  friend class TaskOrder;
  using Atomic = cuda::atomic_ref<unsigned, cuda::thread_scope_device>;

  struct alignas(16) Entry {
    int task;
    unsigned first_input;
    unsigned end_of_inputs;
  };

  // Every launch sets every flag to a tag of its own, so none is ever cleared.
  struct alignas(128) Flag {
    unsigned tag;
  };

  unsigned count_;
  const Entry* entries_;  // by ticket
  const int* inputs_;
  TileTickets* tickets_;
  Flag* finished_;  // by task
  Entry own_;
  unsigned tag_;
};

// Owns the device memory. Throws std::invalid_argument for an edge that names no task and for a
// cycle, and CudaError if the memory cannot be had.
class TaskOrder {
 public:
  TaskOrder(int tasks, const std::vector<TaskEdge>& edges)
      : TaskOrder(lay_out(detail::link_tasks(tasks, edges))) {}

  [[nodiscard]] OrderedTasks tasks() const {
    OrderedTasks tasks{};
    tasks.count_ = entries_.size();
    tasks.entries_ = entries_.data();
    tasks.inputs_ = inputs_.data();
    tasks.tickets_ = tickets_.data();
    tasks.finished_ = finished_.data();
    return tasks;
  }

 private:
  struct Layout {
    std::vector<OrderedTasks::Entry> entries;
    std::vector<int> inputs;
  };

  explicit TaskOrder(const Layout& layout)
      : entries_("entries", layout.entries),
        inputs_("inputs", layout.inputs),
        tickets_(DeviceBuffer<TileTickets>::zeroed("tickets", 1)),
        finished_(DeviceBuffer<OrderedTasks::Flag>::zeroed("finished", layout.entries.size())) {
    // The first launch may be in a stream that does not wait for the default one.
    SYNCLAB_CHECK(cudaStreamSynchronize(nullptr));
  }

  static Layout lay_out(const detail::TaskLinks& links) {
    Layout layout;
    for (const int task : links.order) {
      const std::vector<int>& inputs = links.inputs[task];
      const auto first = static_cast<unsigned>(layout.inputs.size());
      layout.entries.push_back({task, first, first + static_cast<unsigned>(inputs.size())});
      layout.inputs.insert(layout.inputs.end(), inputs.begin(), inputs.end());
    }
    return layout;
  }

  DeviceBuffer<OrderedTasks::Entry> entries_;
  DeviceBuffer<int> inputs_;
  DeviceBuffer<TileTickets> tickets_;
  DeviceBuffer<OrderedTasks::Flag> finished_;
};

}  // namespace synclab
