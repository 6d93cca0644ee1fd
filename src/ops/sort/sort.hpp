#pragma once

#include "dispatch/operation.hpp"
#include "kernels/sort.hpp"

namespace weft::ops::sort {

enum OperandIndex : std::size_t { keys_in, values_in, keys_out, values_out };

struct Options {
  bool descending = false;

  auto fields() { return std::tie(descending); }
};

inline constexpr std::size_t digit_count = 256;

/// A one-dimensional array in an operand or in scratch; by default none.
struct Array {
  dispatch::Memory memory = nullptr;
  std::size_t offset = 0;
  std::size_t stride = 0;
};

struct Pairs {
  Array keys{}, values{};

  kernels::PairsParameters parameters() const;
};

/// A move of all the pairs, by one digit.
struct Pass {
  std::size_t number;
  Pairs from, to;
  /// The order by which to encode the keys that are read, and to decode those that are written.
  /// It is 0 between passes, for kernels that keep codes in memory.
  unsigned from_order, to_order;
};

/// A valid problem in the sort's own words.
struct Sorting {
  explicit Sorting(const dispatch::Problem& problem);

  /// What keys.cl needs.
  std::vector<Define> defines() const;
  bool is_packed() const;
  std::size_t pair_bytes() const { return key_bytes + value_bytes; }

  /// Scratch for one more copy of the data.
  Pairs add_spare(dispatch::Plan& plan) const;
  /// From the lowest digit up, to such a copy and to the output in turn. Only the first reads the
  /// input, and it does not write the output, so the two may be the same.
  std::vector<Pass> add_passes(dispatch::Plan& plan) const;

  /// Each row is sorted alone, and has `count` keys.
  std::size_t rows;
  std::size_t count;
  std::size_t key_bytes;
  /// 0 for keys alone.
  std::size_t value_bytes;
  /// The flags in keys.cl.
  unsigned order;
  Pairs input, output;
};

extern const dispatch::Variant nvidia_variant;
extern const dispatch::Variant cpu_variant;
extern const dispatch::Variant portable_variant;

}  // namespace weft::ops::sort
