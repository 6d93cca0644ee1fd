#include "graph/preparer.hpp"

#include <fmt/core.h>

namespace weft::graph {

Event Preparer::call(const dispatch::Call&, const dispatch::PlanKey& key) {
  last_operation_ = key.operation->name;
  programs_.add(dispatch::with_aligned_offsets(key));
  return {};
}

Event Preparer::launch(const Kernel& kernel, const Geometry& geometry,
                       std::span<const Argument> arguments) {
  programs_.add(kernel, geometry, arguments);
  return {};
}

void Preparer::refuse(std::string_view call) const {
  throw InvalidArgument{
      fmt::format("cannot prepare {}{}{}: nothing runs, so it would have no result to give", call,
                  last_operation_.empty() ? "" : " after ", last_operation_),
      "call it outside Queue::prepare"};
}

}  // namespace weft::graph
