#include "source/cuda/constant.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "base/text.hpp"

namespace weft::source::cuda {
namespace {

template <class T>
std::optional<Constant> compare(std::string_view operation, T a, T b) {
  const auto truth = [](bool value) { return integer_constant(value, bool_type()); };
  if (operation == "==") return truth(a == b);
  if (operation == "!=") return truth(a != b);
  if (operation == "<") return truth(a < b);
  if (operation == ">") return truth(a > b);
  if (operation == "<=") return truth(a <= b);
  if (operation == ">=") return truth(a >= b);
  return std::nullopt;
}

// A double holds more than twice a float's digits, so rounding twice is the same as rounding once.
std::optional<Constant> fold_floating(std::string_view operation, const Type& type, double a,
                                      double b) {
  if (operation == "+") return floating_constant(a + b, type);
  if (operation == "-") return floating_constant(a - b, type);
  if (operation == "*") return floating_constant(a * b, type);
  if (operation == "/") return floating_constant(a / b, type);
  return compare(operation, a, b);
}

std::optional<Constant> fold_integer(std::string_view operation, const Constant& left,
                                     std::uint64_t b) {
  const Type& type = left.type;
  const std::uint64_t a = left.bits;
  const auto signed_a = static_cast<std::int64_t>(a);
  const auto signed_b = static_cast<std::int64_t>(b);
  const auto result = [&](auto bits) {
    return integer_constant(static_cast<std::uint64_t>(bits), type);
  };
  if (operation == "+") return result(a + b);
  if (operation == "-") return result(a - b);
  if (operation == "*") return result(a * b);
  if (operation == "&") return result(a & b);
  if (operation == "|") return result(a | b);
  if (operation == "^") return result(a ^ b);
  if (operation == "<<") return result(b < 64 ? a << b : 0);
  if (operation == ">>") {
    if (type.is_signed) return result(signed_a >> std::min<std::uint64_t>(b, 63));
    return result(b < 64 ? a >> b : 0);
  }
  if (operation == "/" || operation == "%") {
    const bool divides = operation == "/";
    if (b == 0) return std::nullopt;
    if (!type.is_signed) return result(divides ? a / b : a % b);
    if (signed_b == -1) return result(divides ? 0 - a : 0);
    return result(divides ? signed_a / signed_b : signed_a % signed_b);
  }
  return type.is_signed ? compare(operation, signed_a, signed_b) : compare(operation, a, b);
}

// PTX converts to 32 or 64 bits, and a narrower type then takes the low bits.
std::uint64_t saturate(double real, const Type& type) {
  const int digits = (type.bytes == 8 ? 64 : 32) - (type.is_signed ? 1 : 0);
  const std::uint64_t largest = ~std::uint64_t{0} >> (64 - digits);
  const double limit = std::ldexp(1.0, digits);
  if (real >= limit) return largest;
  if (real > 0) return static_cast<std::uint64_t>(real);
  if (!type.is_signed || std::isnan(real)) return 0;
  return real <= -limit ? ~largest : 0 - static_cast<std::uint64_t>(-real);
}

template <class Real>
std::optional<Constant> parse_real(std::string_view digits, bool is_hexadecimal) {
  Real value = 0;
  const char* const end = digits.data() + digits.size();
  const auto format = is_hexadecimal ? std::chars_format::hex : std::chars_format::general;
  const auto [stop, error] = std::from_chars(digits.data(), end, value, format);
  if (stop != end || error == std::errc::invalid_argument) return std::nullopt;
  if (error == std::errc::result_out_of_range) {
    const bool is_tiny = digits.find('-') != std::string_view::npos || digits.starts_with("0.");
    value = is_tiny ? 0 : std::numeric_limits<Real>::infinity();
  }
  return floating_constant(value, floating_type(sizeof(Real)));
}

std::optional<Constant> parse_integer(std::string_view digits, int radix) {
  std::uint64_t value = 0;
  const char* const end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, value, radix);
  const std::string_view suffix{stop, static_cast<std::size_t>(end - stop)};
  if (error != std::errc{} || suffix.size() > 3) return std::nullopt;
  if (suffix.find_first_not_of("ul") != std::string_view::npos) return std::nullopt;

  const bool is_unsigned = suffix.find('u') != std::string_view::npos;
  if (suffix.find('l') == std::string_view::npos) {
    if (!is_unsigned && value >> 31 == 0) return integer_constant(value);
    if ((is_unsigned || radix != 10) && value >> 32 == 0) {
      return integer_constant(value, integer_type(4, false));
    }
  }
  return integer_constant(value, integer_type(8, !is_unsigned && value >> 63 == 0));
}

// Takes the escape sequence that follows a backslash off the front of `text`.
char take_escape(std::string_view& text, Position at) {
  constexpr std::string_view letters = "abfnrtv\\'\"?";
  constexpr std::string_view meanings = "\a\b\f\n\r\t\v\\'\"?";
  if (const auto index = text.empty() ? text.npos : letters.find(text[0]); index != text.npos) {
    text.remove_prefix(1);
    return meanings[index];
  }
  const bool is_hexadecimal = text.starts_with('x');
  if (is_hexadecimal) text.remove_prefix(1);
  const std::string_view digits = is_hexadecimal ? text : text.substr(0, 3);
  unsigned code = 0;
  const auto [stop, error] =
      std::from_chars(digits.data(), digits.data() + digits.size(), code, is_hexadecimal ? 16 : 8);
  if (error != std::errc{}) throw Refusal{at, "this escape sequence is not supported"};
  text.remove_prefix(static_cast<std::size_t>(stop - digits.data()));
  return static_cast<char>(code);
}

}  // namespace

