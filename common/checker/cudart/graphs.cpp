#include "checker/cudart/graphs.hpp"

#include <algorithm>

namespace synclab::checker {

void add_edge(std::vector<Edge>& edges, Edge edge) {
  const auto found = std::ranges::find(edges, edge.from, &Edge::from);
  if (found == edges.end()) {
    edges.push_back(edge);
  } else if (!edge.is_programmatic) {
    *found = edge;
  }
}

std::size_t Graphs::add_node(cudaGraph_t graph, Node node) {
  std::vector<Node>& nodes = graphs[graph].nodes;
  node.handle = nodes_.add(std::make_shared<NodePlace>(NodePlace{graph, nodes.size()}));
  nodes.push_back(std::move(node));
  return nodes.size() - 1;
}

Node& Graphs::node(cudaGraphNode_t handle) const {
  const NodePlace& place = nodes_[handle];
  return graphs[place.graph].nodes[place.index];
}

std::vector<Edge> Graphs::edges(cudaGraph_t graph, const cudaGraphNode_t* from,
                                const cudaGraphEdgeData* data, std::size_t count) const {
  require(graphs.share(graph) && (from != nullptr || count == 0));
  std::vector<Edge> found;
  for (std::size_t index = 0; index < count; ++index) {
    const NodePlace& place = nodes_[from[index]];
    require(place.graph == graph);
    const int port = data != nullptr ? data[index].from_port : cudaGraphKernelNodePortDefault;
    if (port == cudaGraphKernelNodePortLaunchCompletion) {
      throw Unsupported{"cudaGraphKernelNodePortLaunchCompletion"};
    }
    const bool is_programmatic = port == cudaGraphKernelNodePortProgrammatic;
    require(!is_programmatic || (data[index].type == cudaGraphDependencyTypeProgrammatic &&
                                 node(from[index]).type == cudaGraphNodeTypeKernel));
    add_edge(found, {place.index, is_programmatic});
  }
  require(found.size() == count);
  return found;
}

cudaGraphConditionalHandle Graphs::create_condition(unsigned value) {
  const cudaGraphConditionalHandle condition = conditions_.size() + 1;
  conditions_[condition] = value;
  return condition;
}

bool Graphs::set_condition(cudaGraphConditionalHandle condition, unsigned value) {
  if (!has_condition(condition)) return false;
  conditions_[condition] = value;
  return true;
}

}  // namespace synclab::checker
