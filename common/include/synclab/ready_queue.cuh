// Runs a graph of tasks in one launch. A block takes only a task whose inputs have finished, so no
// task waits for a whole level, and no block waits for one that has not started.
//
//   __global__ void run_tasks(synclab::ReadyQueue queue) {
//     for (int task = queue.take(); task != synclab::no_task; task = queue.take()) {
//       ...                            // sees all that the task's inputs wrote
//       queue.finish();
//     }
//   }
//
//   const synclab::TaskGraph graph(tasks, edges);
//   run_tasks<<<blocks, threads>>>(graph.queue());
//
// An ordinary launch of any size will do. docs/primitives.md has the details.
#pragma once

#include <cstddef>
#include <cuda/atomic>
#include <numeric>
#include <vector>

#include <synclab/detail/task_edges.hpp>
#include <synclab/detail/threads.cuh>
#include <synclab/harness/buffer.cuh>

namespace synclab {

// Passed to a kernel by value. All threads of a block call a member together, and every block
// calls take() until it gets no_task. Each counter returns to zero with its last use, which leaves
// the queue ready for another launch.
class ReadyQueue {
 public:
  [[nodiscard]] __device__ int take() {
    __shared__ int claimed;
    if (detail::thread_rank() == 0) claimed = claim();
    __syncthreads();
    const int task = claimed;
    __syncthreads();  // the next call, on any queue, writes `claimed` again
    if (task != no_task) {
      // These loads arrive while the task runs.
      own_edges_ = first_edge_[task];
      end_of_edges_ = first_edge_[task + 1];
    }
    return task;
  }

  // Follows every take() that gave a task.
  __device__ void finish() const {
    __syncthreads();
    for (unsigned edge = own_edges_ + detail::thread_rank(); edge < end_of_edges_;
         edge += detail::thread_count()) {
      const Successor successor = successors_[edge];
      if (is_last_input(successor)) push(successor.task);
    }
  }

 private:
  friend class TaskGraph;
  using Atomic = cuda::atomic_ref<unsigned, cuda::thread_scope_device>;

  struct alignas(8) Successor {
    int task;
    unsigned inputs;
  };

  // The tasks with no inputs are the first entries. An entry that is still empty will be filled by
  // a running block, since every earlier entry has been claimed by one.
  [[nodiscard]] __device__ int claim() const {
    const unsigned entry = atomicInc(taken_, tasks_ + detail::block_count() - 1);
    if (entry >= tasks_) return no_task;
    if (entry < source_count_) return sources_[entry];

    const Atomic slot(slots_[entry]);
    unsigned filled = slot.load(cuda::memory_order_acquire);
    while (filled == 0) filled = slot.load(cuda::memory_order_acquire);
    slot.store(0, cuda::memory_order_relaxed);
    return static_cast<int>(filled - 1);
  }

  // Releases this task's results, and acquires those of the other inputs so as to pass them on.
  [[nodiscard]] __device__ bool is_last_input(Successor successor) const {
    if (successor.inputs == 1) return true;
    const Atomic finished(finished_inputs_[successor.task]);
    if (finished.fetch_add(1, cuda::memory_order_acq_rel) + 1 < successor.inputs) return false;
    finished.store(0, cuda::memory_order_relaxed);
    return true;
  }

  __device__ void push(int task) const {
    const unsigned entry = source_count_ + atomicInc(pushed_, tasks_ - source_count_ - 1);
    Atomic(slots_[entry]).store(task + 1, cuda::memory_order_release);
  }

  unsigned tasks_;
  unsigned source_count_;
  const int* sources_;
  const unsigned* first_edge_;
  const Successor* successors_;
  unsigned* taken_;
  unsigned* pushed_;
  unsigned* slots_;  // a ready task's number plus one, or zero
  unsigned* finished_inputs_;
  unsigned own_edges_;  // of the task that this block has taken
  unsigned end_of_edges_;
};

// Owns a queue's device memory. Throws std::invalid_argument for an edge that names no task and
// for a cycle, which would hang the kernel, and CudaError if the memory cannot be had.
class TaskGraph {
 public:
  TaskGraph(int tasks, const std::vector<TaskEdge>& edges)
      : TaskGraph(lay_out(detail::link_tasks(tasks, edges))) {}

  [[nodiscard]] ReadyQueue queue() const {
    ReadyQueue queue{};
    queue.tasks_ = first_edge_.size() - 1;
    queue.source_count_ = sources_.size();
    queue.sources_ = sources_.data();
    queue.first_edge_ = first_edge_.data();
    queue.successors_ = successors_.data();
    queue.taken_ = counters_.data();
    queue.pushed_ = queue.taken_ + cache_line_words;
    queue.slots_ = queue.pushed_ + cache_line_words;
    queue.finished_inputs_ = queue.slots_ + queue.tasks_;
    return queue;
  }

 private:
  static constexpr std::size_t cache_line_words = 32;

  struct Layout {
    std::vector<int> sources;
    std::vector<unsigned> first_edge;
    std::vector<ReadyQueue::Successor> successors;
  };

  explicit TaskGraph(const Layout& layout)
      : sources_("sources", layout.sources),
        first_edge_("first_edge", layout.first_edge),
        successors_("successors", layout.successors),
        counters_(DeviceBuffer<unsigned>::zeroed(
            "queue", 2 * (cache_line_words + layout.first_edge.size()))) {
    // The first launch may be in a stream that does not wait for the default one.
    SYNCLAB_CHECK(cudaStreamSynchronize(nullptr));
  }

  static Layout lay_out(const detail::TaskLinks& links) {
    Layout layout{{}, {0}, {}};
    for (int task = 0; task < static_cast<int>(links.inputs.size()); ++task) {
      if (links.inputs[task].empty()) layout.sources.push_back(task);
      for (const int next : links.successors[task])
        layout.successors.push_back({next, static_cast<unsigned>(links.inputs[next].size())});
      layout.first_edge.push_back(links.successors[task].size());
    }
    std::partial_sum(layout.first_edge.begin(), layout.first_edge.end(), layout.first_edge.begin());
    return layout;
  }

  DeviceBuffer<int> sources_;
  DeviceBuffer<unsigned> first_edge_;
  DeviceBuffer<ReadyQueue::Successor> successors_;
  DeviceBuffer<unsigned> counters_;
};

}  // namespace synclab
