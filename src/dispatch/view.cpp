#include <weft/view.hpp>

#include <algorithm>

#include <fmt/core.h>

#include "base/checked.hpp"
#include "base/text.hpp"
#include "runtime/buffer.hpp"

namespace weft {

Shape::Shape(std::span<const std::size_t> sizes) : rank_{sizes.size()} {
  if (rank_ > max_rank) {
    throw InvalidArgument{
        fmt::format("a shape has at most {} dimensions, not {}", max_rank, rank_)};
  }
  std::ranges::copy(sizes, sizes_.begin());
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

View View::slice(std::size_t dimension, std::size_t first, std::size_t count) const {
  if (dimension >= shape().rank()) {
    throw InvalidArgument{
        fmt::format("a view of {} has no dimension {}", to_string(shape()), dimension)};
  }
  runtime::check_slice(first, count, shape()[dimension]);
  View view = *this;
  view.layout_.shape[dimension] = count;
  view.layout_.offset += first * layout_.strides[dimension];
  return view;
}

}  // namespace weft
