#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "device.hpp"

namespace weftcl {

/// An index into weftcl._dtypes.ALL. Those from 1 to 12 are weft::Scalar's own.
struct DType {
  static constexpr std::uint8_t complex64 = 13, complex128 = 14;

  bool is_complex() const { return code >= complex64; }
  /// What it is stored as: a bool as a byte of 0 or 1, and a complex number as two real ones.
  weft::Scalar scalar() const;
  /// The same, but f32 for the short floats.
  weft::Scalar computed_as() const;
  std::size_t parts() const { return is_complex() ? 2 : 1; }

  friend bool operator==(DType, DType) = default;

  std::uint8_t code = 0;
};

using Sizes = std::vector<std::int64_t>;

weft::Shape to_shape(const Sizes& sizes);
/// As Python prints a tuple.
std::string describe(const weft::Shape& shape);

/// What a View cannot be: of bool or complex numbers, and with negative strides. Copying one needs
/// the GIL.
struct Array {
  using Strides = std::array<std::int64_t, weft::Shape::max_rank>;

  /// Row-major, from the pool.
  static Array empty(nb::handle device, const weft::Shape& shape, DType dtype);
  /// Row-major, from the start of the buffer.
  static Array over(nb::handle device, const weft::RawBuffer& buffer, const weft::Shape& shape,
                    DType dtype);

  weft::Queue& queue() const { return device->queue; }
  std::size_t size() const { return weft::Layout{shape}.count(); }
  bool is_reversed(std::size_t axis) const { return strides[axis] < 0 && shape[axis] > 1; }
  bool is_reversed() const;
  bool is_contiguous() const;

  /// The real parts, or with 1 the imaginary ones.
  Array part(std::size_t which) const;
  /// With a last dimension for the two parts, if it is complex.
  Array as_real() const;
  /// The elements of a real array, with each reversed axis turned back.
  weft::View ascending() const;
  /// For a call to read, which may take a copy, or to write. Both are `as_real`.
  weft::View input() const;
  weft::View output() const;

  /// Throws InvalidArgument unless it is on that device.
  void require_on(const Device& wanted) const;

  nb::object device_object;
  Device* device;
  weft::RawBuffer buffer;
  DType dtype;
  weft::Shape shape{};
  /// These count the buffer's scalars.
  Strides strides{};
  std::int64_t offset = 0;
  /// What another library needs alive for as long as the buffer is in use, if anything.
  nb::object lender{};
};

/// The array that an object is, if it is one.
const Array* array_in(nb::handle object);
/// As an instance of weftcl.Array.
nb::object to_python(Array array);

/// The view for a key of integers, slices, None and an ellipsis. Nothing for any other key.
std::optional<Array> view_at(const Array& array, nb::handle key);

bool is_same_view(const Array& a, const Array& b);
bool may_overlap(const Array& a, const Array& b);

/// to = from, broadcast, for one dtype. They may overlap.
void copy(const Array& from, const Array& to);
/// The array itself if it is row-major with no gaps, and else such a copy.
Array contiguous(const Array& array);
/// The memory of a contiguous array.
weft::RawBuffer memory_of(const Array& array);

}  // namespace weftcl

namespace nanobind::detail {

template <>
struct type_caster<weftcl::Array> : type_caster_base<weftcl::Array> {
  static handle from_cpp(weftcl::Array array, rv_policy, cleanup_list*) noexcept {
    return weftcl::to_python(std::move(array)).release();
  }
};

template <>
struct type_caster<weftcl::DType> {
  NB_TYPE_CASTER(weftcl::DType, const_name("int"))

  bool from_python(handle source, std::uint32_t, cleanup_list*) noexcept {
    return try_cast(source, value.code) && value.code <= weftcl::DType::complex128;
  }
};

}  // namespace nanobind::detail
