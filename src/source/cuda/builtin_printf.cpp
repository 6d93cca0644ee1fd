// The part of Semantics that calls printf.
#include <fmt/core.h>

#include "source/cuda/semantics.hpp"

namespace weft::source::cuda {
namespace {

// One `%...` of a format, split round its length modifier.
struct Placeholder {
  std::string_view head;
  std::string_view length;
  char conversion;
};

Placeholder take_placeholder(std::string_view& format, Position at) {
  const std::size_t length = format.find_first_not_of("-+ #.0123456789", 1);
  const std::size_t last = format.find_first_not_of("hlzjt", length);
  if (last == format.npos ||
      std::string_view{"diouxXcfFeEgGaAsp%"}.find(format[last]) == format.npos) {
    throw Refusal{at, "printf cannot print this format in OpenCL"};
  }
  const Placeholder taken{format.substr(0, length), format.substr(length, last - length),
                          format[last]};
  format.remove_prefix(last + 1);
  return taken;
}

}  // namespace

// OpenCL's printf has no `ll` or `z`, and takes only literals as strings. CUDA's gives the number
// of arguments that its format took.
Operand Semantics::print(const Operands& arguments, Position at) {
  const auto literal = [&](Operand argument) {
    if (argument->kind == Expression::Kind::string) return argument;
    throw Refusal{argument->at, "printf takes only literal strings in OpenCL"};
  };
  if (arguments.empty()) return nullptr;
  std::string_view rest = literal(arguments[0])->pattern;
  std::string format;
  Operands converted{nullptr};
  while (!rest.empty()) {
    if (rest.front() != '%') {
      format += rest.front();
      rest.remove_prefix(1);
      continue;
    }
    const auto [head, length, conversion] = take_placeholder(rest, at);
    const bool is_integer = std::string_view{"diouxXc"}.find(conversion) != rest.npos;
    const bool is_long = is_integer && !length.empty() && length[0] != 'h';
    format += fmt::format("{}{}{}", head, is_long ? "l" : "", conversion);
    if (conversion == '%') continue;
    if (converted.size() == arguments.size()) throw Refusal{at, "printf has too few arguments"};
    const Operand argument = arguments[converted.size()];
    if (is_integer) {
      const std::size_t bytes = is_long ? 8 : length.empty() ? 4 : length.size() == 1 ? 2 : 1;
      const Type type = integer_type(bytes, conversion == 'd' || conversion == 'i');
      converted.push_back(convert(cast(argument, type, at), promoted(type)));
    } else if (conversion == 's' || conversion == 'p') {
      converted.push_back(conversion == 's' ? literal(argument) : value(argument));
    } else {
      converted.push_back(convert(argument, floating_type(module_.target.has_fp64 ? 8 : 4)));
    }
  }
  converted[0] = string(format, at);
  Operand printed = operation({}, "((void)printf($*))", converted, at, Cooperation::varying);
  for (std::size_t unused = converted.size(); unused < arguments.size(); ++unused) {
    printed = comma(cast(arguments[unused], {}, at), printed, at);
  }
  return comma(printed, constant(integer_constant(converted.size() - 1), at), at);
}

}  // namespace weft::source::cuda
