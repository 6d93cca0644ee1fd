// The functions on bits, and on the elements of a word, against loops over those.
#pragma once

#include "cuda/builtins/inputs.hpp"

namespace weft::test::builtins {

using Long = std::int64_t;

/// So many bits of a word, from bit `first` on.
inline Long field(Word word, unsigned first, unsigned bits, bool is_signed) {
  const auto value = static_cast<Long>(word >> first & ((Word{1} << bits) - 1));
  return is_signed && value >> (bits - 1) != 0 ? value - (Long{1} << bits) : value;
}

template <class T>
T reversed(T word) {
  T result = 0;
  for (std::size_t bit = 0; bit < 8 * sizeof(T); ++bit) result = result << 1 | (word >> bit & 1);
  return result;
}

/// By shifting and adding.
inline Word high_product(Word a, Word b, bool is_signed) {
  Word high = 0;
  for (int bit = 0; bit < 64; ++bit) {
    const Word term = (b >> bit & 1) != 0 ? a : 0;
    high = (high >> 1) + (term >> 1) + (high & term & 1);
  }
  return is_signed ? high - (a >> 63) * b - (b >> 63) * a : high;
}

inline unsigned nth_set_bit(unsigned mask, int base, Long offset) {
  std::vector<unsigned> found;
  for (int bit = 0; bit < 32; ++bit) {
    const bool is_in_reach = offset > 0 ? bit >= base : offset < 0 ? bit <= base : bit == base;
    if (is_in_reach && (mask >> bit & 1) != 0) found.push_back(static_cast<unsigned>(bit));
  }
  if (offset < 0) std::ranges::reverse(found);
  const auto nth = static_cast<std::size_t>(std::max<Long>(std::abs(offset), 1));
  return nth <= found.size() ? found[nth - 1] : ~0U;
}

inline Family word_functions(std::size_t random_rows) {
  FamilyOf<unsigned> family{"bits", rows_of<unsigned>(random_rows)};
  const auto s = [](unsigned word) { return field(word, 0, 32, true); };
  const auto to_int = [](auto value) { return static_cast<int>(value); };
  const auto to_unsigned = [](auto value) { return static_cast<unsigned>(value); };
  const auto joined = [](unsigned low, unsigned high) { return Word{high} << 32 | low; };
  const auto permuted = [](Word bytes, unsigned selector) {
    Long result = 0;
    for (unsigned i = 0; i < 4; ++i)
      result |= field(bytes, 8 * (selector >> 4 * i & 7), 8, false) << 8 * i;
    return result;
  };
  family.add("__popc(x)", WEFT_HOST(std::popcount(x)));
  family.add("__clz(x)", WEFT_HOST(std::countl_zero(x)));
  family.add("__ffs(x)", WEFT_HOST(x == 0 ? 0 : std::countr_zero(x) + 1));
  family.add("__brev(x)", WEFT_HOST(reversed(x)));
  family.add("__fns(x, y % 32, n % 64)", WEFT_HOST(nth_set_bit(x, to_int(y % 32), n % 64)));
  family.add("__byte_perm(x, y, z)", WEFT_HOST(permuted(joined(x, y), z)));
  family.add("__funnelshift_l(x, z, y)", WEFT_HOST(joined(x, z) << y % 32 >> 32));
  family.add("__funnelshift_lc(x, z, y)", WEFT_HOST(joined(x, z) << std::min(y, 32U) >> 32));
  family.add("__funnelshift_r(x, z, y)", WEFT_HOST(to_unsigned(joined(x, z) >> y % 32)));
  family.add("__funnelshift_rc(x, z, y)", WEFT_HOST(to_unsigned(joined(x, z) >> std::min(y, 32U))));
  family.add("__mul24(x, y)", WEFT_HOST(to_int(field(x, 0, 24, true) * field(y, 0, 24, true))));
  family.add("__umul24(x, y)",
             WEFT_HOST(to_unsigned(field(x, 0, 24, false) * field(y, 0, 24, false))));
  family.add("__mulhi(x, y)", WEFT_HOST(s(x) * s(y) >> 32));
  family.add("__umulhi(x, y)", WEFT_HOST(Word{x} * y >> 32));
  family.add("__sad(x, y, z)", WEFT_HOST(to_unsigned(std::abs(s(x) - s(y)) + z)));
  family.add("__usad(x, y, z)", WEFT_HOST(to_unsigned(std::abs(Long{x} - y) + z)));
  family.add("__hadd((int)x, (int)y)", WEFT_HOST((s(x) + s(y)) >> 1));
  family.add("__rhadd(x, y)", WEFT_HOST((s(x) + s(y) + 1) >> 1));
  family.add("__uhadd(x, y)", WEFT_HOST((Long{x} + y) >> 1));
  family.add("__urhadd(x, y)", WEFT_HOST((Long{x} + y + 1) >> 1));
  family.add("abs((int)x)", WEFT_HOST(only_if(s(x) != INT_MIN, std::abs(s(x)))));
  family.add("min((int)x, (int)y)", WEFT_HOST(std::min(s(x), s(y))));
  family.add("max((int)x, y)", WEFT_HOST(std::max(x, y)));
  family.add("umin(x, y)", WEFT_HOST(std::min(x, y)));
  family.add("umax(x, y)", WEFT_HOST(std::max(x, y)));
  family.add("x << y", WEFT_HOST(y < 32 ? x << y : 0));
  family.add("x >> y", WEFT_HOST(y < 32 ? x >> y : 0));
  family.add("(int)x >> y", WEFT_HOST(s(x) >> std::min(y, 32U)));

  const auto dot = [](unsigned a, unsigned bits, unsigned b, Long sum, bool is_signed) {
    for (unsigned i = 0; i < 32 / bits; ++i) {
      sum += field(a, bits * i, bits, is_signed) * field(b, 8 * i, 8, is_signed);
    }
    return field(to_word(sum), 0, 32, is_signed);
  };
  for (const bool is_signed : {false, true}) {
    const std::string words = is_signed ? "((int)x, (int)y, (int)z)" : "(x, y, z)";
    family.add("__dp4a" + words, WEFT_HOST(dot(x, 8, y, z, is_signed)));
    family.add("__dp2a_lo" + words, WEFT_HOST(dot(x, 16, y, z, is_signed)));
    family.add("__dp2a_hi" + words, WEFT_HOST(dot(x, 16, y >> 16, z, is_signed)));
  }
  family.add("__dp4a(make_char4(x, x >> 8, x >> 16, x >> 24), make_char4(y, y >> 8, 0, 0), (int)z)",
             WEFT_HOST(dot(x, 8, y & 0xffff, z, true)));
  family.add("__dp2a_hi(make_ushort2(x, x >> 16), make_uchar4(0, 0, y, y >> 8), z)",
             WEFT_HOST(dot(x, 16, y, z, false)));
  return family;
}

inline Family long_functions(std::size_t random_rows) {
  FamilyOf<Word> family{"bits", rows_of<Word>(random_rows)};
  const auto s = [](Word word) { return static_cast<Long>(word); };
  const auto magnitude = [](Word word) {
    return only_if(word << 1 != 0 || word == 0, word >> 63 != 0 ? 0 - word : word);
  };
  family.add("__popcll(x)", WEFT_HOST(std::popcount(x)));
  family.add("__clzll(x)", WEFT_HOST(std::countl_zero(x)));
  family.add("__ffsll(x)", WEFT_HOST(x == 0 ? 0 : std::countr_zero(x) + 1));
  family.add("__brevll(x)", WEFT_HOST(reversed(x)));
  family.add("__mul64hi(x, y)", WEFT_HOST(high_product(x, y, true)));
  family.add("__umul64hi(x, y)", WEFT_HOST(high_product(x, y, false)));
  family.add("llabs(x)", WEFT_HOST(magnitude(x)));
  family.add("labs(x)", WEFT_HOST(magnitude(x)));
  family.add("llmin(x, y)", WEFT_HOST(std::min(s(x), s(y))));
  family.add("llmax(x, y)", WEFT_HOST(std::max(s(x), s(y))));
  family.add("ullmin(x, y)", WEFT_HOST(std::min(x, y)));
  family.add("ullmax(x, y)", WEFT_HOST(std::max(x, y)));
  family.add("x << (y & 127)", WEFT_HOST((y & 64) == 0 ? x << y % 64 : 0));
  family.add("(long long)x >> (y & 127)", WEFT_HOST(s(x) >> std::min<Word>(y & 127, 63)));
  return family;
}

/// A word as elements of so many bits.
struct Elements {
  unsigned bits;
  bool is_signed;

