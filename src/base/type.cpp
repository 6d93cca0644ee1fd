#include <weft/type.hpp>

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace weft {
namespace {

struct ScalarNames {
  std::string_view brief;
  std::string_view opencl;
};

// In the order of Scalar.
constexpr std::array<ScalarNames, 12> scalar_names{{{"opaque", "void"},
                                                    {"i8", "char"},
                                                    {"u8", "uchar"},
                                                    {"i16", "short"},
                                                    {"u16", "ushort"},
                                                    {"i32", "int"},
                                                    {"u32", "uint"},
                                                    {"i64", "long"},
                                                    {"u64", "ulong"},
                                                    {"f16", "half"},
                                                    {"f32", "float"},
                                                    {"f64", "double"}}};

std::optional<Scalar> find_scalar(std::string_view name, std::string_view ScalarNames::*spelling) {
  const auto* found =
      std::ranges::find(scalar_names.begin() + 1, scalar_names.end(), name, spelling);
  if (found == scalar_names.end()) return std::nullopt;
  return static_cast<Scalar>(found - scalar_names.begin());
}

}  // namespace

std::string_view to_string(Scalar scalar) {
  return scalar_names[static_cast<std::size_t>(scalar)].brief;
}

std::optional<Scalar> parse_scalar(std::string_view name) {
  return find_scalar(name, &ScalarNames::brief);
}

std::string to_string(Type type) {
  if (type.scalar == Scalar::opaque && type.bytes != 0) {
    return fmt::format("struct of {} bytes", type.bytes);
  }
  const std::string name{scalar_names[static_cast<std::size_t>(type.scalar)].opencl};
  return type.lanes == 1 ? name : name + std::to_string(type.lanes);
}

std::optional<Type> parse_type(std::string_view name) {
  const std::size_t digits = std::min(name.find_first_of("0123456789"), name.size());
  const auto scalar = find_scalar(name.substr(0, digits), &ScalarNames::opencl);
  if (!scalar) return std::nullopt;
  if (digits == name.size()) return Type::of(*scalar);
  for (const std::size_t lanes : {2U, 3U, 4U, 8U, 16U}) {
    if (name.substr(digits) == std::to_string(lanes)) return Type::of(*scalar, lanes);
  }
  return std::nullopt;
}

Half::Half(double value) {
  const double magnitude = std::abs(value);
  unsigned pattern = 0x7c00;  // Infinity.
  if (std::isnan(value)) {
    pattern = 0x7e00;
  } else if (magnitude < 65520) {
    // Counted in units of the last place, a carry out of the fraction lands in the exponent.
    const int exponent = magnitude < 0x1p-14 ? -14 : std::ilogb(magnitude);
    const auto units = static_cast<unsigned>(std::nearbyint(std::ldexp(magnitude, 10 - exponent)));
    pattern = (static_cast<unsigned>(exponent + 14) << 10) + units;
  }
  bits = static_cast<std::uint16_t>(pattern | (std::signbit(value) ? 0x8000U : 0U));
}

Half::operator float() const {
  const int exponent = (bits >> 10) & 0x1f;
  const int fraction = bits & 0x3ff;
  float magnitude = fraction == 0 ? INFINITY : NAN;
  if (exponent != 0x1f) {
    const int units = exponent == 0 ? fraction : fraction + 0x400;
    magnitude = std::ldexp(static_cast<float>(units), std::max(exponent, 1) - 25);
  }
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

}  // namespace weft
