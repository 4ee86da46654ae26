// A graph of tasks on the host, as ready_queue.cuh and task_order.cuh take it.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

namespace synclab {

inline constexpr int no_task = -1;

// Task `to` may start when task `from` has finished.
struct TaskEdge {
  int from;
  int to;
};

namespace detail {

struct TaskLinks {
  std::vector<std::vector<int>> inputs;  // of each task
  std::vector<std::vector<int>> successors;
  std::vector<int> order;  // level by level, so each task comes after its inputs
};

inline void sort_topologically(TaskLinks& links) {
  const auto tasks = static_cast<int>(links.inputs.size());
  std::vector<std::size_t> waiting_for(tasks);
  for (int task = 0; task < tasks; ++task) {
    waiting_for[task] = links.inputs[task].size();
    if (waiting_for[task] == 0) links.order.push_back(task);
  }
  for (std::size_t i = 0; i < links.order.size(); ++i) {
    for (const int successor : links.successors[links.order[i]]) {
      if (--waiting_for[successor] == 0) links.order.push_back(successor);
    }
  }
  for (int task = 0; task < tasks; ++task) {
    if (waiting_for[task] == 0) continue;
    throw std::invalid_argument("task " + std::to_string(task) +
                                " can never start: it is on or after a cycle");
  }
}

// Throws std::invalid_argument for an edge that names no task, and for a cycle, which would hang a
// kernel.
inline TaskLinks link_tasks(int tasks, const std::vector<TaskEdge>& edges) {
  if (tasks < 1) throw std::invalid_argument("a task graph needs at least one task");
  TaskLinks links;
  links.inputs.resize(tasks);
  links.successors.resize(tasks);
  for (const auto [from, to] : edges) {
    if (from < 0 || from >= tasks || to < 0 || to >= tasks) {
      throw std::invalid_argument("the edge from " + std::to_string(from) + " to " +
                                  std::to_string(to) + " leaves tasks 0 to " +
                                  std::to_string(tasks - 1));
    }
    links.inputs[to].push_back(from);
    links.successors[from].push_back(to);
  }
  sort_topologically(links);
  return links;
}

}  // namespace detail
}  // namespace synclab