  Long get(Word word, unsigned index) const { return field(word, bits * index, bits, is_signed); }
  Long wrap(Long value) const { return get(to_word(value), 0); }
  Long saturate(Long value) const {
    const Long least = is_signed ? -(Long{1} << (bits - 1)) : 0;
    return std::clamp(value, least, least + (Long{1} << bits) - 1);
  }

  /// Gives an `int` only for one signed element, as CUDA does.
  template <class Operation>
  Long map(Operation operation, unsigned x, unsigned y, unsigned z = 0) const {
    Long word = 0;
    for (unsigned i = 0; i < 32 / bits; ++i) {
      word |= field(to_word(operation(get(x, i), get(y, i), get(z, i))), 0, bits, false)
              << bits * i;
    }
    return bits == 32 ? wrap(word) : word;
  }
};

#define WEFT_EACH(...)                                                         \
  WEFT_HOST(elements.map([&]([[maybe_unused]] Long a, [[maybe_unused]] Long b, \
                             [[maybe_unused]] Long c) { return __VA_ARGS__; }, \
                         x, y, z))

inline void add_element_wise(FamilyOf<unsigned>& family, Elements elements) {
  const auto call = [&](std::string_view name, std::string_view arguments = "x, y") {
    std::string code = fmt::format("__v{}{}({})", name, 32 / elements.bits, arguments);
    std::ranges::replace(code, '?', elements.is_signed ? 's' : 'u');
    return code;
  };
  const auto distance = [=](unsigned x, unsigned y) {
    Long sum = 0;
    for (unsigned i = 0; i < 32 / elements.bits; ++i)
      sum += std::abs(elements.get(x, i) - elements.get(y, i));
    return sum;
  };
  family.add(call("add?s"), WEFT_EACH(elements.saturate(a + b)));
  family.add(call("sub?s"), WEFT_EACH(elements.saturate(a - b)));
  family.add(call("avg?"), WEFT_EACH((a + b + (a + b < 0 ? -1 : 1)) / 2));
  family.add(call("min?"), WEFT_EACH(std::min(a, b)));
  family.add(call("max?"), WEFT_EACH(std::max(a, b)));
  family.add(call("absdiff?"), WEFT_EACH(std::abs(a - b)));
  family.add(call("sad?"), WEFT_HOST(distance(x, y)));
  for (const int yes : {1, -1}) {
    const std::string kind = yes == 1 ? "set" : "cmp";
    family.add(call(kind + "lt?"), WEFT_EACH(a < b ? yes : 0));
    family.add(call(kind + "le?"), WEFT_EACH(a <= b ? yes : 0));
    family.add(call(kind + "gt?"), WEFT_EACH(a > b ? yes : 0));
    family.add(call(kind + "ge?"), WEFT_EACH(a >= b ? yes : 0));
    if (elements.is_signed) continue;
    family.add(call(kind + "eq"), WEFT_EACH(a == b ? yes : 0));
    family.add(call(kind + "ne"), WEFT_EACH(a != b ? yes : 0));
  }
  if (elements.is_signed) {
    family.add(call("abs", "x"), WEFT_EACH(std::abs(a)));
    family.add(call("absss", "x"), WEFT_EACH(elements.saturate(std::abs(a))));
    family.add(call("neg", "x"), WEFT_EACH(-a));
    family.add(call("negss", "x"), WEFT_EACH(elements.saturate(-a)));
  } else {
    family.add(call("add"), WEFT_EACH(a + b));
    family.add(call("sub"), WEFT_EACH(a - b));
    family.add(call("haddu"), WEFT_EACH((a + b) / 2));
  }
}

inline void add_extrema(FamilyOf<unsigned>& family, Elements elements, bool is_max) {
  const bool is_pair = elements.bits == 16;
  const std::string name = is_max ? "max" : "min";
  const std::string type =
      fmt::format("_{}{}", elements.is_signed ? 's' : 'u', is_pair ? "16x2" : "32");
  const auto best = [=](Long a, Long b) { return is_max ? std::max(a, b) : std::min(a, b); };
  const auto wins = [=](unsigned x, unsigned y, unsigned i) {
    return best(elements.get(x, i), elements.get(y, i)) == elements.get(x, i);
  };
  family.add(fmt::format("__vi{}3{}(x, y, z)", name, type), WEFT_EACH(best(best(a, b), c)));
  family.add(fmt::format("__viadd{}{}(x, y, z)", name, type),
             WEFT_EACH(best(elements.wrap(a + b), c)));
  const std::string telling =
      fmt::format("__vib{}{}(x, y, {}&low)", name, type, is_pair ? "&high, " : "");
  family.add(telling, WEFT_EACH(best(a, b)));
  family.add(telling + ", low", WEFT_HOST(wins(x, y, 0)));
  if (is_pair) family.add(telling + ", high", WEFT_HOST(wins(x, y, 1)));
  if (!elements.is_signed) return;
  const auto relu = [](Long value) { return std::max<Long>(value, 0); };
  family.add(fmt::format("__vi{}{}_relu(x, y)", name, type), WEFT_EACH(relu(best(a, b))));
  family.add(fmt::format("__vi{}3{}_relu(x, y, z)", name, type),
             WEFT_EACH(relu(best(best(a, b), c))));
  family.add(fmt::format("__viadd{}{}_relu(x, y, z)", name, type),
             WEFT_EACH(relu(best(elements.wrap(a + b), c))));
}

#undef WEFT_EACH

inline Family simd_functions(std::size_t random_rows) {
  FamilyOf<unsigned> family{"simd", rows_of<unsigned>(random_rows)};
  for (const bool is_signed : {false, true}) {
    for (const unsigned bits : {8U, 16U}) {
      add_element_wise(family, {bits, is_signed});
      add_extrema(family, {2 * bits, is_signed}, false);
      add_extrema(family, {2 * bits, is_signed}, true);
    }
  }
  return family;
}

}  // namespace weft::test::builtins
