// What is done with a whole graph: it is copied, put in order and launched.
#include <algorithm>
#include <utility>

#include "checker/cudart/graphs.hpp"
#include "checker/explore/virtual_device.hpp"

namespace synclab::checker {

std::shared_ptr<Graph> Graph::snapshot() const {
  auto copy = std::make_shared<Graph>(*this);
  for (Node& node : copy->nodes) {
    if (auto* subgraphs = std::get_if<Subgraphs>(&node.work)) {
      for (std::shared_ptr<Graph>& body : subgraphs->bodies) {
        static_cast<void>(body->in_order());  // a cycle must not wait until the body first runs
        body = body->snapshot();
      }
    }
  }
  return copy;
}

bool Graph::has_conditional() const {
  return std::ranges::any_of(
      nodes, [](const Node& node) { return node.type == cudaGraphNodeTypeConditional; });
}

std::vector<std::size_t> Graph::in_order() const {
  std::vector<std::size_t> order;
  std::vector<std::size_t> unmet(nodes.size());
  std::vector<std::vector<std::size_t>> dependents(nodes.size());
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    unmet[index] = nodes[index].edges.size();
    if (unmet[index] == 0) order.push_back(index);
    for (const Edge& edge : nodes[index].edges) dependents[edge.from].push_back(index);
  }
  for (std::size_t done = 0; done < order.size(); ++done) {
    for (const std::size_t dependent : dependents[order[done]]) {
      if (--unmet[dependent] == 0) order.push_back(dependent);
    }
  }
  require(order.size() == nodes.size());
  return order;
}

cudaGraph_t Graphs::clone(cudaGraph_t original) {
  require(!graphs[original].has_conditional(), cudaErrorNotSupported);
  const std::shared_ptr<Graph> source = graphs[original].snapshot();
  cudaGraph_t copy = create();
  for (Node& node : source->nodes) add_node(copy, std::move(node));
  return copy;
}

TaskId Graphs::launch(ExecutableGraph& executable, std::vector<TaskId> after, HostSite site,
                      int device) {
  after.push_back(executable.last_launch);
  Operation begin{.name = "cudaGraphLaunch"};
  begin.perform = [this, graph = executable.graph] { reset_conditions(*graph); };
  const TaskId start =
      device_.submit({std::move(begin), std::move(after), site, {}, false, device});

  std::vector<TaskId> tasks = submit_nodes(*executable.graph, start, TaskId{}, device);
  tasks.push_back(start);
  executable.last_launch = device_.submit(
      {Operation{.name = "cudaGraphLaunch"}, std::move(tasks), site, {}, true, device});
  return executable.last_launch;
}

void Graphs::reset_conditions(const Graph& graph) {
  for (const auto& [condition, value] : graph.defaults) conditions_[condition] = value;
  for (const Node& node : graph.nodes) {
    if (const auto* subgraphs = std::get_if<Subgraphs>(&node.work)) {
      for (const std::shared_ptr<Graph>& body : subgraphs->bodies) reset_conditions(*body);
    }
  }
}

std::vector<TaskId> Graphs::submit_nodes(const Graph& graph, TaskId after, TaskId parent,
                                         int device) {
  std::vector<TaskId> tasks(graph.nodes.size());
  for (const std::size_t index : graph.in_order()) {
    const Node& node = graph.nodes[index];
    Submission submission{Operation{}, {after}, node.site, parent, true, device};
    if (const auto* subgraphs = std::get_if<Subgraphs>(&node.work)) {
      submission.work = run_subgraphs(*subgraphs);
    } else if (const auto* operation = std::get_if<Operation>(&node.work)) {
      submission.work = *operation;
    } else {
      submission.work = std::get<KernelLaunch>(node.work);
    }

    auto* kernel = std::get_if<KernelLaunch>(&submission.work);
    for (const Edge& edge : node.edges) {
      const bool overlaps = edge.is_programmatic && kernel != nullptr;
      (overlaps ? kernel->overlaps : submission.after).push_back(tasks[edge.from]);
    }
    tasks[index] = device_.submit(std::move(submission));
  }
  return tasks;
}

Sequence Graphs::run_subgraphs(const Subgraphs& subgraphs) {
  return {[this, subgraphs, has_run = false](TaskId self) mutable {
    if (std::exchange(has_run, true) && !subgraphs.repeats) return false;
    const bool holds = subgraphs.condition == 0 || conditions_[subgraphs.condition] != 0;
    const std::size_t chosen = holds ? 0 : 1;  // the second body, if any, is the ELSE
    if (chosen >= subgraphs.bodies.size()) return false;
    submit_nodes(*subgraphs.bodies[chosen], TaskId{}, self, 0);
    return true;
  }};
}

}  // namespace synclab::checker
