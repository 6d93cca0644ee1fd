#include "array.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace weftcl {
namespace {

// Set as the package is imported, and never released.
nb::handle array_type;
nb::handle dtype_objects;

DType real_type_of(DType dtype) {
  return dtype.is_complex() ? DType{static_cast<std::uint8_t>(dtype.scalar())} : dtype;
}

/// Of any integers, and so with any signs.
nb::tuple to_tuple(const auto* numbers, std::size_t count) {
  auto tuple = nb::steal<nb::tuple>(PyTuple_New(static_cast<Py_ssize_t>(count)));
  for (std::size_t i = 0; i < count; ++i)
    PyTuple_SetItem(tuple.ptr(), static_cast<Py_ssize_t>(i), nb::int_{numbers[i]}.release().ptr());
  return tuple;
}

Array with_layout(Array array, const Sizes& shape, const Sizes& strides, std::int64_t shift) {
  array.shape = to_shape(shape);
  if (strides.size() != shape.size()) throw nb::value_error("each dimension needs one stride");
  array.strides = {};
  std::ranges::copy(strides, array.strides.begin());
  array.offset += shift;
  return array;
}

/// Nothing if no strides can say that.
std::optional<Array> reshaped(Array array, const Sizes& sizes) {
  if (array.is_reversed()) return std::nullopt;
  const weft::Shape shape = to_shape(sizes);
  const auto layout = array.as_real().ascending().layout().reshaped(
      array.dtype.is_complex() ? shape.with(shape.rank(), 2) : shape);
  if (!layout) return std::nullopt;
  array.shape = shape;
  array.strides = {};
  std::copy_n(layout->strides.begin(), shape.rank(), array.strides.begin());
  return array;
}

Array from_handle(nb::handle device, std::uintptr_t memory, DType dtype, nb::object lender) {
  const weft::RawBuffer bytes = weft::RawBuffer::retain(
      nb::cast<Device&>(device).queue.context(), weft::Type{}, std::bit_cast<cl_mem>(memory));
  const std::size_t item_bytes = dtype.parts() * size_of(dtype.scalar());
  const std::size_t count = bytes.size() / item_bytes;
  Array array = Array::over(device, bytes.slice(0, count * item_bytes), {count}, dtype);
  array.lender = std::move(lender);
  return array;
}

}  // namespace

weft::Scalar DType::scalar() const {
  if (is_complex()) return code == complex64 ? weft::Scalar::f32 : weft::Scalar::f64;
  return code == 0 ? weft::Scalar::u8 : static_cast<weft::Scalar>(code);
}

weft::Scalar DType::computed_as() const {
  return is_floating(scalar()) && size_of(scalar()) == 2 ? weft::Scalar::f32 : scalar();
}

weft::Shape to_shape(const Sizes& sizes) {
  std::vector<std::size_t> checked;
  checked.reserve(sizes.size());
  for (const std::int64_t size : sizes) {
    if (size < 0) throw nb::value_error("an array's sizes cannot be negative");
    checked.push_back(static_cast<std::size_t>(size));
  }
  return weft::Shape{checked};
}

std::string describe(const weft::Shape& shape) {
  return nb::repr(to_tuple(shape.begin(), shape.rank())).c_str();
}

Array Array::empty(nb::handle device, const weft::Shape& shape, DType dtype) {
  const weft::Type element = weft::Type::of(dtype.scalar(), dtype.parts());
  return over(device,
              nb::inst_ptr<Device>(device)->queue.allocate(element, weft::Layout{shape}.count()),
              shape, dtype);
}

Array Array::over(nb::handle device, const weft::RawBuffer& buffer, const weft::Shape& shape,
                  DType dtype) {
  if (dtype.is_complex() && shape.rank() == weft::Shape::max_rank)
    throw weft::InvalidArgument{"a complex array has at most 7 dimensions"};
  Array array{nb::borrow(device), nb::inst_ptr<Device>(device),
              buffer.as(weft::Type::of(dtype.scalar())), dtype, shape};
  std::size_t stride = dtype.parts();
  for (std::size_t axis = shape.rank(); axis-- > 0; stride *= std::max<std::size_t>(shape[axis], 1))
    array.strides[axis] = static_cast<std::int64_t>(stride);
  return array;
}

