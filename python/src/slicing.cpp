// NumPy's basic indexing, which only makes views.
#include "array.hpp"

namespace weftcl {
namespace {

class Slicer {
 public:
  explicit Slicer(const Array& array) : from_{array}, view_{array} {
    view_.shape = {};
    view_.strides = {};
  }

  void add_axis() { append(1, 0); }

  void keep(std::size_t count) {
    for (; count > 0; --count, ++axis_) append(from_.shape[axis_], from_.strides[axis_]);
  }

  void slice(nb::handle range) {
    const auto [start, stop, step, count] =
        nb::borrow<nb::slice>(range).compute(from_.shape[axis_]);
    const std::int64_t stride = from_.strides[axis_++];
    if (count > 0) view_.offset += start * stride;
    append(count, count > 1 ? step * stride : stride);
  }

  void take(nb::handle integer) {
    const auto size = static_cast<std::int64_t>(from_.shape[axis_]);
    std::int64_t index = 0;
    if (!nb::try_cast(integer, index) || index < -size || index >= size) {
      throw nb::index_error(nb::str{"index {} is out of bounds for axis {} with size {}"}
                                .format(integer, axis_, size)
                                .c_str());
    }
    view_.offset += (index < 0 ? index + size : index) * from_.strides[axis_++];
  }

  Array finish() && {
    keep(from_.shape.rank() - axis_);
    return std::move(view_);
  }

 private:
  void append(std::size_t size, std::int64_t stride) {
    view_.shape = view_.shape.with(view_.shape.rank(), size);
    view_.strides[view_.shape.rank() - 1] = stride;
  }

  const Array& from_;
  Array view_;
  std::size_t axis_ = 0;
};

bool is_integer(nb::handle item) {
  return PyLong_CheckExact(item.ptr());
}

}  // namespace

std::optional<Array> view_at(const Array& array, nb::handle key) {
  const nb::tuple items =
      nb::isinstance<nb::tuple>(key) ? nb::borrow<nb::tuple>(key) : nb::make_tuple(key);
  std::size_t axes = 0, ellipses = 0;
  for (const nb::handle item : items) {
    if (is_integer(item) || nb::isinstance<nb::slice>(item))
      ++axes;
    else if (item.is(nb::ellipsis{}))
      ++ellipses;
    else if (!item.is_none())
      return std::nullopt;
  }
  if (ellipses > 1) throw nb::index_error("an index can have only one ellipsis");
  if (axes > array.shape.rank()) {
    throw nb::index_error(nb::str{"too many indices: {}, for an array of shape {}"}
                              .format(axes, describe(array.shape))
                              .c_str());
  }

  Slicer slicer{array};
  for (const nb::handle item : items) {
    if (is_integer(item))
      slicer.take(item);
    else if (item.is_none())
      slicer.add_axis();
    else if (item.is(nb::ellipsis{}))
      slicer.keep(array.shape.rank() - axes);
    else
      slicer.slice(item);
  }
  return std::move(slicer).finish();
}

}  // namespace weftcl
