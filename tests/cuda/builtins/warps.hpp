// Shuffles, votes, matches and reductions, against loops over the lanes.
#pragma once

#include "cuda/builtins/inputs.hpp"

namespace weft::test::builtins {

/// In each warp, x takes one to four of the values, z is any bits, and n is one width. Half of the
/// widths are powers of two.
template <class T>
std::vector<Row> warp_rows(const std::vector<T>& values) {
  std::mt19937_64 random{3};
  std::vector<Row> rows;
  for (std::size_t warp = 0; warp < 128; ++warp) {
    const std::size_t first = random() % values.size();
    const Word width = warp % 2 == 0 ? Word{1} << random() % 6 : random() % 32 + 1;
    const std::size_t kinds = random() % 4 + 1;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const T x = values[(first + random() % kinds) % values.size()];
      rows.push_back({to_word(x), random() % 80 - 8, random(), width});
    }
  }
  return rows;
}

/// The lanes of `mask` whose x has the property.
template <class T, class Predicate>
unsigned lanes_where(std::span<const Row> warp, unsigned mask, Predicate holds) {
  unsigned lanes = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    if (holds(from_word<T>(warp[lane][0]))) lanes |= 1U << lane;
  }
  return lanes & mask;
}

template <class T>
unsigned peers_of(T x, std::span<const Row> warp, unsigned mask = ~0U) {
  return lanes_where<T>(warp, mask, [&](T other) { return to_word(other) == to_word(x); });
}

/// PTX's `shfl.sync` by its manual, with the operands that CUDA's headers give it.
inline unsigned source_lane(std::string_view mode, unsigned lane, unsigned operand, int width) {
  const int own = static_cast<int>(lane);
  const int b = static_cast<int>(operand % 32);
  const int segment = (32 - width) & 31;
  const int bound = (own & segment) | (mode == "_up" ? 0 : 31 & ~segment);
  const int source = mode == "_up"     ? own - b
                     : mode == "_down" ? own + b
                     : mode == "_xor"  ? own ^ b
                                       : (own & segment) | (b & ~segment);
  return static_cast<unsigned>((mode == "_up" ? source >= bound : source <= bound) ? source : own);
}

inline Family shuffles_and_votes() {
  FamilyOf<unsigned> family{"warps", warp_rows<unsigned>({0, 1, 0x80000000, 0, 0xfffffff0, 6})};
  for (const std::string_view mode : {"", "_up", "_down", "_xor"}) {
    family.add(fmt::format("__shfl{}_sync(~0u, z, y, n)", mode),
               WEFT_HOST(from_word<unsigned>(warp[source_lane(mode, lane, y, n)][2])));
  }
  // Two masks with gaps divide the warp.
  family.helpers = "#define MASK (0x0f0f3355u >> lane & 1 ? 0x0f0f3355u : ~0x0f0f3355u)";
  const auto mask = [](unsigned lane) {
    return (0x0f0f3355U >> lane & 1) != 0 ? 0x0f0f3355U : ~0x0f0f3355U;
  };
  const auto yes = [=](std::span<const Row> warp, unsigned lane) {
    return ~peers_of(0U, warp) & mask(lane);
  };
  family.add("__ballot_sync(MASK, x)", WEFT_HOST(yes(warp, lane)));
  family.add("__any_sync(MASK, x)", WEFT_HOST(yes(warp, lane) != 0));
  family.add("__all_sync(MASK, x)", WEFT_HOST(yes(warp, lane) == mask(lane)));
  family.add("__uni_sync(MASK, x)",
             WEFT_HOST(yes(warp, lane) == 0 || yes(warp, lane) == mask(lane)));
  family.add("__match_any_sync(MASK, x)", WEFT_HOST(peers_of(x, warp, mask(lane))));
  family.add("number = 7, lane < 20 ? __match_all_sync(0xfffff, x, &number) : 1",
             WEFT_HOST(lane >= 20                              ? 1
                       : peers_of(x, warp, 0xfffff) == 0xfffff ? 0xfffff
                                                               : 0));
  family.add("number", WEFT_HOST(lane >= 20 ? 7 : peers_of(x, warp, 0xfffff) == 0xfffff ? 1 : 0));
  // A predicate is an int.
  family.add("__ballot_sync(~0u, lane / 4.0f)", WEFT_HOST(~0xfU));
  family.add("__syncthreads_count(2LL * x)",
             WEFT_HOST(std::popcount(
                 lanes_where<unsigned>(warp, ~0U, [](unsigned v) { return 2 * v != 0; }))));
  family.add("__syncthreads_and(x)", WEFT_HOST(peers_of(0U, warp) == 0));
  family.add("__syncthreads_or(x)", WEFT_HOST(peers_of(0U, warp) != ~0U));
  return family;
}

inline Family reductions() {
  FamilyOf<unsigned> family{"reductions", warp_rows<unsigned>({0, 1, 0x80000000, 0xfffffff0, 6})};
  family.helpers = "#define MASK (lane % 2 ? 0xaaaaaaaau : 0x55555555u)";
  const auto add = [&](std::string_view name, auto combine) {
    using T = decltype(combine({}, {}));
    const auto reduce = [=](std::span<const Row> warp, unsigned lane) {
      T result = from_word<T>(warp[lane % 2][0]);
      for (lane = lane % 2 + 2; lane < warp_size; lane += 2)
        result = combine(result, from_word<T>(warp[lane][0]));
      return result;
    };
    family.add(fmt::format("__reduce_{}_sync(MASK, {}x)", name, std::is_signed_v<T> ? "(int)" : ""),
               WEFT_HOST(reduce(warp, lane)));
  };
  add("add", std::plus<unsigned>{});
  add("and", std::bit_and<unsigned>{});
  add("or", std::bit_or<unsigned>{});
  add("xor", std::bit_xor<unsigned>{});
  add("min", [](int a, int b) { return std::min(a, b); });
  add("max", [](unsigned a, unsigned b) { return std::max(a, b); });
  family.add("__reduce_add_sync(~0u, (int)lane - 20)", WEFT_HOST(31 * 16 - 20 * 32));
  return family;
}

/// Exchanges move and compare all of a value's bits.
template <class T>
Family exchanges() {
  FamilyOf<T> family{"exchanges", warp_rows(edge_values<T>())};
  family.add("__shfl_xor_sync(~0u, x, 5)", WEFT_HOST(from_word<T>(warp[lane ^ 5][0])));
  family.add("__match_any_sync(~0u, x)", WEFT_HOST(peers_of(x, warp)));
  family.add("__match_all_sync(~0u, x, &number)", WEFT_HOST(peers_of(x, warp) == ~0U ? ~0U : 0));
  family.add("number", WEFT_HOST(peers_of(x, warp) == ~0U));
  return family;
}

}  // namespace weft::test::builtins
