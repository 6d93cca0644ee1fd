// The part of Semantics that calls CUDA's own functions.
#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "source/cuda/builtins.hpp"
#include "source/cuda/semantics.hpp"

namespace weft::source::cuda {
namespace {

constexpr std::uint64_t warp_size = 32;

std::optional<Type> fixed_type(char letter) {
  switch (letter) {
    case 'v': return Type{};
    case 'b': return bool_type();
    case 'i': return int_type();
    case 'u':
    case 'w':
    case 'M': return integer_type(4, false);
    case 'l': return integer_type(8, true);
    case 'm': return integer_type(8, false);
    case 'f': return floating_type(4);
    case 'd': return floating_type(8);
    default: return std::nullopt;
  }
}

bool is_pointer_letter(char letter) {
  return std::string_view{"ABUPQIp"}.find(letter) != std::string_view::npos;
}

bool may_point_to(char letter, const Type& item, const Type& generic) {
  switch (letter) {
    case 'A': return item.is_arithmetic() && item.bytes >= 4 && !item.is_const;
    case 'B': return item.is_integral() && item.bytes >= 4 && !item.is_const;
    case 'U': return same_type(item, integer_type(4, false)) && !item.is_const;
    case 'Q': return same_type(item, generic);
    case 'p': return true;
    case 'I': return same_type(item, int_type());
    default: return !item.is_void() && !item.is_array();
  }
}

// What R, N or T stands for in one call. No signature has two of them.
Type generic_type(const BuiltinUse& use, const Operands& arguments, const Target& target) {
  std::optional<Type> generic;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const char letter = use.builtin->signature[i + 1];
    const Type& type = arguments[i]->type;
    if (is_pointer_letter(letter) && !generic && type.element) return unqualified(*type.element);
    if (!type.is_arithmetic()) continue;
    if (letter == 'T') return promoted(type);
    if (letter != 'R' && letter != 'N') continue;
    const bool is_single = use.is_single || !target.has_fp64 || same_type(type, floating_type(4));
    const Type own = letter == 'N' ? promoted(type) : floating_type(is_single ? 4 : 8);
    generic = generic ? common_type(*generic, own) : own;
  }
  return generic.value_or(int_type());
}

// `__float2int_rn` and its kin.
struct RoundingConversion {
  Type from;
  Type to;
  std::string pattern;
};

std::optional<RoundingConversion> find_conversion(std::string_view name, const Target& target) {
  const auto type_named = [&](std::string_view word) -> std::optional<Type> {
    constexpr std::array<std::string_view, 6> words{"int", "uint", "ll", "ull", "float", "double"};
    const auto index = static_cast<std::size_t>(std::ranges::find(words, word) - words.begin());
    return index < (target.has_fp64 ? 6U : 5U) ? fixed_type("iulmfd"[index]) : std::nullopt;
  };
  const std::size_t two = name.find('2');
  const std::size_t suffix = name.rfind("_r");
  if (!name.starts_with("__") || suffix == name.npos || two > suffix || suffix + 3 != name.size()) {
    return std::nullopt;
  }
  const auto from = type_named(name.substr(2, two - 2));
  const auto to = type_named(name.substr(two + 1, suffix - two - 1));
  const std::size_t mode = std::string_view{"nzud"}.find(name.back());
  if (!from || !to || mode == name.npos) return std::nullopt;
  return RoundingConversion{
      *from, *to,
      fmt::format("convert_$T{}_rt{}($0)", to->is_floating() ? "" : "_sat", "ezpn"[mode])};
}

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

bool Semantics::is_builtin_function(std::string_view name) {
  return name == "printf" || find_builtin(name) || find_conversion(name, module_.target) ||
         (name.starts_with("make_") && module_.vector_type(name.substr(5)));
}

Operand Semantics::builtin_variable(std::string_view name, Position at) {
  if (name == "warpSize") return constant(integer_constant(warp_size), at);
  const std::string_view function = name == "threadIdx"  ? "get_local_id"
                                    : name == "blockIdx" ? "get_group_id"
                                    : name == "blockDim" ? "get_local_size"
                                    : name == "gridDim"  ? "get_num_groups"
                                                         : "";
  if (function.empty()) return nullptr;
  Operands fields;
  for (int axis = 0; axis < 3; ++axis) {
    fields.push_back(operation(integer_type(4, false),
                               fmt::format("((uint){}({}))", function, axis), {}, at,
                               name == "threadIdx" ? Cooperation::varying : Cooperation::none));
  }
  return convert(braces(fields, at), *module_.vector_type("uint3"));
}

Operand Semantics::builtin_call(std::string_view name, const Operands& arguments, Position at) {
  if (name == "printf") return print(arguments, at);
  const auto is_number = [](Operand argument) { return argument->type.is_arithmetic(); };
  if (const auto vector =
          name.starts_with("make_") ? module_.vector_type(name.substr(5)) : std::nullopt) {
    const bool fits = arguments.size() == vector->record->fields.size() &&
                      std::ranges::all_of(arguments, is_number);
    return fits ? convert(braces(arguments, at), *vector) : nullptr;
  }
  if (const auto conversion = find_conversion(name, module_.target)) {
    if (arguments.size() != 1 || !is_number(arguments[0])) return nullptr;
    return operation(conversion->to, conversion->pattern, {convert(arguments[0], conversion->from)},
                     at);
  }
  const auto use = find_builtin(name);
  return use ? table_call(*use, arguments, at) : nullptr;
}

Operand Semantics::table_call(const BuiltinUse& use, Operands arguments, Position at) {
  const Builtin& builtin = *use.builtin;
  const std::string_view letters = builtin.signature.substr(1);
  if (arguments.size() + 1 == letters.size() && (letters.back() == 'w' || letters.back() == 'M')) {
    arguments.push_back(constant(integer_constant(letters.back() == 'w' ? warp_size : ~0U), at));
  }
  if (arguments.size() != letters.size()) return nullptr;
  if (builtin.signature.find('d') != letters.npos && !module_.target.has_fp64) {
    throw Refusal{at, "this device has no double precision"};
  }
  const Type generic = generic_type(use, arguments, module_.target);
  for (std::size_t i = 0; i < letters.size(); ++i) {
    const Type& given = arguments[i]->type;
    if (is_pointer_letter(letters[i])) {
      if (!given.element || !may_point_to(letters[i], *given.element, generic)) return nullptr;
      arguments[i] = value(arguments[i]);
    } else {
      const Type wanted = fixed_type(letters[i]).value_or(generic);
      if (match(*arguments[i], wanted) == Match::none) return nullptr;
      arguments[i] = convert(arguments[i], wanted);
    }
  }

  if (builtin.support == Support::atomics && generic.bytes == 8 &&
      !module_.target.has_int64_atomics) {
    throw Refusal{at, "this device has no atomics of 64 bits"};
  }
  // These two are common in array bounds.
  if ((use.stem == "min" || use.stem == "max") && generic.is_integral() &&
      std::ranges::all_of(arguments, &Expression::is_constant)) {
    const Operand is_first = binary(use.stem == "min" ? "<" : ">", arguments[0], arguments[1], at);
    return choice(is_first, arguments[0], arguments[1], at);
  }
  std::string pattern{builtin.pattern};
  if (const auto place = pattern.find("$F"); place != pattern.npos)
    pattern.replace(place, 2, use.stem);
  if (builtin.support) module_.support.insert(*builtin.support);
  return operation(fixed_type(builtin.signature[0]).value_or(generic), pattern,
                   std::move(arguments), at, builtin.cooperation);
}

// OpenCL's printf has no `ll` or `z`, and takes only literals as strings.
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
  return operation(int_type(), "printf($*)", converted, at, Cooperation::varying);
}

}  // namespace weft::source::cuda
