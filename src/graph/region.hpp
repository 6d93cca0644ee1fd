// The elements that a command touches, and how two commands' indices for them relate.
#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "dispatch/problem.hpp"

namespace weft::graph {

inline constexpr std::size_t no_storage = std::numeric_limits<std::size_t>::max();

/// A view, by the number of its storage. One that is empty or left out has none.
struct Region {
  std::size_t storage = no_storage;
  dispatch::Operand operand{};

  bool has_memory() const { return storage != no_storage; }
  Scalar type() const { return operand.type; }
  const Layout& layout() const { return operand.layout; }
  const Shape& shape() const { return operand.layout.shape; }
  Region with(const Layout& other) const { return {storage, {operand.type, other}}; }

  friend bool operator==(const Region&, const Region&) = default;
};

/// These err towards yes and towards no.
bool may_overlap(const Region& a, const Region& b);
bool covers(const Region& whole, const Region& part);

/// By NumPy's rule, with a stride of 0 along each dimension of size 1.
Layout broadcast(const Layout& layout, const Shape& shape);

/// Whether an input, once it is broadcast, has the very elements of the output at each index.
bool is_in_place(const Region& input, const Region& output);

/// `own` and `view` lay out the same memory, and `arrays` are broadcast to the shape of `own`.
/// Gives the arrays in the shape of `view`, so that each element still goes with the same one of
/// that memory. Nothing if `view` reaches outside `own`, or no strides can follow it.
std::optional<std::vector<Layout>> reindex(const Layout& own, const Layout& view,
                                           std::vector<Layout> arrays);

}  // namespace weft::graph
