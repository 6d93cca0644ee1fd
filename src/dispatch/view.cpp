#include <weft/view.hpp>

#include <algorithm>

#include <fmt/core.h>

#include "base/checked.hpp"
#include "base/text.hpp"
#include "runtime/buffer.hpp"

namespace weft {
namespace {

void check_axis(const Shape& shape, std::size_t axis) {
  if (axis < shape.rank()) return;
  throw InvalidArgument{fmt::format("a view of {} has no axis {}", to_string(shape), axis)};
}

}  // namespace

Shape::Shape(std::span<const std::size_t> sizes) : rank_{sizes.size()} {
  if (rank_ > max_rank) {
    // By value: a reference would make the constant an exported symbol.
    throw InvalidArgument{
        fmt::format("a shape has at most {} dimensions, not {}", +max_rank, rank_)};
  }
  std::ranges::copy(sizes, sizes_.begin());
}

Shape Shape::with(std::size_t axis, std::size_t size) const {
  if (axis != rank_) check_axis(*this, axis);
  std::array<std::size_t, max_rank + 1> sizes{};
  std::copy_n(begin(), axis, sizes.begin());
  sizes[axis] = size;
  std::copy(begin() + axis, end(), sizes.begin() + axis + 1);
  return Shape{std::span{sizes}.first(rank_ + 1)};
}

Shape Shape::without(std::size_t axis) const {
  check_axis(*this, axis);
  std::array<std::size_t, max_rank> sizes = sizes_;
  std::copy(begin() + axis + 1, end(), sizes.begin() + axis);
  return Shape{std::span{sizes}.first(rank_ - 1)};
}

std::string to_string(const Shape& shape) {
  if (shape.rank() == 0) return "()";
  return base::join(shape, "x", [](std::size_t size) { return std::to_string(size); });
}

Layout Layout::packed(const Shape& shape) {
  Layout layout{shape, shape};
  std::size_t stride = 1;
  for (std::size_t i = shape.rank(); i-- > 0;) {
    layout.strides[i] = stride;
    stride = base::checked_multiply(stride, shape[i], "a view's size");
  }
  return layout;
}

std::size_t Layout::count() const {
  if (std::ranges::count(shape, 0) > 0) return 0;
  std::size_t product = 1;
  for (const std::size_t size : shape)
    product = base::checked_multiply(product, size, "a view's size");
  return product;
}

std::size_t Layout::end() const {
  if (count() == 0) return 0;
  constexpr std::string_view what = "a view's last index";
  std::size_t last = offset;
  for (std::size_t i = 0; i < shape.rank(); ++i) {
    last = base::checked_add(last, base::checked_multiply(shape[i] - 1, strides[i], what), what);
  }
  return base::checked_add(last, 1, what);
}

bool Layout::is_packed() const {
  if (count() == 0) return true;
  std::size_t stride = 1;
  for (std::size_t i = shape.rank(); i-- > 0; stride *= shape[i]) {
    if (shape[i] > 1 && strides[i] != stride) return false;
  }
  return true;
}

// From the last dimension on, old ones that continue each other make a run, and each new one takes
// a factor of the run.
std::optional<Layout> Layout::reshaped(const Shape& to) const {
  Layout result = packed(to);
  result.offset = offset;
  if (result.count() != count()) return std::nullopt;
  if (is_packed()) return result;
  std::size_t old = shape.rank();
  std::size_t run = 1;
  std::size_t stride = 1;
  for (std::size_t i = to.rank(); i-- > 0;) {
    while (run % to[i] != 0) {
      if (shape[--old] == 1) continue;
      if (run == 1) stride = strides[old];
      if (strides[old] != stride * run) return std::nullopt;
      run *= shape[old];
    }
    result.strides[i] = stride;
    stride *= to[i];
    run /= to[i];
  }
  return result;
}

View::View(const RawBuffer& buffer, const Shape& shape)
    : View{buffer, shape, Layout::packed(shape).strides} {}

View::View(RawBuffer buffer, const Shape& shape, const Shape& strides, std::size_t offset)
    : buffer_{std::move(buffer)}, layout_{shape, strides, offset} {
  if (type() == Scalar::opaque || buffer_.type().lanes != 1) {
    throw InvalidArgument{"a view needs a buffer of numbers, not of " + to_string(buffer_.type()),
                          "take its bytes as numbers, as with Buffer<float>{buffer}"};
  }
  if (strides.rank() != shape.rank()) {
    throw InvalidArgument{fmt::format("a view of {} needs {} strides, not {}", to_string(shape),
                                      shape.rank(), strides.rank())};
  }
  if (layout_.end() > buffer_.size()) {
    throw InvalidArgument{
        fmt::format(
            "a view of {} with strides {} and offset {} needs {} elements, and its buffer has {}",
            to_string(shape), to_string(strides), offset, layout_.end(), buffer_.size()),
        "strides and the offset count elements, not bytes"};
  }
}

View View::transposed() const {
  const std::size_t rank = shape().rank();
  if (rank < 2) {
    throw InvalidArgument{"cannot transpose a view of " + to_string(shape()),
                          "give it two dimensions, as View{buffer, {rows, columns}}"};
  }
  View view = *this;
  std::swap(view.layout_.shape[rank - 2], view.layout_.shape[rank - 1]);
  std::swap(view.layout_.strides[rank - 2], view.layout_.strides[rank - 1]);
  return view;
}

View View::slice(std::size_t axis, std::size_t first, std::size_t count) const {
  check_axis(shape(), axis);
  runtime::check_slice(first, count, shape()[axis]);
  View view = *this;
  view.layout_.shape[axis] = count;
  view.layout_.offset += first * layout_.strides[axis];
  return view;
}

View View::every(std::size_t axis, std::size_t step) const {
  check_axis(shape(), axis);
  if (step == 0) throw InvalidArgument{"a view cannot take steps of 0", "broadcast() repeats"};
  View view = *this;
  view.layout_.shape[axis] = base::ceil_div(shape()[axis], step);
  if (view.shape()[axis] > 1) view.layout_.strides[axis] *= step;
  return view;
}

View View::at(std::size_t axis, std::size_t index) const {
  View view = slice(axis, index, 1);
  view.layout_.shape = shape().without(axis);
  view.layout_.strides = layout_.strides.without(axis);
  return view;
}

View View::with_axis(std::size_t axis) const {
  if (axis > shape().rank()) {
    throw InvalidArgument{
        fmt::format("cannot add axis {} to a view of {}", axis, to_string(shape())),
        fmt::format("choose one from 0 to {}", shape().rank())};
  }
  View view = *this;
  view.layout_.shape = shape().with(axis, 1);
  view.layout_.strides = layout_.strides.with(axis, 0);
  return view;
}

View View::permuted(const Shape& order) const {
  constexpr std::array<std::size_t, Shape::max_rank> all{0, 1, 2, 3, 4, 5, 6, 7};
  if (!std::ranges::is_permutation(order, std::span{all}.first(shape().rank()))) {
    throw InvalidArgument{
        fmt::format("cannot put the dimensions of a view of {} in the order ({})",
                    to_string(shape()),
                    base::join(order, ", ", [](std::size_t i) { return std::to_string(i); })),
        "name each dimension once, counting from 0"};
  }
  View view = *this;
  for (std::size_t i = 0; i < order.rank(); ++i) {
    view.layout_.shape[i] = shape()[order[i]];
    view.layout_.strides[i] = layout_.strides[order[i]];
  }
  return view;
}

View View::broadcast(const Shape& to) const {
  const auto refuse = [&] {
    throw InvalidArgument{
        fmt::format("cannot broadcast a view of {} to {}", to_string(shape()), to_string(to)),
        "from the last dimension on, each size must be the same or 1"};
  };
  if (to.rank() < shape().rank()) refuse();
  const std::size_t added = to.rank() - shape().rank();
  Shape strides = to;
  for (std::size_t i = 0; i < to.rank(); ++i) {
    const std::size_t size = i < added ? 1 : shape()[i - added];
    if (size != to[i] && size != 1) refuse();
    strides[i] = size == 1 ? 0 : layout_.strides[i - added];
  }
  return {buffer_, to, strides, layout_.offset};
}

View View::reshaped(const Shape& to) const {
  if (const auto layout = layout_.reshaped(to))
    return {buffer_, to, layout->strides, layout->offset};
  if (const std::size_t count = Layout::packed(to).count(); count != layout_.count()) {
    throw InvalidArgument{fmt::format("cannot reshape {} to {}: they have {} and {} elements",
                                      to_string(shape()), to_string(to), layout_.count(), count)};
  }
  throw InvalidArgument{fmt::format("cannot reshape {} with strides {} to {} without a copy",
                                    to_string(shape()), to_string(layout_.strides), to_string(to)),
                        "reshape(queue, view, shape) copies when it must"};
}

}  // namespace weft
