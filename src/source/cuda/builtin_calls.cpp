// The part of Semantics that calls CUDA's own functions.
#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "source/cuda/builtins.hpp"
#include "source/cuda/inline_ptx.hpp"
#include "source/cuda/semantics.hpp"
#include "source/cuda/single_precision.hpp"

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
  return std::string_view{"ABUPCQIFZp"}.find(letter) != std::string_view::npos;
}

bool may_point_to(char letter, const Type& item, const Type& generic) {
  switch (letter) {
    case 'A': return item.is_arithmetic() && item.bytes >= 4 && !item.is_const;
    case 'B': return item.is_integral() && item.bytes >= 4 && !item.is_const;
    case 'U': return same_type(item, integer_type(4, false)) && !item.is_const;
    case 'Q': return same_type(item, generic);
    case 'p': return true;
    case 'I': return same_type(item, int_type());
    case 'F': return same_type(item, floating_type(4));
    case 'Z': return item.is_bool();
    default: return !item.is_void() && !item.is_array();
  }
}

bool is_packed_word(const Type& type) {
  return type.is_native_vector() && type.record->bytes == 4;
}

// No signature has two kinds of letter for it.
Type generic_type(const BuiltinUse& use, const Operands& arguments, const Target& target) {
  std::optional<Type> generic;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const char letter = use.signature[i + 1];
    const Type& type = arguments[i]->type;
    if (is_pointer_letter(letter) && !generic && type.element) return unqualified(*type.element);
    if (letter == 'V' && is_packed_word(type)) {
      return integer_type(4, type.record->fields[0].type.is_signed);
    }
    if (!type.is_arithmetic()) continue;
    if (letter == 'V') return integer_type(4, promoted(type).is_signed);
    if (letter == 'T') return promoted(type);
    if (letter != 'D' && letter != 'R' && letter != 'N') continue;
    const bool is_single = use.is_single || (!target.has_fp64 && target.has_single_literals) ||
                           (letter == 'R' && same_type(type, floating_type(4)));
    const Type own = letter == 'N' ? promoted(type) : floating_type(is_single ? 4 : 8);
    generic = generic ? common_type(*generic, own) : own;
  }
  return generic.value_or(int_type());
}

// Null if it does not suit the letter.
Operand as_parameter(Semantics& make, Operand argument, char letter, const Type& generic) {
  const Type& given = argument->type;
  if (is_pointer_letter(letter)) {
    if (!given.element || !may_point_to(letter, *given.element, generic)) return nullptr;
    const Operand pointer = make.value(argument);
    if (letter != 'C') return pointer;
    const Type item = qualified(*given.element, false, true);
    return make.cast(pointer, pointer_to(item, *pointer->type.space, pointer->at), pointer->at);
  }
  if (letter == 'V' && is_packed_word(given)) {
    return make.operation(generic, "as_$T($0)", {argument}, argument->at);
  }
  const Type wanted = fixed_type(letter).value_or(generic);
  return match(*argument, wanted) == Match::none ? nullptr : make.convert(argument, wanted);
}

// Fills in what only the call's own types decide.
std::string pattern_of(const BuiltinUse& use, const Type& generic) {
  std::string pattern;
  for (std::size_t i = 0; i < use.pattern.size(); ++i) {
    if (use.pattern[i] != '$') {
      pattern += use.pattern[i];
      continue;
    }
    switch (const char placeholder = use.pattern[++i]) {
      case 'F': pattern += use.stem; break;
      case 'G': pattern += opencl_scalar_name(generic); break;
      case 't': pattern += ptx_type_name(generic); break;
      case 'U': pattern += generic.is_signed ? "" : "u"; break;
      default: pattern += {'$', placeholder};
    }
  }
  return pattern;
}

// Whether it is `__ldcg` or its like, on something that one instruction moves.
bool has_cache_operator(const BuiltinUse& use, const Operands& arguments, const Type& item) {
  return use.signature.find('C') != std::string::npos &&
         arguments[0]->type.space->get() == Space::global &&
         (item.is_arithmetic() || (item.is_native_vector() && item.record->bytes <= 16));
}

// The same call as another function or as an operator, where that is better. Else null.
Operand in_other_terms(Semantics& make, const BuiltinUse& use, const Operands& arguments,
                       const Target& target, Position at) {
  if (use.stem == "fdivide" && !target.has_exact_division)
    return make.binary("/", arguments[0], arguments[1], at);
  if (use.stem == "sqrt" && arguments[0]->type.bytes == 4 && !target.has_exact_division) {
    return make.builtin_call("__fsqrt_rn", arguments, at);
  }
  if (use.signature[0] == 'N' && arguments[0]->type.is_floating()) {
    return make.builtin_call(fmt::format("f{}", use.stem), arguments, at);
  }
  if (!target.has_fp64) {
    if (const Operand alike = call_on_floats(make, use.stem, arguments, at)) return alike;
  }
  // These two are common in array bounds.
  if ((use.stem == "min" || use.stem == "max") &&
      std::ranges::all_of(arguments, &Expression::is_constant)) {
    const Operand is_first =
        make.binary(use.stem == "min" ? "<" : ">", arguments[0], arguments[1], at);
    return make.choice(is_first, arguments[0], arguments[1], at);
  }
  return nullptr;
}

