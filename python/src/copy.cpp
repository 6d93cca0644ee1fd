// Copies between arrays whose axes may run in either direction.
#include <algorithm>

#include "array.hpp"
#include "threads.hpp"

namespace weftcl {
namespace {

weft::View with_axis_first(const weft::View& view, std::size_t axis) {
  weft::Shape order{axis};
  for (std::size_t other = 0; other < view.shape().rank(); ++other) {
    if (other != axis) order = order.with(order.rank(), other);
  }
  return view.permuted(order);
}

/// A View has no negative strides, so this gathers along each axis in turn.
void copy_reversing(weft::Queue& queue, weft::View from, const weft::View& to,
                    const std::vector<std::size_t>& axes) {
  for (const std::size_t axis : axes) {
    const std::size_t size = to.shape()[axis];
    const auto indices = queue.allocate<std::int64_t>(size);
    weft::evaluate(queue, (size - 1) - weft::iota(0), indices);
    const weft::View next =
        axis == axes.back()
            ? to
            : weft::View{queue.allocate(to.buffer().type(), to.layout().count()), to.shape()};
    weft::gather(queue, with_axis_first(from, axis), indices, with_axis_first(next, axis),
                 {.check_indices = false});
    from = next;
  }
}

Array broadcast(const Array& array, const weft::Shape& shape) {
  Array wide = array;
  wide.shape = shape;
  wide.strides = {};
  for (std::size_t back = 1; back <= array.shape.rank(); ++back) {
    const std::size_t own = array.shape.rank() - back;
    if (array.shape[own] == 1) continue;
    if (back > shape.rank() || array.shape[own] != shape[shape.rank() - back]) {
      throw weft::InvalidArgument{"cannot broadcast an array of shape " + describe(array.shape) +
                                  " to " + describe(shape)};
    }
    wide.strides[shape.rank() - back] = array.strides[own];
  }
  return wide;
}

Array copy_of(const Array& array) {
  Array made = Array::empty(array.device_object, array.shape, array.dtype);
  copy(array, made);
  return made;
}

}  // namespace

bool is_same_view(const Array& a, const Array& b) {
  return a.buffer.state() == b.buffer.state() && a.dtype == b.dtype && a.offset == b.offset &&
         a.shape == b.shape && a.strides == b.strides;
}

bool may_overlap(const Array& a, const Array& b) {
  return weft::may_overlap(a.as_real().ascending(), b.as_real().ascending());
}

void copy(const Array& from, const Array& to) {
  from.require_on(*to.device);
  if (is_same_view(from, to)) return;
  if (may_overlap(from, to)) return copy(copy_of(from), to);
  const Array source = broadcast(from, to.shape).as_real(), target = to.as_real();
  if (to.size() == 0) return;
  std::vector<std::size_t> reversed;
  for (std::size_t axis = 0; axis < to.shape.rank(); ++axis) {
    if (source.strides[axis] != 0 && source.is_reversed(axis) != target.is_reversed(axis))
      reversed.push_back(axis);
  }
  unlocked([&] {
    if (reversed.empty())
      weft::copy(to.queue(), source.ascending(), target.ascending());
    else
      copy_reversing(to.queue(), source.ascending(), target.ascending(), reversed);
  });
}

Array contiguous(const Array& array) {
  return array.is_contiguous() ? array : copy_of(array);
}

}  // namespace weftcl
