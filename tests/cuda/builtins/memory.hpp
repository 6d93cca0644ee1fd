// Atomics and accesses with a cache operator, each thread on memory of its own.
#pragma once

#include "cuda/builtins/inputs.hpp"

namespace weft::test::builtins {

template <class T>
void add_atomics(FamilyOf<T>& family, const std::string& cell) {
  const auto add = [&](std::string_view call, auto updated) {
    family.add(fmt::format("*{0} = x, first = atomic{1}, *{0}", cell,
                           fmt::format(fmt::runtime(call), cell)),
               updated);
    family.add("first", WEFT_HOST(x));
  };
  if constexpr (std::is_floating_point_v<T>) {
    // In global memory, NVIDIA's GPUs flush subnormal floats to zero.
    const auto is_kept = [](T value) {
      return sizeof(T) == 8 || std::fpclassify(value) != FP_SUBNORMAL;
    };
    add("Add({}, y)", WEFT_HOST(only_if(is_kept(x) && is_kept(y) && is_kept(x + y), x + y)));
    if (sizeof(T) == 4) add("Exch({}, y)", WEFT_HOST(y));
  } else {
    add("Min({}, y)", WEFT_HOST(std::min(x, y)));
    add("Max_block({}, y)", WEFT_HOST(std::max(x, y)));
    add("And({}, y)", WEFT_HOST(x & y));
    add("Or({}, y)", WEFT_HOST(x | y));
    add("Xor_system({}, y)", WEFT_HOST(x ^ y));
    add("Exch({}, y)", WEFT_HOST(y));
    add("CAS({}, y, z)", WEFT_HOST(x == y ? z : x));
    add("Add({}, y)", WEFT_HOST(static_cast<T>(to_word(x) + to_word(y))));
    if (sizeof(T) == 4) add("Sub({}, y)", WEFT_HOST(static_cast<T>(to_word(x) - to_word(y))));
    if constexpr (std::is_same_v<T, unsigned>) {
      add("Inc({}, y)", WEFT_HOST(x >= y ? 0 : x + 1));
      add("Dec({}, y)", WEFT_HOST(x == 0 || x > y ? y : x - 1));
    }
  }
}

inline void add_cache_operators(FamilyOf<unsigned>& family) {
  family.helpers = R"(
// Waits for a value that `restrict` lets a compiler take as fixed, and counts the rounds.
#define WAIT(load, store) \
  __device__ int load##_after##store(const T* __restrict__ flag, T* __restrict__ same) { \
    int rounds = 0; \
    while (load(flag) < 5 && rounds < 100) store(same, ++rounds); \
    return rounds; \
  }
WAIT(__ldca, __stwb) WAIT(__ldcg, __stcg) WAIT(__ldcs, __stcs) WAIT(__ldcv, __stwt)
WAIT(__ldlu, __stcg)
)";
  for (const char* wait : {"__ldca_after__stwb", "__ldcg_after__stcg", "__ldcs_after__stcs",
                           "__ldcv_after__stwt", "__ldlu_after__stcg"}) {
    family.add(
        fmt::format(
            "__stcg(in_global, 0u), {}(in_global, (T*)(scratch + 2 * row + n / 2 / INT_MAX))",
            wait),
        WEFT_HOST(5));
  }
  const auto round_trip = [](std::string_view type, std::string_view value, std::string_view part) {
    return fmt::format("__stcs(({0}*)in_global, {1}), __ldcv((const {0}*)in_global){2}", type,
                       value, part);
  };
  family.add(round_trip("signed char", "(signed char)x", ""),
             WEFT_HOST(static_cast<std::int8_t>(x)));
  family.add(round_trip("short", "(short)-2", ""), WEFT_HOST(-2));
  family.add(round_trip("float", "__uint_as_float(x)", ""), WEFT_HOST(from_word<float>(x)));
  family.add(round_trip("long long", "-1LL * x", ""), WEFT_HOST(0 - Word{x}));
  family.add(round_trip("uchar2", "make_uchar2(x, y)", ".y"), WEFT_HOST(y & 0xff));
  family.add(round_trip("uint2", "make_uint2(x, y)", ".y"), WEFT_HOST(y));
  family.add(round_trip("uint4", "make_uint4(x, y, z, x)", ".z"), WEFT_HOST(z));
  family.add(
      "__threadfence(), __threadfence_block(), __threadfence_system(), __nanosleep(1), "
      "__ldcg(in_global + 1)",
      WEFT_HOST(y));
  family.add("__ldg(&rows[4 * row + 2])", WEFT_HOST(z));
}

template <class T>
Family memory_functions(std::size_t random_rows) {
  FamilyOf<T> family{"memory", rows_of<T>(random_rows)};
  add_atomics(family, "in_global");
  add_atomics(family, "in_shared");
  if constexpr (std::is_same_v<T, unsigned>) add_cache_operators(family);
  return family;
}

}  // namespace weft::test::builtins