bool Array::is_reversed() const {
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
    if (is_reversed(axis)) return size() > 0;
  }
  return false;
}

bool Array::is_contiguous() const {
  std::size_t stride = dtype.parts();
  for (std::size_t axis = shape.rank(); axis-- > 0; stride *= shape[axis]) {
    if (shape[axis] != 1 && std::cmp_not_equal(strides[axis], stride)) return size() == 0;
  }
  return true;
}

Array Array::part(std::size_t which) const {
  Array real = *this;
  real.dtype = real_type_of(dtype);
  real.offset += static_cast<std::int64_t>(which);
  return real;
}

Array Array::as_real() const {
  if (!dtype.is_complex()) return *this;
  Array pairs = part(0);
  pairs.shape = shape.with(shape.rank(), 2);
  pairs.strides[shape.rank()] = 1;
  return pairs;
}

weft::View Array::ascending() const {
  weft::Shape steps = shape;
  std::int64_t first = offset;
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] == 0) return {buffer, shape};
    steps[axis] = static_cast<std::size_t>(std::abs(strides[axis]));
    if (strides[axis] < 0) first += strides[axis] * static_cast<std::int64_t>(shape[axis] - 1);
  }
  return {buffer, shape, steps, static_cast<std::size_t>(first)};
}

weft::View Array::input() const {
  return is_reversed() ? contiguous(*this).output() : output();
}

weft::View Array::output() const {
  if (is_reversed()) {
    throw weft::InvalidArgument{"this call cannot write to an array with a negative step",
                                "write to another array, and assign that"};
  }
  return dtype.is_complex() ? as_real().ascending() : ascending();
}

void Array::require_on(const Device& wanted) const {
  if (device == &wanted) return;
  throw weft::InvalidArgument{"the arrays and kernels of one call must be of one Device",
                              "move an array with to_device()"};
}

const Array* array_in(nb::handle object) {
  return object.type().is(array_type) ? nb::inst_ptr<Array>(object) : nullptr;
}

nb::object to_python(Array array) {
  nb::object object = nb::inst_alloc(array_type);
  new (nb::inst_ptr<Array>(object)) Array{std::move(array)};
  nb::inst_mark_ready(object);
  return object;
}

weft::RawBuffer memory_of(const Array& array) {
  if (array.size() == 0) return array.buffer.slice(0, 0);
  return array.buffer.slice(static_cast<std::size_t>(array.offset),
                            array.size() * array.dtype.parts());
}

void bind_arrays(nb::module_& module) {
  nb::class_<Array>(module, "Array")
      .def_prop_ro("shape",
                   [](const Array& x) { return to_tuple(x.shape.begin(), x.shape.rank()); })
      .def_prop_ro("ndim", [](const Array& x) { return x.shape.rank(); })
      .def_prop_ro("size", &Array::size)
      .def_prop_ro("dtype",
                   [](const Array& x) -> nb::object { return dtype_objects[x.dtype.code]; })
      .def_ro("device", &Array::device_object)
      .def_prop_ro("_strides",
                   [](const Array& x) { return to_tuple(x.strides.data(), x.shape.rank()); })
      .def_ro("_offset", &Array::offset)
      .def_prop_ro("_is_contiguous", &Array::is_contiguous)
      .def_prop_ro("_handle",
                   [](const Array& x) { return std::bit_cast<std::uintptr_t>(x.buffer.native()); })
      .def("_view", with_layout)
      .def("_reshaped", reshaped)
      .def("_part", &Array::part)
      .def("_at", view_at, nb::arg("key").none());

  module.def("register", [](nb::handle type, nb::handle dtypes) {
    array_type = type.inc_ref();
    dtype_objects = dtypes.inc_ref();
  });
  module.def("empty", [](nb::handle_t<Device> device, const Sizes& shape, DType dtype) {
    return Array::empty(device, to_shape(shape), dtype);
  });
  module.def("from_handle", from_handle);
  module.def("copy", copy);
  module.def("may_overlap", may_overlap);
}

}  // namespace weftcl
