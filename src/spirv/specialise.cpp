#include <algorithm>
#include <bit>
#include <cmath>

#include "base/text.hpp"
#include "spirv/analysis.hpp"
#include "spirv/definitions.hpp"

namespace weft::spirv {
namespace {

using Number = SpecValue::Number;

Number number_from_bits(std::uint64_t bits, Shape shape) {
  if (shape.kind == Shape::Kind::boolean) return bits != 0;
  if (shape.kind == Shape::Kind::integer) return sign_extend(bits, shape.bits);
  if (shape.bits == 64) return std::bit_cast<double>(bits);
  if (shape.bits == 32) return double{std::bit_cast<float>(static_cast<std::uint32_t>(bits))};
  return double{static_cast<float>(std::bit_cast<Half>(static_cast<std::uint16_t>(bits)))};
}

std::optional<std::uint64_t> bits_from_number(const Number& number, Shape shape) {
  if (shape.kind == Shape::Kind::real) {
    if (std::holds_alternative<bool>(number)) return std::nullopt;
    const double real = std::visit([](auto value) { return static_cast<double>(value); }, number);
    if (shape.bits == 64) return std::bit_cast<std::uint64_t>(real);
    const double overflow = shape.bits == 32 ? 0x1.ffffffp127 : 65520;
    if (std::isfinite(real) && std::abs(real) >= overflow) return std::nullopt;
    if (shape.bits == 32) return std::bit_cast<std::uint32_t>(static_cast<float>(real));
    return Half{real}.bits;
  }
  if (std::holds_alternative<double>(number)) return std::nullopt;
  const auto bits =
      std::visit([](auto value) { return static_cast<std::uint64_t>(value); }, number);
  // An integer has no sign, so a value may fit as either kind.
  const auto* integer = std::get_if<std::int64_t>(&number);
  const bool fits = integer && *integer < 0
                        ? shape.bits > 1 && sign_extend(bits, shape.bits) == *integer
                        : bits <= low_bits(shape.bits);
  return fits ? std::optional{bits & low_bits(shape.bits)} : std::nullopt;
}

void set_constant(Instruction& constant, std::uint64_t bits, Shape shape, bool is_spec) {
  constant.operands.clear();
  if (shape.kind == Shape::Kind::boolean) {
    constant.op = bits != 0 ? (is_spec ? OpSpecConstantTrue : OpConstantTrue)
                            : (is_spec ? OpSpecConstantFalse : OpConstantFalse);
    return;
  }
  constant.op = is_spec ? OpSpecConstant : OpConstant;
  constant.operands.push_back(literal_operand(bits & low_bits(shape.bits)));
  if (shape.bits > 32)
    constant.operands.push_back(literal_operand((bits & low_bits(shape.bits)) >> 32));
}

// Nothing where the result is undefined, or the operation is not one on integers.
std::optional<std::uint64_t> evaluate(Op op, std::span<const std::uint64_t, 3> operands,
                                      unsigned bits) {
  const std::uint64_t a = operands[0], b = operands[1];
  const std::int64_t signed_a = sign_extend(a, bits), signed_b = sign_extend(b, bits);
  const auto pattern = [](std::int64_t value) { return static_cast<std::uint64_t>(value); };
  const bool divides = op == OpUDiv || op == OpUMod || op == OpSDiv || op == OpSRem || op == OpSMod;
  const bool shifts =
      op == OpShiftLeftLogical || op == OpShiftRightLogical || op == OpShiftRightArithmetic;
  if ((divides && b == 0) || (shifts && b >= bits)) return std::nullopt;
  const std::int64_t remainder =
      divides && signed_b != -1 && signed_b != 0 ? signed_a % signed_b : 0;
  switch (op) {
    case OpUConvert:
    case OpBitcast: return a;
    case OpSConvert: return pattern(signed_a);
    case OpSNegate: return 0 - a;
    case OpNot: return ~a;
    case OpIAdd: return a + b;
    case OpISub: return a - b;
    case OpIMul: return a * b;
    case OpUDiv: return a / b;
    case OpUMod: return a % b;
    case OpSDiv: return signed_b == -1 || signed_b == 0 ? 0 - a : pattern(signed_a / signed_b);
    case OpSRem: return pattern(remainder);
    case OpSMod: return pattern(remainder) + (remainder != 0 && (remainder ^ signed_b) < 0 ? b : 0);
    case OpShiftLeftLogical: return a << b;
    case OpShiftRightLogical: return a >> b;
    case OpShiftRightArithmetic: return pattern(signed_a >> b);
    case OpBitwiseOr:
    case OpLogicalOr: return a | b;
    case OpBitwiseAnd:
    case OpLogicalAnd: return a & b;
    case OpBitwiseXor: return a ^ b;
    case OpLogicalNot: return a == 0;
    case OpIEqual:
    case OpLogicalEqual: return a == b;
    case OpINotEqual:
    case OpLogicalNotEqual: return a != b;
    case OpULessThan: return a < b;
    case OpULessThanEqual: return a <= b;
    case OpUGreaterThan: return a > b;
    case OpUGreaterThanEqual: return a >= b;
    case OpSLessThan: return signed_a < signed_b;
    case OpSLessThanEqual: return signed_a <= signed_b;
    case OpSGreaterThan: return signed_a > signed_b;
    case OpSGreaterThanEqual: return signed_a >= signed_b;
    case OpSelect: return a != 0 ? b : operands[2];
    default: return std::nullopt;
  }
}

// Array lengths and group sizes must be known on the host. The rest may be left to the kernel.
std::optional<std::uint64_t> fold(const Instruction& operation, const Definitions& definitions) {
  if (operation.as<Op>(0) == OpCompositeExtract) {
    Id part = operation[1];
    for (std::size_t index = 2; index < operation.size(); ++index) {
      const Instruction& whole = definitions[part];
      if (whole.op != OpConstantComposite && whole.op != OpSpecConstantComposite) return {};
      part = whole[operation[index]];
    }
    return definitions.constant(part);
  }
  std::array<std::uint64_t, 3> operands{};
  for (std::size_t index = 1; index < operation.size(); ++index) {
    if (index > operands.size() || !operation.operands[index].is_id) return std::nullopt;
    const auto operand = definitions.constant(operation[index]);
    if (!operand) return std::nullopt;
    operands[index - 1] = *operand;
  }
  return evaluate(operation.as<Op>(0), operands, definitions.shape_of(operation[1]).bits);
}

std::string shape_name(Shape shape) {
  if (shape.kind == Shape::Kind::boolean) return "bool";
  return fmt::format("{}{}", shape.kind == Shape::Kind::real ? 'f' : 'i', shape.bits);
}

std::uint32_t find_spec_id(const SpecValue& value, const std::vector<SpecConstant>& constants) {
  const auto* name = std::get_if<std::string>(&value.constant);
  std::optional<std::uint32_t> id;
  for (const SpecConstant& constant : constants) {
    if (name ? name->empty() || *name != constant.name
             : constant.id != std::get<0>(value.constant)) {
      continue;
    }
    if (id && *id != constant.id) {
      throw InvalidArgument{
          fmt::format("cannot set {}: several constants have that name", to_string(value)),
          "set it by its id"};
    }
    id = constant.id;
  }
  if (id) return *id;
  const std::string known = base::join(constants, ", ", [](const SpecConstant& constant) {
    return constant.name.empty() ? std::to_string(constant.id)
                                 : fmt::format("{} ({})", constant.id, constant.name);
  });
  throw InvalidArgument{fmt::format("cannot set {}: the module has no such specialisation constant",
                                    to_string(value)),
                        known.empty() ? "it has none" : "it has " + known};
}

}  // namespace

std::string to_string(const SpecValue& value) {
  const auto text = [](const auto& part) { return fmt::format("{}", part); };
  const auto* real = std::get_if<double>(&value.number);
  return std::visit(text, value.constant) + '=' +
         (real ? fmt::format("{:#}", *real) : std::visit(text, value.number));
}

std::vector<SpecConstant> spec_constants(const Module& module) {
  const Definitions definitions{module};
  std::vector<SpecConstant> constants;
  for (const Instruction& global : module.globals) {
    const auto id = module.decoration_value(global.result, Decoration::SpecId);
    if (!id) continue;
    const Shape shape = definitions.shape(global.type);
    const std::uint64_t bits = definitions.required_constant(global.result, "a SpecId's target");
    constants.push_back(
        {*id, module.name(global.result), shape_name(shape), number_from_bits(bits, shape)});
  }
  return constants;
}

void specialise(Module& module, std::span<const SpecValue> values,
                std::span<std::uint32_t> binary) {
  const std::vector<SpecConstant> constants = spec_constants(module);
  std::unordered_map<std::uint32_t, const SpecValue*> value_of;
  for (const SpecValue& value : values) value_of[find_spec_id(value, constants)] = &value;

  const Definitions definitions{module};
  for (Instruction& global : module.globals) {
    const Shape shape = definitions.shape(global.type);
    const auto id = module.decoration_value(global.result, Decoration::SpecId);
    if (id && value_of.contains(*id)) {
      const SpecValue& value = *value_of[*id];
      const auto bits = bits_from_number(value.number, shape);
      if (!bits) {
        throw InvalidArgument{fmt::format("cannot set {}: the value does not fit the type {}",
                                          to_string(value), shape_name(shape))};
      }
      set_constant(global, *bits, shape, true);
      Words words;
      encode(global, words);
      if (!binary.empty()) std::ranges::copy(words, binary.begin() + global.offset);
    } else if (global.op == OpSpecConstantOp && shape.bits != 0 && !shape.is_vector()) {
      if (const auto bits = fold(global, definitions)) {
        set_constant(global, *bits & low_bits(shape.bits), shape, false);
      }
    }
  }
}

}  // namespace weft::spirv
