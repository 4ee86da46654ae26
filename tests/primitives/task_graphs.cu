// Graphs of several shapes, through the ready queue and in a fixed order, on one block and on more
// blocks than can be resident. Nothing is reset between launches.
#include <numeric>

#include <synclab/ready_queue.cuh>
#include <synclab/tagged_values.cuh>
#include <synclab/task_order.cuh>

#include "stress.cuh"

namespace synclab::stress {
namespace {

constexpr int replays = size_for(50, 1);

// A task counts its runs, in a word for each thread, and its inputs must be one run ahead of it.
struct Counts {
  const TaskEdge* edges;
  const int* first_input;
  unsigned* runs;
  unsigned* errors;

  template <class Read>
  __device__ unsigned run(int task, Read read_input) const {
    unsigned& own = runs[task * blockDim.x + threadIdx.x];
    for (int edge = first_input[task]; edge < first_input[task + 1]; ++edge) {
      if (read_input((edges[edge].from + 1) * blockDim.x - 1 - threadIdx.x) != own + 1)
        atomicAdd(errors, 1);
    }
    dawdle(task + own);
    return ++own;
  }

  __device__ void run(int task) const {
    run(task, [&](unsigned place) { return runs[place]; });
  }
};

__global__ void by_queue(ReadyQueue queue, Counts counts) {
  for (int task = queue.take(); task != no_task; task = queue.take()) {
    counts.run(task);
    queue.finish();
  }
}

__global__ void by_flags(OrderedTasks tasks, Counts counts) {
  for (int task = tasks.take(); task != no_task; task = tasks.take()) {
    tasks.wait_for_inputs();
    counts.run(task);
    tasks.finish();
  }
}

__global__ void by_tags(OrderedTasks tasks, Counts counts, TaggedValue<unsigned>* values) {
  for (int task = tasks.take(); task != no_task; task = tasks.take()) {
    const auto read = [&](unsigned place) { return values[place].wait_for(tasks.tag()); };
    values[task * blockDim.x + threadIdx.x].store(counts.run(task, read), tasks.tag());
  }
}

void test_graph(int tasks, std::vector<TaskEdge> edges, int blocks, int threads) {
  const TaskGraph graph(tasks, edges);
  const TaskOrder order(tasks, edges);
  std::stable_sort(edges.begin(), edges.end(), [](TaskEdge a, TaskEdge b) { return a.to < b.to; });
  std::vector<int> starts(tasks + 1);
  for (const TaskEdge edge : edges) ++starts[edge.to + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  const DeviceBuffer<TaskEdge> inputs("edges", edges);
  const DeviceBuffer<int> first_input("first_input", starts);
  const auto runs = DeviceBuffer<unsigned>::zeroed("runs", tasks * threads);
  const auto values = DeviceBuffer<TaggedValue<unsigned>>::zeroed("values", runs.size());
  const Errors errors;
  const Counts counts{inputs.data(), first_input.data(), runs.data(), errors.data()};
  run_and_replay(
      replays,
      [&] {
        by_queue<<<blocks, threads, 0, stream()>>>(graph.queue(), counts);
        by_flags<<<blocks, threads, 0, stream()>>>(order.tasks(), counts);
        by_tags<<<blocks, threads, 0, stream()>>>(order.tasks(), counts, values.data());
      },
      [&] { errors.require_none("a task began before its input had finished"); });
  require(runs.to_host() == std::vector<unsigned>(runs.size(), 3 * (1 + replays)),
          "each task ran once a launch");
}

// Inputs have higher numbers than their tasks, and some edges come twice.
std::vector<TaskEdge> random_edges(int tasks, int reach) {
  Random random(1);
  std::vector<TaskEdge> edges;
  for (int task = 0; task < tasks - 1; ++task) {
    for (int inputs = random.integer(0, 3); inputs > 0; --inputs) {
      edges.push_back({std::min(task + random.integer(1, reach), tasks - 1), task});
    }
  }
  return edges;
}

// One task, then `width` side by side, then one.
std::vector<TaskEdge> diamond(int width) {
  std::vector<TaskEdge> edges;
  for (int task = 1; task <= width; ++task)
    edges.insert(edges.end(), {{0, task}, {task, width + 1}});
  return edges;
}

__global__ void empty_both(ReadyQueue first, ReadyQueue second, unsigned* runs) {
  for (; first.take() != no_task; first.finish()) atomicAdd(runs, 1);
  for (; second.take() != no_task; second.finish()) atomicAdd(runs, 1);
}

void test_two_in_one_kernel() {
  const TaskGraph first(1, {});
  const TaskGraph second(2, {{0, 1}});
  const auto runs = DeviceBuffer<unsigned>::zeroed("runs", 1);
  empty_both<<<2, 33>>>(first.queue(), second.queue(), runs.data());
  require(runs.to_host()[0] == 3 * 33, "every thread sees every task of both queues");
}

template <class Graph>
void require_refusal_by(int tasks, const std::vector<TaskEdge>& edges, const std::string& words) {
  std::string message;
  try {
    const Graph graph(tasks, edges);
  } catch (const std::invalid_argument& error) {
    message = error.what();
  }
  require(message.find(words) != std::string::npos, "a refusal that says: " + words);
}

void require_refusal(int tasks, const std::vector<TaskEdge>& edges, const std::string& words) {
  require_refusal_by<TaskGraph>(tasks, edges, words);
  require_refusal_by<TaskOrder>(tasks, edges, words);
}

void test() {
  constexpr int tasks = size_for(20000, 12);
  constexpr int width = size_for(3000, 5);
  test_graph(tasks, random_edges(tasks, size_for(500, 4)), size_for(20000, 4), size_for(96, 3));
  test_graph(width + 2, diamond(width), size_for(bench::sms(), 3), 2);
  test_graph(12, random_edges(12, 4), 1, 33);
  test_graph(2, {}, 3, 1);
  test_two_in_one_kernel();

  require_refusal(0, {}, "at least one task");
  require_refusal(2, {{0, 2}}, "from 0 to 2");
  require_refusal(2, {{-1, 0}}, "from -1 to 0");
  require_refusal(3, {{0, 1}, {1, 2}, {2, 1}}, "task 1 can never start");
  require_refusal(1, {{0, 0}}, "task 0 can never start");
}

}  // namespace
}  // namespace synclab::stress

int main() { return synclab::bench::run_benchmark(synclab::stress::test); }
