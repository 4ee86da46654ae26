// A random graph of tasks, each with one to three inputs among the tasks shortly before it. A task
// is a chain of dependent arithmetic in one block. The graph runs twice: with lengths that differ
// by a factor of 32, and with equal lengths, where a launch per level wastes nothing.
#include <cmath>

#include <synclab/ready_queue.cuh>
#include <synclab/tagged_values.cuh>
#include <synclab/task_order.cuh>

#include "bench.cuh"

namespace synclab::bench {
namespace {

constexpr int task_count = size_for(10000, 24);
constexpr int reach = size_for(1000, 6);  // how far back an input can be
constexpr int shortest = size_for(128, 1);
constexpr int threads = 32;

struct alignas(16) Task {
  int inputs[3];  // no_task where there are fewer
  int rounds;
};

__host__ __device__ unsigned stir(unsigned value) { return (value ^ value >> 15) * 0x2c1b3c6dU; }

// A thread reads what other threads of the inputs wrote.
__host__ __device__ int place_in(int input, int thread) {
  return input * threads + (thread + 1) % threads;
}

__host__ __device__ unsigned first_value(const Task& task, int index, const unsigned* results,
                                         int thread) {
  unsigned value = index * threads + thread + 1;
  for (const int input : task.inputs) {
    if (input != no_task) value += results[place_in(input, thread)];
  }
  return value;
}

__device__ unsigned work_on(unsigned value, int rounds) {
  for (int round = 0; round < rounds; ++round) value = stir(value);
  return value;
}

__device__ void compute(Task task, int index, unsigned* results) {
  const auto thread = static_cast<int>(threadIdx.x);
  results[index * threads + thread] =
      work_on(first_value(task, index, results, thread), task.rounds);
}

__global__ void by_tags(OrderedTasks order, const Task* tasks, TaggedValue<unsigned>* tagged,
                        unsigned* results) {
  const auto thread = static_cast<int>(threadIdx.x);
  for (int index = order.take(); index != no_task; index = order.take()) {
    const Task task = tasks[index];
    unsigned value = index * threads + thread + 1;
    for (const int input : task.inputs) {
      if (input != no_task) value += tagged[place_in(input, thread)].wait_for(order.tag());
    }
    __syncwarp();  // or lanes that waited apart would compute apart
    value = work_on(value, task.rounds);
    tagged[index * threads + thread].store(value, order.tag());
    results[index * threads + thread] = value;
  }
}

__global__ void by_flags(OrderedTasks order, const Task* tasks, unsigned* results) {
  for (int index = order.take(); index != no_task; index = order.take()) {
    const Task task = tasks[index];
    order.wait_for_inputs();
    compute(task, index, results);
    order.finish();
  }
}

__global__ void by_queue(ReadyQueue queue, const Task* tasks, unsigned* results) {
  for (int index = queue.take(); index != no_task; index = queue.take()) {
    compute(tasks[index], index, results);
    queue.finish();
  }
}

__global__ void one_level(const int* level, const Task* tasks, unsigned* results) {
  const int index = level[blockIdx.x];
  const Task task = tasks[index];
  follow_previous_launch();
  compute(task, index, results);
}

__global__ void one_task(Task task, int index, unsigned* results) { compute(task, index, results); }

struct Workload {
  std::vector<Task> tasks;
  std::vector<TaskEdge> edges;
  std::vector<std::vector<int>> levels;  // the longest task of each first
  int critical_rounds = 0;
};

Workload make_workload(bool is_uneven) {
  Workload load;
  Random random(1);
  std::vector<std::size_t> level(task_count);
  std::vector<int> end(task_count);
  for (int index = 0; index < task_count; ++index) {
    const float factor = std::exp2(random.real(0, 5));
    Task task{{no_task, no_task, no_task},
              is_uneven ? static_cast<int>(shortest * factor) : shortest * 9};
    for (int i = random.integer(1, 3) - 1; i >= 0; --i) {
      const int input = index - random.integer(1, reach);
      if (input < 0 || std::count(task.inputs, task.inputs + 3, input) > 0) continue;
      task.inputs[i] = input;
      load.edges.push_back({input, index});
      level[index] = std::max(level[index], level[input] + 1);
      end[index] = std::max(end[index], end[input]);
    }
    end[index] += task.rounds;
    load.tasks.push_back(task);
    if (level[index] == load.levels.size()) load.levels.emplace_back();
    load.levels[level[index]].push_back(index);
  }
  for (std::vector<int>& members : load.levels) {
    std::stable_sort(members.begin(), members.end(),
                     [&](int a, int b) { return load.tasks[a].rounds > load.tasks[b].rounds; });
  }
  load.critical_rounds = *std::max_element(end.begin(), end.end());
  return load;
}

std::vector<unsigned> reference(const std::vector<Task>& tasks) {
  std::vector<unsigned> results(tasks.size() * threads);
  for (int index = 0; index < static_cast<int>(tasks.size()); ++index) {
    unsigned values[threads];
    for (int i = 0; i < threads; ++i)
      values[i] = first_value(tasks[index], index, results.data(), i);
    for (int round = 0; round < tasks[index].rounds; ++round) {
      for (unsigned& value : values) value = stir(value);
    }
    std::copy(values, values + threads, &results[index * threads]);
  }
  return results;
}

Work node_per_task(std::vector<Task> tasks, unsigned* results) {
  cudaGraph_t graph = nullptr;
  SYNCLAB_CHECK(cudaGraphCreate(&graph, 0));
  std::vector<cudaGraphNode_t> nodes(task_count);
  for (int index = 0; index < task_count; ++index) {
    std::vector<cudaGraphNode_t> inputs;
    for (const int input : tasks[index].inputs) {
      if (input != no_task) inputs.push_back(nodes[input]);
    }
    void* arguments[] = {&tasks[index], &index, static_cast<void*>(&results)};
    const cudaKernelNodeParams node{
        reinterpret_cast<void*>(one_task), dim3(1), dim3(threads), 0, arguments, nullptr};
    SYNCLAB_CHECK(
        cudaGraphAddKernelNode(&nodes[index], graph, inputs.data(), inputs.size(), &node));
  }
  return replay(graph);
}

// The longest chain's arithmetic as one task, with nothing between its links.
void measure_critical_path(const std::string& name, int rounds) {
  const Task chain{{no_task, no_task, no_task}, rounds};
  const std::vector<unsigned> expected = reference({chain});
  const auto results = DeviceBuffer<unsigned>::poisoned("results", threads);
  const Case problem{name, 0, 1, [&] { fill(results, poison_byte); },
                     [&] { return results.to_host() == expected; }};
  measure(problem, "bound: the critical path", Role::other,
          as_graph([&] { one_task<<<1, threads, 0, stream()>>>(chain, 0, results.data()); }));
}

void measure_workload(const std::string& name, const Workload& load) {
  const std::vector<unsigned> expected = reference(load.tasks);
  const DeviceBuffer<Task> tasks("tasks", load.tasks);
  const auto results = DeviceBuffer<unsigned>::poisoned("results", expected.size());
  const Case problem{name, 0, 1, [&] { fill(results, poison_byte); },
                     [&] { return results.to_host() == expected; }};

  const int blocks = size_for(4, 2) * sms();
  const TaskOrder by_ticket(task_count, load.edges);
  const auto tagged = DeviceBuffer<TaggedValue<unsigned>>::zeroed("tagged", expected.size());
  measure(problem, "TaskOrder and TaggedValue", Role::ours, as_graph([&] {
            by_tags<<<blocks, threads, 0, stream()>>>(by_ticket.tasks(), tasks.data(),
                                                      tagged.data(), results.data());
          }));
  measure(problem, "TaskOrder", Role::other, as_graph([&] {
            by_flags<<<blocks, threads, 0, stream()>>>(by_ticket.tasks(), tasks.data(),
                                                       results.data());
          }));
  const TaskGraph graph(task_count, load.edges);
  measure(problem, "ReadyQueue", Role::other, as_graph([&] {
            by_queue<<<blocks, threads, 0, stream()>>>(graph.queue(), tasks.data(), results.data());
          }));

  std::vector<int> by_level;
  for (const auto& level : load.levels) by_level.insert(by_level.end(), level.begin(), level.end());
  const DeviceBuffer<int> order("order", by_level);
  measure_launches(problem, "a launch per level", Role::baseline, [&](Launcher launch) {
    const int* next = order.data();
    for (const auto& level : load.levels) {
      launch(one_level, level.size(), threads, next, tasks.data(), results.data());
      next += level.size();
    }
  });

  measure(problem, "a graph with a node per task", Role::other,
          node_per_task(load.tasks, results.data()));
  measure_critical_path(name, load.critical_rounds);
}

void benchmark() {
  measure_workload("task-graph", make_workload(true));
  measure_workload("task-graph-even", make_workload(false));
}

}  // namespace
}  // namespace synclab::bench

int main() { return synclab::bench::run_benchmark(synclab::bench::benchmark); }
