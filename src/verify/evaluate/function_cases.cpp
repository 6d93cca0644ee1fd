// Cases that hold every function of expressions to the host's, on zeros, infinities, NaN, denormals
// and huge numbers, and on ordinary numbers beside those in a vector. Builds are what takes the
// time, so up to 32 functions share a kernel: y has a row for each, which a tree of selects
// chooses.
#include "verify/evaluate/function_cases.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <map>
#include <numbers>
#include <utility>

#include <fmt/core.h>

#include "base/checked.hpp"
#include "fusion/formula.hpp"
#include "verify/evaluate/sine.hpp"

namespace weft::verify::evaluate {
namespace {

template <class Host>
struct Probe {
  const char* name;
  Expression on_device;
  Host (*on_host)(Host a, Host b);
  /// How far a floating result may be off, in units of its type's last place.
  double ulps = 0;
  /// Whether that is the last place of `a`, rather than of the result.
  bool errs_like_a = false;
};

#define PROBE_AS(device, host, ...)                                                  \
  Probe<Host> {                                                                      \
#device, device,                                                                 \
        []([[maybe_unused]] Host a,                                                  \
           [[maybe_unused]] Host b) { return static_cast<Host>(host); }, __VA_ARGS__ \
  }
#define PROBE(both, ...) PROBE_AS(both, both, __VA_ARGS__)
#define PROBE_STD(call, ...) PROBE_AS(call, std::call, __VA_ARGS__)
#define PROBE_CAST(Integer) PROBE_AS(cast<Integer>(a), saturated<Integer>(a), 0.5)

template <class Host>
using Pair = std::array<Host, 2>;

/// The operands, in runs of the widest vector: ordinary ones alone, then with each unusual number
/// in every other component of a or of b. Last come all pairs of unusual ones.
template <class Host>
std::vector<Pair<Host>> pairs_of(const std::array<Pair<Host>, 8>& ordinary,
                                 const std::vector<Host>& unusual) {
  std::vector<Pair<Host>> pairs;
  for (const Pair<Host>& pair : ordinary) pairs.insert(pairs.end(), 2, pair);
  for (const Host number : unusual) {
    for (const auto& [a, b] : ordinary) pairs.insert(pairs.end(), {{a, b}, {number, b}});
    for (const auto& [a, b] : ordinary) pairs.insert(pairs.end(), {{a, number}, {a, b}});
  }
  for (const Host a : unusual) {
    for (const Host b : unusual) pairs.push_back({a, b});
  }
  return pairs;
}

/// Without its operands' values, or a check. They are the rows' numbers, a and b.
template <class Host>
Case table_case(std::string_view what, const std::vector<Probe<Host>>& probes, Scalar type,
                std::size_t columns) {
  const View row = fusion::placeholder(0, Scalar::i8);
  std::vector<Expression> level;
  level.reserve(probes.size());
  for (const auto& probe : probes) level.push_back(cast(probe.on_device, fusion::value_type(type)));
  for (int bit = 1; level.size() > 1; bit *= 2) {
    const Expression is_set = (row & bit) != 0;
    std::vector<Expression> next;
    for (std::size_t i = 0; i < level.size(); i += 2)
      next.push_back(i + 1 < level.size() ? select(is_set, level[i + 1], level[i]) : level[i]);
    level = next;
  }
  const auto lowered = fusion::lower(level.front()).value();

  Case made{.description = fmt::format("{} of {}, beside unusual numbers", what, to_string(type)),
            .scalars = lowered.scalars};
  made.problem.operands[0] = {Scalar::i8, Layout::packed({probes.size(), 1})};
  made.problem.operands[1] = made.problem.operands[2] = {type, Layout::packed({columns})};
  // Each row starts a vector.
  made.problem.operands[fusion::max_inputs] = {
      type, {{probes.size(), columns}, {base::round_up(columns, 16), 1}}};
  made.problem.code[0] = lowered.formula;
  return made;
}

void number_rows(HostArray& rows) {
  rows.generate([](std::size_t row) { return static_cast<double>(row); });
}

namespace floats {

using Host = long double;

template <class Integer>
Host saturated(Host x) {
  using Limits = std::numeric_limits<Integer>;
  const auto most = static_cast<Host>(Limits::max());  // Rounded, where Host is only a double.
  return std::isnan(x) ? 0 : std::clamp<Host>(std::trunc(x), Limits::min(), most);
}

Host normal_distribution(Host x) {
  return std::erfc(-x / std::numbers::sqrt2_v<Host>) / 2;
}

std::vector<Probe<Host>> arithmetic(const View& a, const View& b) {
  return {PROBE(a + b, 0.5),
          PROBE(a - b, 0.5),
          PROBE(a * b, 0.5),
          PROBE(a / b, 2.5),
          PROBE(-a),
          PROBE(a < b),
          PROBE(a <= b),
          PROBE(a > b),
          PROBE(a >= b),
          PROBE(a == b),
          PROBE(a != b),
          PROBE_AS(a && b, a != 0 && b != 0),
          PROBE_AS(a || b, a != 0 || b != 0),
          PROBE_AS(!a, a == 0),
          PROBE_STD(isnan(a)),
          PROBE_STD(isinf(a)),
          PROBE_STD(abs(a)),
          PROBE_STD(floor(a)),
          PROBE_STD(ceil(a)),
          PROBE_STD(trunc(a)),
          PROBE_STD(round(a)),
          PROBE_STD(rint(a)),
          PROBE_AS(relu(a), a < 0 ? 0 : a),
          PROBE_AS(minimum(a, b), std::isunordered(a, b) ? a + b : std::min(a, b)),
          PROBE_AS(maximum(a, b), std::isunordered(a, b) ? a + b : std::max(a, b)),
          PROBE_CAST(std::int8_t),
          PROBE_CAST(std::uint16_t),
          PROBE_CAST(std::int32_t),
          PROBE_CAST(std::uint32_t),
          PROBE_CAST(std::int64_t),
          PROBE_CAST(std::uint64_t)};
}

/// With the errors that OpenCL allows.
std::vector<Probe<Host>> library(const View& a, const View& b) {
  return {PROBE_AS(a % b, std::fmod(a, b)),
          PROBE_STD(pow(a, b), 16),
          PROBE_STD(atan2(a, b), 6),
          PROBE_STD(sqrt(a), 3),
          PROBE_AS(rsqrt(a), 1 / std::sqrt(a), 2),
          PROBE_STD(exp(a), 3),
          PROBE_STD(exp2(a), 3),
          PROBE_STD(expm1(a), 3),
          PROBE_STD(log(a), 3),
          PROBE_STD(log2(a), 3),
          PROBE_STD(log10(a), 3),
          PROBE_STD(log1p(a), 2),
          PROBE_AS(sin(a), sine(static_cast<double>(a)), 4),
          PROBE_AS(cos(a), sine(static_cast<double>(a), 1), 4),
          PROBE_AS(tan(a), sine(static_cast<double>(a)) / sine(static_cast<double>(a), 1), 5),
          PROBE_STD(asin(a), 4),
          PROBE_STD(acos(a), 4),
          PROBE_STD(atan(a), 5),
          PROBE_STD(sinh(a), 4),
          PROBE_STD(cosh(a), 4),
          PROBE_STD(tanh(a), 5),
          PROBE_STD(asinh(a), 4),
          PROBE_STD(acosh(a), 4),
          PROBE_STD(atanh(a), 5),
          PROBE_STD(hypot(a, b), 4),
          PROBE_STD(erf(a), 16),
          PROBE_AS(sigmoid(a), 1 / (1 + std::exp(-a)), 6),
          PROBE_AS(gelu(a), a < 0 && std::isinf(a) ? 0 : a * normal_distribution(a), 3, true)};
}

struct Range {
  double least_normal, largest;
};

Range range_of(Scalar type) {
  switch (type) {
    case Scalar::f16: return {0x1p-14, 65504};
    case Scalar::bf16: return {0x1p-126, 0x1.fep127};
    case Scalar::f32: return {0x1p-126, std::numeric_limits<float>::max()};
    default: return {0x1p-1022, std::numeric_limits<double>::max()};
  }
}

std::vector<Pair<double>> operands_of(Scalar type) {
  const auto [least_normal, largest] = range_of(type);
  std::vector<double> unusual{std::numeric_limits<double>::quiet_NaN()};
  for (const double size :
       {0.0, least_normal * 2 * unit_roundoff(type), least_normal / 5, least_normal, 1.0, 1000.0,
        std::min(1e7, largest / 7), std::pow(largest, 0.75), largest, HUGE_VAL}) {
    unusual.insert(unusual.end(), {size, -size});
  }
  return pairs_of<double>({{{0.001, 2},
                            {0.3, 0.7},
                            {-0.75, 3},
                            {1.5, -2.2},
                            {2.5, 2.5},
                            {3, 2},
                            {-1.25, -0.5},
                            {9, 0.1}}},
                          unusual);
}

/// For a result that was computed within `ulps` of `size`, and then stored as `type`.
bool is_near(double result, Host exact, double ulps, Host size, Scalar type) {
  if (std::isnan(exact)) return std::isnan(result);
  const auto [least_normal, largest] = range_of(type);
  const Scalar computed = fusion::value_type(type);
  // Half a unit more, where the host's own numbers are no wider.
  const double computing = (2 * ulps + 1) * unit_roundoff(computed);
  const Host error = computing + (type == computed ? 0 : unit_roundoff(type));
  if (std::isinf(result)) return exact * (1 + error) * std::copysign(1, result) > largest;
  return !std::isinf(exact) &&
         std::abs(result - exact) <= error * std::max<Host>(size, least_normal);
}

/// OpenCL lets a device take f32's denormals as zeros, in the operands and in the result.
bool is_right(double result, const Probe<Host>& probe, double a, double b, Scalar type) {
  const auto flushed = [&](Host x) {
    return type != Scalar::f64 && std::abs(x) < 0x1p-126 ? std::copysign(Host{0}, x) : x;
  };
  for (const Host first : {Host{a}, flushed(a)}) {
    for (const Host second : {Host{b}, flushed(b)}) {
      const Host exact = probe.on_host(first, second);
      const Host size = std::abs(probe.errs_like_a && std::isfinite(a) ? a : exact);
      if (is_near(result, exact, probe.ulps, size, type) || result == flushed(exact)) return true;
    }
  }
  return false;
}

Case make_case(std::string_view what, decltype(&library) probes_of, Scalar type) {
  const auto probes = probes_of(fusion::placeholder(1, type), fusion::placeholder(2, type));
  const auto pairs = operands_of(type);
  Case made = table_case(what, probes, type, pairs.size());
  made.fill = [pairs](std::span<HostArray> operands) {
    number_rows(operands[0]);
    for (const std::size_t side : {0U, 1U})
      operands[1 + side].generate([&](std::size_t column) { return pairs[column][side]; });
  };
  made.verify_outputs = [probes, type](std::span<const HostArray> before,
                                       std::span<const HostArray> after) {
    const std::size_t columns = before[1].operand().layout.count();
    for (std::size_t row = 0; row < probes.size(); ++row) {
      const Probe<Host>& probe = probes[row];
      std::map<Pair<std::uint64_t>, double> seen;
      for (std::size_t column = 0; column < columns; ++column) {
        const double a = before[1][{column}], b = before[2][{column}];
        const double result = after[fusion::max_inputs][{row, column}];
        const auto [earlier, is_new] =
            seen.emplace(std::bit_cast<Pair<std::uint64_t>>(Pair<double>{a, b}), result);
        if (is_new
                ? is_right(result, probe, a, b, type)
                : result == earlier->second || (std::isnan(result) && std::isnan(earlier->second)))
          continue;
        return fmt::format("{} is {} for a = {} and b = {}, but {} {}", probe.name, result, a, b,
                           is_new ? "should be" : "beside other numbers it is",
                           is_new ? static_cast<double>(probe.on_host(a, b)) : earlier->second);
      }
    }
    return std::string{};
  };
  return made;
}

}  // namespace floats

namespace integers {

template <class Host>
std::uint64_t bits(Host x) {
  return static_cast<std::uint64_t>(x);
}

/// Host has 64 bits, and the type's sign. Only a result's low `width` bits count.
template <class Host, int width>
std::vector<Probe<Host>> probes_of(const View& a, const View& b) {
  return {PROBE_AS(a + b, bits(a) + bits(b)),
          PROBE_AS(a - b, bits(a) - bits(b)),
          PROBE_AS(a * b, bits(a) * bits(b)),
          PROBE_AS(-a, 0 - bits(a)),
          PROBE_AS(a / b, b == 0                  ? 0
                          : std::cmp_equal(b, -1) ? 0 - bits(a)
                                                  : bits(a / b)),
          PROBE_AS(a % b, b == 0 || std::cmp_equal(b, -1) ? 0 : a % b),
          PROBE(a & b),
          PROBE(a | b),
          PROBE(a ^ b),
          PROBE(~a),
          PROBE_AS(a << b, bits(a) << (b & (width - 1))),
          PROBE_AS(a >> b, a >> (b & (width - 1))),
          PROBE(a < b),
          PROBE(a <= b),
          PROBE(a > b),
          PROBE(a >= b),
          PROBE(a == b),
          PROBE(a != b),
          PROBE(a && b),
          PROBE(a || b),
          PROBE(!a),
          PROBE_AS(abs(a), std::cmp_less(a, 0) ? 0 - bits(a) : bits(a)),
          PROBE_AS(relu(a), std::max<Host>(a, 0)),
          PROBE_AS(floor(a), a),
          PROBE_AS(isinf(a), 0),
          PROBE_AS(clamp(a, 2, b), std::min(std::max<Host>(a, 2), b)),
          PROBE_AS(minimum(a, b), std::min(a, b)),
          PROBE_AS(maximum(a, b), std::max(a, b))};
}

template <class T>
Case make_case(Scalar type) {
  using Host = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
  using Limits = std::numeric_limits<T>;
  const auto probes =
      probes_of<Host, 8 * sizeof(T)>(fusion::placeholder(1, type), fusion::placeholder(2, type));
  const auto pairs =
      pairs_of<T>({{{100, 7}, {7, 100}, {2, 2}, {127, 3}, {5, 65}, {33, 9}, {64, 31}, {12, 4}}},
                  {0, 1, static_cast<T>(-1), static_cast<T>(-7), Limits::min(), Limits::max()});
  Case made = table_case("the operations", probes, type, pairs.size());
  made.fill = [pairs](std::span<HostArray> operands) {
    number_rows(operands[0]);
    for (std::size_t i = 0; i < 2 * pairs.size(); ++i)
      operands[1 + i % 2].data<T>()[i / 2] = pairs[i / 2][i % 2];
  };
  made.verify_outputs = [probes, pairs](std::span<const HostArray>,
                                        std::span<const HostArray> after) {
    const HostArray& y = after[fusion::max_inputs];
    for (std::size_t row = 0; row < probes.size(); ++row) {
      const T* result = y.data<T>() + row * y.operand().layout.strides[0];
      for (const auto& [a, b] : pairs) {
        const auto expected = static_cast<T>(probes[row].on_host(a, b));
        if (*result++ == expected) continue;
        return fmt::format("{} is {} for a = {} and b = {}, but should be {}", probes[row].name,
                           result[-1], a, b, expected);
      }
    }
    return std::string{};
  };
  return made;
}

}  // namespace integers

#undef PROBE_CAST
#undef PROBE_STD
#undef PROBE
#undef PROBE_AS

}  // namespace

std::vector<Case> function_cases(Scalar type) {
  return visit_scalar(type, [&]<class T>(T) -> std::vector<Case> {
    if constexpr (std::is_integral_v<T>) {
      return {integers::make_case<T>(type)};
    } else {
      return {floats::make_case("the arithmetic", floats::arithmetic, type),
              floats::make_case("the math functions", floats::library, type)};
    }
  });
}

}  // namespace weft::verify::evaluate
