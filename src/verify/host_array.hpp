#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "dispatch/problem.hpp"

namespace weft::verify {

/// An operand's whole allocation on the host, for checking. What lies around and between its
/// elements is poison: NaN, so that a stray read shows as well as a stray write.
class HostArray {
 public:
  /// All poison. It is empty for an operand that is not given.
  explicit HostArray(const dispatch::Operand& operand);

  const dispatch::Operand& operand() const { return operand_; }
  std::span<std::byte> bytes() { return {bytes_.get(), size_}; }
  std::span<const std::byte> bytes() const { return {bytes_.get(), size_}; }

  double operator[](const Shape& index) const;
  /// Rounds or truncates to the type.
  void set(const Shape& index, double value);

  /// The allocation from the first element on, in the operand's own type: for exact or quick work.
  template <class T>
  T* data() {
    return reinterpret_cast<T*>(bytes_.get()) + operand_.layout.offset;
  }
  template <class T>
  const T* data() const {
    return reinterpret_cast<const T*>(bytes_.get()) + operand_.layout.offset;
  }

  /// Gives the elements values: from -1 up to 1, or integers that a double holds exactly.
  void randomize(std::uint64_t seed);
  /// Sets each element from its number in row-major order, on several threads at once.
  void generate(const std::function<double(std::size_t number)>& value);

  /// The place in the allocation of the first element that is NaN, if there is one.
  std::optional<std::size_t> find_nan() const;
  /// The place of the first entry that is no element and is not poison, if there is one. Leaves
  /// the whole array poison.
  std::optional<std::size_t> take_stray_write();

 private:
  dispatch::Operand operand_;
  std::size_t size_;
  std::unique_ptr<std::byte[]> bytes_;
};

/// Where an element lies in its allocation.
std::size_t place_of(const Shape& index, const Layout& layout);

/// Random bits, the same for the same counter.
std::uint64_t scramble(std::uint64_t counter);

/// Half the distance from 1 to the next number of the type; 0 for an integer.
double unit_roundoff(Scalar type);

}  // namespace weft::verify
