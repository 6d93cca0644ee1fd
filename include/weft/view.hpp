#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include <weft/buffer.hpp>
#include <weft/geometry.hpp>

namespace weft {

/// A number for each dimension of a view, the slowest-varying first, as in NumPy.
class WEFT_API Shape {
 public:
  static constexpr std::size_t max_rank = 8;

  template <std::integral... Sizes>
  constexpr Shape(Sizes... sizes) : sizes_{detail::to_size(sizes)...}, rank_{sizeof...(Sizes)} {}
  /// Throws InvalidArgument if there are more than `max_rank`.
  explicit Shape(std::span<const std::size_t> sizes);

  std::size_t rank() const { return rank_; }
  std::size_t operator[](std::size_t axis) const { return sizes_[axis]; }
  std::size_t& operator[](std::size_t axis) { return sizes_[axis]; }
  /// With one dimension more or fewer. `with` throws InvalidArgument beyond `max_rank`.
  Shape with(std::size_t axis, std::size_t size) const;
  Shape without(std::size_t axis) const;
  const std::size_t* begin() const { return sizes_.data(); }
  const std::size_t* end() const { return sizes_.data() + rank_; }

  friend bool operator==(const Shape&, const Shape&) = default;

 private:
  std::array<std::size_t, max_rank> sizes_{};
  std::size_t rank_ = 0;
};

/// As "3x4".
WEFT_API std::string to_string(const Shape& shape);

/// Where an array's elements lie: element (i, j) is number `offset + i * strides[0] + j *
/// strides[1]` of its buffer.
struct WEFT_API Layout {
  Shape shape{};
  Shape strides{};
  std::size_t offset = 0;

  /// Row-major, with no gaps.
  static Layout packed(const Shape& shape);

  /// The number of elements, and the least size of a buffer that holds them. These throw
  /// InvalidArgument if that overflows.
  std::size_t count() const;
  std::size_t end() const;

  /// Whether it is row-major with no gaps, from whatever offset.
  bool is_packed() const;
  /// The same elements, in the same row-major order, under another shape with as many; nothing if
  /// no strides can do that.
  std::optional<Layout> reshaped(const Shape& to) const;

  friend bool operator==(const Layout&, const Layout&) = default;
};

/// An array in a buffer of numbers: what the suite's operations take. It shares the buffer and
/// copies nothing. Throws InvalidArgument if it would reach outside the buffer.
class WEFT_API View {
 public:
  /// The whole buffer, in one dimension.
  View(const RawBuffer& buffer) : View{buffer, Shape{buffer.size()}} {}
  /// Row-major, from the start of the buffer.
  View(const RawBuffer& buffer, const Shape& shape);
  /// A column-major matrix with leading dimension `ld` is `View{buffer, {rows, columns}, {1, ld}}`.
  View(RawBuffer buffer, const Shape& shape, const Shape& strides, std::size_t offset = 0);

  const RawBuffer& buffer() const { return buffer_; }
  const Layout& layout() const { return layout_; }
  const Shape& shape() const { return layout_.shape; }
  Scalar type() const { return buffer_.type().scalar; }

  /// With the last two dimensions exchanged.
  View transposed() const;
  /// `count` indices from `first` on, along one axis.
  View slice(std::size_t axis, std::size_t first, std::size_t count) const;
  /// Every `step`th index along one axis.
  View every(std::size_t axis, std::size_t step) const;
  /// One index along an axis, which goes: `matrix.at(0, i)` is row i.
  View at(std::size_t axis, std::size_t index) const;
  /// With a new dimension of size 1, which becomes number `axis`.
  View with_axis(std::size_t axis) const;
  /// Dimension i of the result is dimension `order[i]` of this.
  View permuted(const Shape& order) const;
  /// Repeated to a larger shape by NumPy's rule: dimensions are matched from the last, and those
  /// of size 1 stretch.
  View broadcast(const Shape& to) const;
  /// Under another shape with as many elements. Throws InvalidArgument if that needs a copy, which
  /// `reshape` in <weft/ops/copy.hpp> would make.
  View reshaped(const Shape& to) const;

 private:
  RawBuffer buffer_;
  Layout layout_;
};

/// Whether two views might share a byte. The answer is exact, except that it errs towards yes where
/// long dimensions with unrelated strides interleave.
WEFT_API bool may_overlap(const View& a, const View& b);

}  // namespace weft