Constant integer_constant(std::uint64_t bits, const Type& type) {
  if (type.is_bool()) return {.type = bool_type(), .bits = bits != 0};
  const std::size_t unused = 64 - 8 * type.bytes;
  bits <<= unused;
  bits = type.is_signed ? static_cast<std::uint64_t>(static_cast<std::int64_t>(bits) >> unused)
                        : bits >> unused;
  return {.type = unqualified(type), .bits = bits};
}

Constant floating_constant(double real, const Type& type) {
  return {.type = unqualified(type), .real = type.bytes == 4 ? static_cast<float>(real) : real};
}

Constant convert_constant(const Constant& value, const Type& type) {
  if (type.is_bool()) return integer_constant(value.is_true(), type);
  if (type.is_integral()) {
    return integer_constant(value.type.is_floating() ? saturate(value.real, type) : value.bits,
                            type);
  }
  if (value.type.is_floating()) return floating_constant(value.real, type);
  const std::uint64_t size = value.is_negative() ? 0 - value.bits : value.bits;
  const double real = type.bytes == 4 ? static_cast<float>(size) : static_cast<double>(size);
  return floating_constant(value.is_negative() ? -real : real, type);
}

std::optional<Constant> fold(std::string_view operation, const Constant& a, const Constant& b) {
  return a.type.is_floating() ? fold_floating(operation, a.type, a.real, b.real)
                              : fold_integer(operation, a, b.bits);
}

Constant parse_number(std::string_view text, Position at) {
  std::string plain = base::lowercase(text);
  std::erase(plain, '\'');
  std::string_view digits = plain;
  const bool is_hexadecimal = digits.starts_with("0x");
  const bool is_binary = digits.starts_with("0b");
  if (is_hexadecimal || is_binary) digits.remove_prefix(2);

  std::optional<Constant> value;
  if (digits.find_first_of(is_hexadecimal ? "p" : ".e") == std::string_view::npos) {
    const int radix = is_hexadecimal ? 16 : is_binary ? 2 : digits.starts_with('0') ? 8 : 10;
    value = parse_integer(digits, radix);
  } else if (digits.ends_with('f')) {
    value = parse_real<float>(digits.substr(0, digits.size() - 1), is_hexadecimal);
  } else {
    // Device code treats a long double as a double.
    if (digits.ends_with('l')) digits.remove_suffix(1);
    value = parse_real<double>(digits, is_hexadecimal);
  }
  if (!value) throw Refusal{at, fmt::format("'{}' is not a valid number", text)};
  return *value;
}

std::string parse_quoted(std::string_view text, Position at) {
  if (text.size() < 2 || text.front() != text.back() || (text[0] != '"' && text[0] != '\'')) {
    throw Refusal{at, "only plain string and character literals are supported"};
  }
  text = text.substr(1, text.size() - 2);
  std::string bytes;
  while (!text.empty()) {
    const char next = text.front();
    text.remove_prefix(1);
    bytes += next == '\\' ? take_escape(text, at) : next;
  }
  return bytes;
}

std::string opencl_literal(const Constant& value) {
  const Type& type = value.type;
  const std::string name = opencl_scalar_name(type);
  if (type.is_floating()) {
    if (std::isnan(value.real)) return fmt::format("(({})0 / 0)", name);
    const std::string_view sign = std::signbit(value.real) ? "-" : "";
    // NVIDIA's INFINITY is a call, which cannot initialise a table.
    if (std::isinf(value.real)) return fmt::format("({}({})__builtin_inff())", sign, name);
    const double size = std::fabs(value.real);
    return type.bytes == 4 ? fmt::format("({}{:.8e}f)", sign, size)
                           : fmt::format("({}{:.16e})", sign, size);
  }
  const std::string_view suffix = type.bytes < 8 ? "" : "L";
  if (!type.is_signed && type.bytes >= 4) return fmt::format("{}U{}", value.bits, suffix);
  if (!value.is_negative()) return fmt::format("{}{}", value.bits, suffix);
  // The most negative value has no literal of its own type.
  if (integer_constant(0 - value.bits, promoted(type)).is_negative()) {
    return fmt::format("(~{}{})", ~value.bits, suffix);
  }
  return fmt::format("(-{}{})", 0 - value.bits, suffix);
}

std::string opencl_literal(std::string_view bytes) {
  std::string text = "\"";
  for (const char byte : bytes) {
    const bool is_plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '?';
    text += is_plain ? std::string{byte} : fmt::format("\\{:03o}", static_cast<std::uint8_t>(byte));
  }
  return text + '"';
}

}  // namespace weft::source::cuda
