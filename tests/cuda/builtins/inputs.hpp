// The operands that the built-in functions are tried on: every pair of edge values, then seeded
// random ones.
#pragma once

#include <climits>
#include <limits>
#include <random>

#include "cuda/builtins/family.hpp"

namespace weft::test::builtins {

template <class T>
std::vector<T> edge_values() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values;
  if constexpr (std::is_floating_point_v<T>) {
    for (const T size : std::initializer_list<T>{0,
                                                 Limits::denorm_min(),
                                                 Limits::min() - Limits::denorm_min(),
                                                 Limits::min(),
                                                 Limits::epsilon() / 2,
                                                 0.5F - Limits::epsilon() / 4,
                                                 0.5F,
                                                 1 - Limits::epsilon() / 2,
                                                 1,
                                                 1 + Limits::epsilon(),
                                                 1.5F,
                                                 2,
                                                 2.5F,
                                                 3,
                                                 12.25F,
                                                 300.5F,
                                                 1 / Limits::epsilon() + 1,
                                                 0x1p31F,
                                                 0x1p32F,
                                                 0x1p63F,
                                                 0x1p64F,
                                                 Limits::max() / 3,
                                                 Limits::max(),
                                                 Limits::infinity(),
                                                 Limits::quiet_NaN()}) {
      values.insert(values.end(), {size, -size});
    }
  } else {
    for (const Word bits : std::initializer_list<Word>{0,
                                                       1,
                                                       2,
                                                       31,
                                                       32,
                                                       33,
                                                       63,
                                                       64,
                                                       0x7f,
                                                       0x80,
                                                       0xff,
                                                       0x7fff,
                                                       0x8000,
                                                       0x800000,
                                                       0x1000001,
                                                       0x7f807f80,
                                                       0x7fff8000,
                                                       0x01ff0281,
                                                       0x7fffffff,
                                                       0x100000000,
                                                       0x20000000000001,
                                                       0x7fffffffffffffff}) {
      values.insert(values.end(), {static_cast<T>(bits), static_cast<T>(~bits)});
    }
  }
  return values;
}

/// Floating rows take turns: any bits, everyday sizes, a sum that cancels, a product that does, and
/// a product near the least normal number.
template <class T>
std::array<T, 3> random_operands(std::mt19937_64& random, std::size_t turn) {
  std::array<T, 3> values{};
  for (T& value : values) value = from_word<T>(random());
  auto& [x, y, z] = values;
  if constexpr (std::is_floating_point_v<T>) {
    for (T& value : values) {
      int exponent = 0;
      value = std::isnan(value) ? 1 : value;
      if (turn % 5 == 0) continue;
      value = std::ldexp(std::frexp(value, &exponent), static_cast<int>(random() % 11) - 4);
    }
    if (turn % 5 == 2) y = from_word<T>(to_word(-x) + random() % 5);
    if (turn % 5 == 3) z = -x * y;
    if (turn % 5 == 4) x *= std::numeric_limits<T>::min(), z *= std::numeric_limits<T>::min();
  } else if (turn % 2 == 0) {
    x >>= random() % (8 * sizeof(T));
    y = turn % 4 == 0 ? y & 63 : x ^ (y & 0xff0001);
  }
  return values;
}

template <class T>
std::vector<Row> rows_of(std::size_t random_rows) {
  constexpr std::array counts{0,  1,  -1,  2,    3,   -5,    8,       16,     31,
                              32, 33, 127, -149, 300, -1074, INT_MAX, INT_MIN};
  std::mt19937_64 random{sizeof(T)};
  std::vector<Row> rows;
  const auto add = [&](T x, T y, T z) {
    rows.push_back({to_word(x), to_word(y), to_word(z), to_word(counts[random() % counts.size()])});
  };
  const std::vector<T> edges = edge_values<T>();
  for (const T y : edges) {
    for (const T x : edges) add(x, y, edges[random() % edges.size()]);
  }
  for (std::size_t turn = 0; turn < random_rows || rows.size() % warp_size != 0; ++turn) {
    const auto [x, y, z] = random_operands<T>(random, turn);
    add(x, y, z);
  }
  return rows;
}

}  // namespace weft::test::builtins
