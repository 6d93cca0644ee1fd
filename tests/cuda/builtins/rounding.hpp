// Arithmetic and conversions in each rounding mode, against the host's own in that mode.
#pragma once

#include <cfenv>

#include "cuda/builtins/inputs.hpp"

namespace weft::test::builtins {

struct Mode {
  const char* suffix;
  int host;
};
inline constexpr std::array<Mode, 4> modes{
    {{"rn", FE_TONEAREST}, {"rz", FE_TOWARDZERO}, {"ru", FE_UPWARD}, {"rd", FE_DOWNWARD}}};

/// Volatile copies keep the compiler from moving the operation out of the mode.
template <class Operation, class... T>
auto in_mode(const Mode& mode, Operation operation, T... operands) {
  const auto reread = [](auto value) {
    const volatile auto copy = value;
    return copy;
  };
  std::fesetround(mode.host);
  const auto result = reread(operation(reread(operands)...));
  std::fesetround(FE_TONEAREST);
  return result;
}

template <class Real>
Real to_real(const Mode& mode, long double exact) {
  return in_mode(
      mode, [](long double value) { return static_cast<Real>(value); }, exact);
}

/// PTX's `cvt`, by its manual.
template <class Integer, class Real>
Integer saturated(Real real) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(real)) {
    const bool is_narrow = sizeof(Real) == 4 && sizeof(Integer) == 4;
    return is_narrow ? 0 : static_cast<Integer>(Word{1} << (8 * sizeof(Integer) - 1));
  }
  return static_cast<Integer>(
      std::clamp<long double>(std::trunc(real), Limits::min(), Limits::max()));
}