bool repeats_an_operand(std::string_view pattern, std::size_t operands) {
  for (std::size_t i = 0; i < operands; ++i) {
    const std::string placeholder = fmt::format("${}", i);
    if (pattern.find(placeholder) != pattern.rfind(placeholder)) return true;
  }
  return false;
}

// Stores the operands in temporaries and leaves those in their places. Gives the stores.
Operands store_in_temporaries(Semantics& make, Operands& operands, bool constants_too = false) {
  Operands stores;
  for (Operand& operand : operands) {
    if (operand->is_constant() && !constants_too) continue;
    const Operand kept = make.temporary(operand->type, operand->at);
    stores.push_back(make.assign("=", kept, operand, operand->at));
    operand = kept;
  }
  return stores;
}

Operand preceded_by(Semantics& make, const Operands& steps, Operand last) {
  const auto prepend = [&](Operand rest, Operand step) { return make.comma(step, rest, rest->at); };
  return std::accumulate(steps.rbegin(), steps.rend(), last, prepend);
}

// The predicate is stored apart from the exchange, which idle threads join with no pointer.
Operand with_predicate(Semantics& make, Operand peers, Operand pointer, Position at) {
  if (peers == nullptr || !pointer->type.element ||
      !may_point_to('I', *pointer->type.element, {})) {
    return nullptr;
  }
  Operands kept{peers};
  Operands steps = store_in_temporaries(make, kept);
  steps.push_back(make.assign("=", make.indirection(pointer, at), make.condition(kept[0]), at));
  return preceded_by(make, steps, kept[0]);
}

}  // namespace

bool Semantics::is_builtin_function(std::string_view name) {
  return name == "printf" || find_builtin(name, module_.target) ||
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
  const auto use = find_builtin(name, module_.target);
  if (!use) return nullptr;
  if (name != "__match_all_sync") return table_call(*use, arguments, at);
  if (arguments.size() != 3) return nullptr;
  return with_predicate(*this, table_call(*use, {arguments[0], arguments[1]}, at), arguments[2],
                        at);
}

Operand Semantics::rounded_quotient(Operand dividend, Operand divisor, Position at) {
  Operands operands{dividend, divisor};
  const Type type = unqualified(dividend->type);
  if (!type.is_record()) return builtin_call("__fdiv_rn", operands, at);
  const Operands stores = store_in_temporaries(*this, operands);
  Operands quotients;
  for (const Field& field : type.record->fields) {
    quotients.push_back(rounded_quotient(member(operands[0], field.name, at),
                                         member(operands[1], field.name, at), at));
  }
  return preceded_by(*this, stores, convert(braces(quotients, at), type));
}

Operand Semantics::table_call(const BuiltinUse& use, Operands arguments, Position at) {
  const Target& target = module_.target;
  const std::string_view letters = std::string_view{use.signature}.substr(1);
  if (arguments.size() + 1 == letters.size() && (letters.back() == 'w' || letters.back() == 'M')) {
    arguments.push_back(constant(integer_constant(letters.back() == 'w' ? warp_size : ~0U), at));
  }
  if (arguments.size() != letters.size()) return nullptr;
  if (use.signature.find('d') != std::string::npos && !target.has_fp64) {
    throw Refusal{at, "this device has no double precision"};
  }
  const Type generic = generic_type(use, arguments, target);
  for (std::size_t i = 0; i < letters.size(); ++i) {
    arguments[i] = as_parameter(*this, arguments[i], letters[i], generic);
    if (arguments[i] == nullptr) return nullptr;
  }
  if (use.support == Support::atomics && generic.bytes == 8 && !target.has_int64_atomics) {
    throw Refusal{at, "this device has no atomics of 64 bits"};
  }
  if (const Operand other = in_other_terms(*this, use, arguments, target, at)) return other;

  if (use.support) module_.support.insert(*use.support);
  const Type result = fixed_type(use.signature[0]).value_or(generic);
  std::string pattern = pattern_of(use, generic);
  if (pattern.find('(') == std::string::npos) {
    pattern = ptx_pattern(pattern, result, arguments);
  } else if (target.inline_ptx && has_cache_operator(use, arguments, generic)) {
    const std::string_view cache_operator = use.stem.substr(use.stem.size() - 2);
    pattern = result.is_void() ? ptx_store_pattern(cache_operator, generic)
                               : ptx_load_pattern(cache_operator, generic);
  }
  const Operands stores = use.needs_variables || repeats_an_operand(pattern, arguments.size())
                              ? store_in_temporaries(*this, arguments, use.needs_variables)
                              : Operands{};
  Expression call = *operation(result, pattern, std::move(arguments), at, use.cooperation);
  call.takes_mask = use.stem.ends_with("_sync") || use.stem == "__syncwarp";
  return preceded_by(*this, stores, module_.add(std::move(call)));
}

}  // namespace weft::source::cuda
