// Ordered tasks at a size that the exhaustive search can finish: a diamond, and two blocks.
#include <synclab/task_order.cuh>

constexpr int count = 4;

// Each task counts the paths that lead to it.
__global__ void count_paths(synclab::OrderedTasks tasks, int* paths) {
  for (int task = tasks.take(); task != synclab::no_task; task = tasks.take()) {
    tasks.wait_for_inputs();
    if (threadIdx.x == 0) paths[task] = task == 0 ? 1 : task < 3 ? paths[0] : paths[1] + paths[2];
    tasks.finish();
  }
}

int main() {
  const synclab::TaskOrder order(count, {{0, 1}, {0, 2}, {1, 3}, {2, 3}});
  const auto paths = synclab::DeviceBuffer<int>::poisoned("paths", count);
  count_paths<<<2, 2>>>(order.tasks(), paths.data());
  return paths.to_host() == std::vector{1, 1, 1, 2} ? 0 : 1;
}
