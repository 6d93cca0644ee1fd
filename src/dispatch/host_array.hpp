#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "dispatch/problem.hpp"

namespace weft::dispatch {

/// An operand's whole allocation on the host, for checking. What lies around and between its
/// elements is poison: NaN, so that a stray read shows as well as a stray write.
class HostArray {
 public:
  /// All poison.
  explicit HostArray(const Operand& operand);

  const Operand& operand() const { return operand_; }
  std::span<std::byte> bytes() { return bytes_; }
  std::span<const std::byte> bytes() const { return bytes_; }

  double operator[](const Shape& index) const;

  /// Gives the elements values: from -1 up to 1, or integers that a double holds exactly.
  void randomize(std::uint64_t seed);

  /// The place in the allocation of the first element that is NaN, if there is one.
  std::optional<std::size_t> find_nan() const;
  /// The place of the first entry that is no element and is not poison, if there is one. Leaves
  /// the whole array poison.
  std::optional<std::size_t> take_stray_write();

 private:
  Operand operand_;
  std::vector<std::byte> bytes_;
};

/// The index of element number `number`, counting in row-major order.
Shape index_of(std::size_t number, const Shape& shape);

/// Half the distance from 1 to the next number of the type; 0 for an integer.
double unit_roundoff(Scalar type);

}  // namespace weft::dispatch
