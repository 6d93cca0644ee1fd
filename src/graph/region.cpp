#include "graph/region.hpp"

#include <algorithm>
#include <functional>

#include "dispatch/overlap.hpp"

namespace weft::graph {
namespace {

/// A dimension of several layouts of one shape.
struct Axis {
  std::size_t size, stride;
  std::vector<std::size_t> array_strides;

  bool continues(const Axis& inner) const {
    return stride == inner.stride * inner.size &&
           std::ranges::equal(array_strides, inner.array_strides, {}, {},
                              [&](std::size_t along) { return along * inner.size; });
  }
};

/// As few as can be, the one with the longest stride in `own` first.
std::vector<Axis> axes_of(const Layout& own, const std::vector<Layout>& arrays) {
  std::vector<Axis> all;
  for (std::size_t d = 0; d < own.shape.rank(); ++d) {
    if (own.shape[d] == 1) continue;
    Axis& axis = all.emplace_back(Axis{own.shape[d], own.strides[d], {}});
    for (const Layout& array : arrays) axis.array_strides.push_back(array.strides[d]);
  }
  std::ranges::sort(all, std::greater{}, &Axis::stride);
  std::vector<Axis> merged;
  for (Axis& axis : all) {
    if (!merged.empty() && merged.back().continues(axis)) {
      axis.size *= merged.back().size;
      merged.pop_back();
    }
    merged.push_back(std::move(axis));
  }
  return merged;
}

}  // namespace

bool may_overlap(const Region& a, const Region& b) {
  return a.has_memory() && a.storage == b.storage && dispatch::may_overlap(a.operand, b.operand);
}

bool covers(const Region& whole, const Region& part) {
  if (whole.storage != part.storage) return false;
  const std::size_t size = size_of(whole.type()), part_size = size_of(part.type());
  if (size == part_size) {
    if (reindex(whole.layout(), part.layout(), {})) return true;
  }
  const Layout& layout = whole.layout();
  return layout.end() - layout.offset == layout.count() &&
         layout.offset * size <= part.layout().offset * part_size &&
         part.layout().end() * part_size <= layout.end() * size;
}

Layout broadcast(const Layout& layout, const Shape& shape) {
  Layout spread{shape, shape, layout.offset};
  const std::size_t rank = layout.shape.rank();
  for (std::size_t back = 1; back <= shape.rank(); ++back) {
    const bool is_repeated = back > rank || layout.shape[rank - back] == 1;
    spread.strides[shape.rank() - back] = is_repeated ? 0 : layout.strides[rank - back];
  }
  return spread;
}

bool is_in_place(const Region& input, const Region& output) {
  return input.storage == output.storage && input.type() == output.type() &&
         broadcast(input.layout(), output.shape()) == broadcast(output.layout(), output.shape());
}

// The view's offset and each of its strides is a number of steps along the axes of `own`. The
// arrays can take the same steps, as long as no index ever runs past its axis into the next.
std::optional<std::vector<Layout>> reindex(const Layout& own, const Layout& view,
                                           std::vector<Layout> arrays) {
  for (Layout& array : arrays) array = broadcast(array, own.shape);
  const std::vector<Axis> axes = axes_of(own, arrays);
  if (view.offset < own.offset || (!axes.empty() && axes.back().stride == 0)) return std::nullopt;

  std::vector<std::size_t> furthest(axes.size()), moves(arrays.size());
  const auto take = [&](std::size_t distance, std::size_t times) {
    std::ranges::fill(moves, 0);
    for (std::size_t i = 0; i < axes.size(); ++i) {
      const std::size_t steps = distance / axes[i].stride;
      distance -= steps * axes[i].stride;
      furthest[i] += steps * times;
      if (furthest[i] >= axes[i].size) return false;
      for (std::size_t j = 0; j < moves.size(); ++j) moves[j] += steps * axes[i].array_strides[j];
    }
    return distance == 0;
  };

  if (!take(view.offset - own.offset, 1)) return std::nullopt;
  for (std::size_t j = 0; j < arrays.size(); ++j)
    arrays[j] = {view.shape, view.shape, arrays[j].offset + moves[j]};
  for (std::size_t d = 0; d < view.shape.rank(); ++d) {
    if (!take(view.shape[d] > 1 ? view.strides[d] : 0, view.shape[d] - 1)) return std::nullopt;
    for (std::size_t j = 0; j < arrays.size(); ++j) arrays[j].strides[d] = moves[j];
  }
  return arrays;
}

}  // namespace weft::graph