template <class T>
Family rounding(std::size_t random_rows) {
  constexpr bool is_float = sizeof(T) == 4;
  FamilyOf<T> family{"rounding", rows_of<T>(random_rows)};
  const auto fused = [](T a, T b, T c) { return std::fma(a, b, c); };
  const auto root = [](T a) { return std::sqrt(a); };
  const auto whole = [](T a) { return std::nearbyint(a); };
  for (const Mode& mode : modes) {
    const auto call = [&](std::string_view for_float, std::string_view for_double,
                          std::string_view arguments) {
      return fmt::format("__{}_{}({})", is_float ? for_float : for_double, mode.suffix, arguments);
    };
    family.add(call("fadd", "dadd", "x, y"), WEFT_HOST(in_mode(mode, std::plus{}, x, y)));
    family.add(call("fsub", "dsub", "x, y"), WEFT_HOST(in_mode(mode, std::minus{}, x, y)));
    family.add(call("fmul", "dmul", "x, y"), WEFT_HOST(in_mode(mode, std::multiplies{}, x, y)));
    family.add(call("fdiv", "ddiv", "x, y"), WEFT_HOST(in_mode(mode, std::divides{}, x, y)));
    family.add(call("frcp", "drcp", "x"), WEFT_HOST(in_mode(mode, std::divides{}, T{1}, x)));
    family.add(call("fsqrt", "dsqrt", "x"), WEFT_HOST(in_mode(mode, root, x)));
    family.add(call("fmaf", "fma", "x, y, z"), WEFT_HOST(in_mode(mode, fused, x, y, z)));
    family.add(call("float2int", "double2int", "x"),
               WEFT_HOST(saturated<int>(in_mode(mode, whole, x))));
    family.add(call("float2uint", "double2uint", "x"),
               WEFT_HOST(saturated<unsigned>(in_mode(mode, whole, x))));
    family.add(call("float2ll", "double2ll", "x"),
               WEFT_HOST(saturated<std::int64_t>(in_mode(mode, whole, x))));
    family.add(call("float2ull", "double2ull", "x"),
               WEFT_HOST(saturated<Word>(in_mode(mode, whole, x))));
    if (!is_float) family.add(call("", "double2float", "x"), WEFT_HOST(to_real<float>(mode, x)));
  }
  const Mode& nearest = modes[0];
  family.add(is_float ? "__fmul_rn(x, y) + z" : "__dmul_rn(x, y) + z",
             WEFT_HOST(in_mode(nearest, std::multiplies{}, x, y) + z));
  if (is_float) {
    family.add("__fmaf_ieee_ru(x, y, z)", WEFT_HOST(in_mode(modes[2], fused, x, y, z)));
    family.add("__frsqrt_rn(x)", WEFT_HOST(static_cast<T>(1 / std::sqrt(x * 1.0L))));
  }

  family.add("(int)x", WEFT_HOST(saturated<int>(x)));
  family.add("(unsigned)x", WEFT_HOST(saturated<unsigned>(x)));
  family.add("(long long)x", WEFT_HOST(saturated<std::int64_t>(x)));
  family.add("(unsigned long long)x", WEFT_HOST(saturated<Word>(x)));
  family.add("(short)x", WEFT_HOST(static_cast<short>(saturated<int>(x))));
  family.add("(unsigned short)x", WEFT_HOST(static_cast<std::uint16_t>(saturated<unsigned>(x))));
  family.add("(signed char)x", WEFT_HOST(static_cast<std::int8_t>(saturated<int>(x))));
  family.add("(unsigned char)x", WEFT_HOST(static_cast<std::uint8_t>(saturated<unsigned>(x))));
  family.add("(bool)x", WEFT_HOST(x != 0));
  family.add("lrint@(x)", WEFT_HOST(saturated<std::int64_t>(std::nearbyint(x))));
  family.add("llrint@(x)", WEFT_HOST(saturated<std::int64_t>(std::nearbyint(x))));
  family.add("lround@(x)", WEFT_HOST(saturated<std::int64_t>(std::round(x))));
  family.add("llround@(x)", WEFT_HOST(saturated<std::int64_t>(std::round(x))));
  // The translator folds all but the last, which the driver's compiler may fold.
  constexpr T nan = std::numeric_limits<T>::quiet_NaN();
  family.add("(int)(T)NAN", WEFT_HOST(saturated<int>(nan)));
  family.add("(unsigned long long)(T)NAN", WEFT_HOST(saturated<Word>(nan)));
  family.add("(short)(T)NAN", WEFT_HOST(0));
  family.add("(unsigned char)(T)300", WEFT_HOST(44));
  family.add("(unsigned)(T)-5", WEFT_HOST(0));
  family.add("(short)(T)1e20f", WEFT_HOST(-1));
  family.add("first = 1e20f, (int)first", WEFT_HOST(INT_MAX));
  return family;
}

template <class Real>
Family from_integers(std::size_t random_rows) {
  const std::string real = sizeof(Real) == 4 ? "float" : "double";
  FamilyOf<Word> family{real + "_from", rows_of<Word>(random_rows)};
  for (const Mode& mode : modes) {
    const auto call = [&](std::string_view from) {
      return fmt::format("__{}2{}_{}(x)", from, real, mode.suffix);
    };
    family.add(call("ll"), WEFT_HOST(to_real<Real>(mode, static_cast<std::int64_t>(x))));
    family.add(call("ull"), WEFT_HOST(to_real<Real>(mode, x)));
    if (sizeof(Real) == 8 && mode.host != FE_TONEAREST) continue;
    family.add(call("int"), WEFT_HOST(to_real<Real>(mode, static_cast<int>(x))));
    family.add(call("uint"), WEFT_HOST(to_real<Real>(mode, static_cast<unsigned>(x))));
  }
  if constexpr (sizeof(Real) == 8) {
    family.add("__double2hiint(__longlong_as_double(x))", WEFT_HOST(static_cast<int>(x >> 32)));
    family.add("__double2loint(__longlong_as_double(x))", WEFT_HOST(static_cast<int>(x)));
    family.add("__hiloint2double(x, y)", WEFT_HOST(from_word<double>(x << 32 | (y & UINT_MAX))));
  } else {
    family.add("__float_as_int(__int_as_float(x))", WEFT_HOST(static_cast<int>(x)));
    family.add("__uint_as_float(x)", WEFT_HOST(from_word<float>(x)));
  }
  return family;
}

}  // namespace weft::test::builtins
