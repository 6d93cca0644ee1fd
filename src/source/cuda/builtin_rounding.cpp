// The built-in functions whose names end in a rounding mode. NVIDIA's GPUs have an instruction for
// each. Other devices round to nearest themselves, and in the other modes by integer arithmetic.
#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "source/cuda/builtins.hpp"
#include "source/cuda/inline_ptx.hpp"

namespace weft::source::cuda {
namespace {

struct RoundingMode {
  std::string_view suffix;
  std::string_view ptx;
  /// Its name in cuda/rounding.cl.
  std::string_view constant;
  /// The function that rounds to a whole number in this way.
  std::string_view to_whole;

  bool is_nearest() const { return suffix == "_rn"; }
};

constexpr auto rounding_modes = std::to_array<RoundingMode>({
    {"_rn", "rn", "WEFT_TO_NEAREST", "rint"},
    {"_rz", "rz", "WEFT_TOWARD_ZERO", "trunc"},
    {"_ru", "rp", "WEFT_UPWARD", "ceil"},
    {"_rd", "rm", "WEFT_DOWNWARD", "floor"},
});

struct RoundedOperation {
  std::string_view for_float;
  std::string_view for_double;
  std::size_t operands;
  /// Empty if there is none; the operation then rounds to nearest only.
  std::string_view instruction;
  /// In any mode, in terms of the exact values {0} to {2} and the mode {3}.
  std::string_view exact;
  /// To nearest, on a device with doubles.
  std::string_view nearest;
  std::optional<Support> nearest_support{};
};

constexpr auto rounded_operations = std::to_array<RoundedOperation>({
    {"__fadd", "__dadd", 2, "add", "weft_exact_sum({0}, {1}, {3})", "weft_add_$T($*)",
     Support::intrinsics},
    {"__fsub", "__dsub", 2, "sub", "weft_exact_sum({0}, weft_exact_negative({1}), {3})",
     "weft_add_$T($0, -$1)", Support::intrinsics},
    {"__fmul", "__dmul", 2, "mul", "weft_exact_product({0}, {1})", "weft_multiply_$T($*)",
     Support::intrinsics},
    {"__fmaf", "__fma", 3, "fma", "weft_exact_fma({0}, {1}, {2}, {3})", "fma($*)"},
    {"__fmaf_ieee", "", 3, "fma", "weft_exact_fma({0}, {1}, {2}, {3})", "fma($*)"},
    {"__fdiv", "__ddiv", 2, "div", "weft_exact_quotient({0}, {1})", "weft_divide_$T($*)",
     Support::intrinsics},
    {"__frcp", "__drcp", 1, "rcp", "weft_exact_quotient(weft_exact_ulong(1), {0})",
     "weft_divide_$T(1, $0)", Support::intrinsics},
    {"__fsqrt", "__dsqrt", 1, "sqrt", "weft_exact_root({0})", "weft_root_$T($0)",
     Support::intrinsics},
    {"__frsqrt", "", 1, "", "weft_exact_quotient(weft_exact_ulong(1), weft_exact_root({0}))",
     "(($T)(1 / sqrt((double)$0)))"},
});

BuiltinUse in_software(std::string signature, std::string_view exact, const RoundingMode& mode) {
  return {std::move(signature), fmt::format("weft_round_$T({}, {})", exact, mode.constant),
          Support::rounding};
}

std::optional<BuiltinUse> find_operation(std::string_view stem, const RoundingMode& mode,
                                         const Target& target) {
  const auto found = std::ranges::find_if(rounded_operations, [&](const RoundedOperation& known) {
    return stem == known.for_float || stem == known.for_double;
  });
  if (found == rounded_operations.end()) return std::nullopt;
  if (found->instruction.empty() && !mode.is_nearest()) return std::nullopt;
  const bool is_float = stem == found->for_float;
  const std::string signature(found->operands + 1, is_float ? 'f' : 'd');
  // With its mode written out, the assembler does not fuse an instruction with a neighbour.
  if (target.inline_ptx && !found->instruction.empty()) {
    return BuiltinUse{signature,
                      fmt::format("{}.{}.f{}", found->instruction, mode.ptx, is_float ? 32 : 64)};
  }
  // A device without doubles may also lack subnormal floats, or divide inexactly.
  if (mode.is_nearest() && target.has_fp64) {
    return BuiltinUse{signature, std::string{found->nearest}, found->nearest_support};
  }
  return in_software(signature,
                     fmt::format(fmt::runtime(found->exact), "weft_exact_$T($0)",
                                 "weft_exact_$T($1)", "weft_exact_$T($2)", mode.constant),
                     mode);
}

struct ConvertedType {
  std::string_view name;
  char letter;
  Type type;
};

std::optional<ConvertedType> converted_type(std::string_view name) {
  for (const ConvertedType& known : {ConvertedType{"int", 'i', integer_type(4, true)},
                                     {"uint", 'u', integer_type(4, false)},
                                     {"ll", 'l', integer_type(8, true)},
                                     {"ull", 'm', integer_type(8, false)},
                                     {"float", 'f', floating_type(4)},
                                     {"double", 'd', floating_type(8)}}) {
    if (known.name == name) return known;
  }
  return std::nullopt;
}

// `stem` is as `__float2int`.
std::optional<BuiltinUse> find_conversion(std::string_view stem, const RoundingMode& mode,
                                          const Target& target) {
  const std::size_t two = stem.find('2');
  if (two == std::string_view::npos) return std::nullopt;
  const auto from = converted_type(stem.substr(2, two - 2));
  const auto to = converted_type(stem.substr(two + 1));
  if (!from || !to) return std::nullopt;
  const bool to_whole = to->type.is_integral();
  if (from->name == to->name || (to_whole && from->type.is_integral())) return std::nullopt;

  const std::string signature{to->letter, from->letter};
  const bool is_exact = !to_whole && to->type.bytes > from->type.bytes;
  if (is_exact || (!to_whole && mode.is_nearest())) return BuiltinUse{signature, "(($T)$0)"};
  if (target.inline_ptx) {
    return BuiltinUse{signature, fmt::format("cvt.{}{}.{}.{}", mode.ptx, to_whole ? "i" : "",
                                             ptx_type_name(to->type), ptx_type_name(from->type))};
  }
  const Type& source = from->type;
  if (to_whole) {
    return BuiltinUse{
        signature, fmt::format("weft_{}_to_$T({}($0))", opencl_scalar_name(source), mode.to_whole),
        Support::arithmetic};
  }
  const Type widened = source.is_floating() ? source : integer_type(8, source.is_signed);
  return in_software(signature, fmt::format("weft_exact_{}($0)", opencl_scalar_name(widened)),
                     mode);
}

}  // namespace

std::optional<BuiltinUse> find_rounded(std::string_view name, const Target& target) {
  for (const RoundingMode& mode : rounding_modes) {
    if (!name.ends_with(mode.suffix)) continue;
    const std::string_view stem = name.substr(0, name.size() - mode.suffix.size());
    if (auto operation = find_operation(stem, mode, target)) return operation;
    return find_conversion(stem, mode, target);
  }
  return std::nullopt;
}

}  // namespace weft::source::cuda
