#include <algorithm>
#include <bit>

#include "spirv/c_writer.hpp"

namespace weft::spirv {
namespace {

enum class Form {
  plain,
  // The operands are read as signed, and so is the result.
  on_signed,
  // The result is a truth value.
  test,
  signed_test
};

struct Operator {
  Op op;
  // $0 and $1 stand for the operands, and $z for a zero of their type.
  std::string_view pattern;
  Form form = Form::plain;
};

// OpenCL C's operators work alike on scalars and on vectors, so one pattern serves both.
constexpr Operator operators[] = {
    {OpSNegate, "-$0"},
    {OpIAdd, "$0 + $1"},
    {OpISub, "$0 - $1"},
    {OpIMul, "$0 * $1"},
    {OpUDiv, "$0 / $1"},
    {OpUMod, "$0 % $1"},
    {OpSDiv, "$0 / $1", Form::on_signed},
    {OpSRem, "$0 % $1", Form::on_signed},
    {OpSMod, "$0 % $1 + ($0 % $1 != $z && ($0 ^ $1) < $z ? $1 : $z)", Form::on_signed},
    {OpFNegate, "-$0"},
    {OpFAdd, "$0 + $1"},
    {OpFSub, "$0 - $1"},
    {OpFMul, "$0 * $1"},
    {OpFDiv, "$0 / $1"},
    {OpFRem, "fmod($0, $1)"},
    {OpFMod,
     "copysign(fmod($0, $1) != $z && signbit($0) != signbit($1) ? fmod($0, $1) + $1 : "
     "fmod($0, $1), $1)"},
    {OpVectorTimesScalar, "$0 * $1"},
    {OpNot, "~$0"},
    {OpBitwiseAnd, "$0 & $1"},
    {OpBitwiseOr, "$0 | $1"},
    {OpBitwiseXor, "$0 ^ $1"},
    {OpLogicalNot, "!$0"},
    {OpLogicalAnd, "$0 & $1"},
    {OpLogicalOr, "$0 | $1"},
    {OpLogicalEqual, "$0 == $1"},
    {OpLogicalNotEqual, "$0 != $1"},
    {OpAny, "any($0)"},
    {OpAll, "all($0)"},
    {OpCopyObject, "$0"},
    {OpExpectKHR, "$0"},
    {OpIEqual, "$0 == $1", Form::test},
    {OpINotEqual, "$0 != $1", Form::test},
    {OpPtrEqual, "$0 == $1", Form::test},
    {OpPtrNotEqual, "$0 != $1", Form::test},
    {OpULessThan, "$0 < $1", Form::test},
    {OpULessThanEqual, "$0 <= $1", Form::test},
    {OpUGreaterThan, "$0 > $1", Form::test},
    {OpUGreaterThanEqual, "$0 >= $1", Form::test},
    {OpSLessThan, "$0 < $1", Form::signed_test},
    {OpSLessThanEqual, "$0 <= $1", Form::signed_test},
    {OpSGreaterThan, "$0 > $1", Form::signed_test},
    {OpSGreaterThanEqual, "$0 >= $1", Form::signed_test},
    {OpFOrdEqual, "$0 == $1", Form::test},
    {OpFOrdNotEqual, "($0 < $1) | ($0 > $1)", Form::test},
    {OpLessOrGreater, "($0 < $1) | ($0 > $1)", Form::test},
    {OpFOrdLessThan, "$0 < $1", Form::test},
    {OpFOrdLessThanEqual, "$0 <= $1", Form::test},
    {OpFOrdGreaterThan, "$0 > $1", Form::test},
    {OpFOrdGreaterThanEqual, "$0 >= $1", Form::test},
    {OpFUnordEqual, "!(($0 < $1) | ($0 > $1))", Form::test},
    {OpFUnordNotEqual, "$0 != $1", Form::test},
    {OpFUnordLessThan, "!($0 >= $1)", Form::test},
    {OpFUnordLessThanEqual, "!($0 > $1)", Form::test},
    {OpFUnordGreaterThan, "!($0 <= $1)", Form::test},
    {OpFUnordGreaterThanEqual, "!($0 < $1)", Form::test},
    {OpOrdered, "isordered($0, $1)", Form::test},
    {OpUnordered, "isunordered($0, $1)", Form::test},
    {OpIsNan, "isnan($0)", Form::test},
    {OpIsInf, "isinf($0)", Form::test},
    {OpIsFinite, "isfinite($0)", Form::test},
    {OpIsNormal, "isnormal($0)", Form::test},
    {OpSignBitSet, "signbit($0)", Form::test},
};

// Pointers are compared as pointers to bytes or, from different spaces, as integers.
std::string comparable_pointer(const Writer& writer, const Instruction& test, std::size_t index) {
  const StorageClass own = writer.definitions.storage_of(test[index]);
  const StorageClass other = writer.definitions.storage_of(test[1 - index]);
  const std::string& pointer = writer.value(test[index]);
  if (own == other) return fmt::format("({} uchar*){}", address_space(own), pointer);
  return "(uintptr_t)" + pointer;
}

void write_operator(Writer& writer, const Instruction& instruction, std::string_view pattern,
                    Form form) {
  const Shape shape = writer.definitions.shape_of(instruction[0]);
  const bool is_signed = form == Form::on_signed || form == Form::signed_test;
  std::string expression;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] != '$') {
      expression += pattern[at];
    } else if (pattern[++at] == 'z') {
      expression += fmt::format(
          "({})0", is_signed ? writer.types.signed_name(shape) : writer.types.name(shape));
    } else if (const std::size_t index = pattern[at] == '1'; is_signed) {
      expression += writer.signed_value(instruction[index]);
    } else if (form == Form::test && shape.kind == Shape::Kind::pointer) {
      expression += comparable_pointer(writer, instruction, index);
    } else {
      expression += writer.value(instruction[index]);
    }
  }
  if (form == Form::on_signed) {
    expression = writer.from_signed(shape, expression);
  } else if (form != Form::plain && shape.is_vector() && shape.held_bits() != 32) {
    expression = fmt::format("convert_int{}({})", shape.lanes, expression);
  }
  writer.assign(instruction, expression);
}

// Where the module promises no overflow, signed arithmetic passes the promise on to the compiler,
// which needs it to widen loop counters and to see that addresses are consecutive.
bool never_wraps(const Writer& writer, const Instruction& instruction) {
  const Shape shape = writer.definitions.shape(instruction.type);
  return !shape.is_vector() && (shape.bits == 32 || shape.bits == 64) &&
         writer.module.decoration(instruction.result, Decoration::NoSignedWrap) != nullptr;
}

void write_shift(Writer& writer, const Instruction& shift) {
  const Shape shape = writer.definitions.shape(shift.type);
  const std::string count = writer.resized(shift[1], shape);
  const auto known = writer.definitions.constant(shift[1]);
  if (shift.op == OpShiftRightArithmetic) {
    writer.assign(shift, writer.from_signed(shape, writer.signed_value(shift[0]) + " >> " + count));
  } else if (shift.op == OpShiftRightLogical) {
    writer.assign(shift, writer.value(shift[0]) + " >> " + count);
  } else if (known && *known < 31 && never_wraps(writer, shift)) {
    writer.assign(shift, fmt::format("{} * {}", writer.signed_value(shift[0]), 1 << *known));
  } else {
    writer.assign(shift, writer.value(shift[0]) + " << " + count);
  }
}

void write_select(Writer& writer, const Instruction& select) {
  std::string condition = writer.value(select[0]);
  const std::string yes = option_value(writer, select[1]), no = option_value(writer, select[2]);
  if (!writer.definitions.shape_of(select[0]).is_vector()) {
    return writer.assign(select, fmt::format("{} ? {} : {}", condition, yes, no));
  }
  // A vector condition must be as wide as what it chooses between.
  const Shape shape = writer.definitions.shape(select.type);
  if (shape.kind != Shape::Kind::boolean && shape.held_bits() != 32) {
    condition = fmt::format("convert_{}({})", writer.types.signed_name(shape), condition);
    // Mesa 22.3 loses the top bit of a condition that was only widened.
    if (shape.held_bits() == 64) condition += " != 0";
  }
  // A compiler may turn a vector's ?: into masks, which a GPU runs far more slowly.
  writer.assign(select, fmt::format("select({}, {}, {})", no, yes, condition));
}

// The result is a struct of the low and the high half.
void write_extended(Writer& writer, const Instruction& instruction) {
  const Shape shape = writer.definitions.shape_of(instruction[0]);
  if (shape.is_odd()) refuse(fmt::format("this operation on {} bits", shape.bits));
  const std::string type = writer.types.name(shape);
  const std::string &a = writer.value(instruction[0]), &b = writer.value(instruction[1]);
  const auto bit = [&](const std::string& test) {
    return fmt::format("{} ? {} : {}", test, writer.literal(shape, 1), writer.literal(shape, 0));
  };
  std::string low = (shape.is_vector() || shape.bits >= 32 ? "" : "(uint)") + a + " * " + b;
  std::string high;
  if (instruction.op == OpIAddCarry) {
    low = a + " + " + b;
    high = bit(fmt::format("({})({}) < {}", type, low, a));
  } else if (instruction.op == OpISubBorrow) {
    low = a + " - " + b;
    high = bit(a + " < " + b);
  } else if (instruction.op == OpUMulExtended) {
    high = fmt::format("mul_hi({}, {})", a, b);
  } else {
    high =
        writer.from_signed(shape, fmt::format("mul_hi({}, {})", writer.signed_value(instruction[0]),
                                              writer.signed_value(instruction[1])));
  }
  writer.assign(instruction,
                fmt::format("({}){{{}, {}}}", writer.types.name(instruction.type), low, high));
}

// Swaps neighbouring bits, then pairs, then nibbles, and so on.
void write_bit_reverse(Writer& writer, const Instruction& instruction) {
  const Shape shape = writer.definitions.shape(instruction.type);
  const std::string type = writer.types.name(shape);
  std::string steps;
  for (unsigned span = 1; span < shape.held_bits(); span *= 2) {
    const std::uint64_t mask = low_bits(shape.held_bits()) / ((std::uint64_t{1} << span) + 1);
    steps += fmt::format("  x = (x >> {0} & {1}) | (x & {1}) << {0};\n", span,
                         writer.literal(shape, mask));
  }
  const std::string name = "spv_reverse_" + type;
  writer.support(name,
                 fmt::format("static {0} {1}({0} x) {{\n{2}  return x;\n}}\n", type, name, steps));
  writer.assign(instruction, fmt::format("{}({}) >> {}", name, writer.value(instruction[0]),
                                         shape.held_bits() - shape.bits));
}

// OpenCL C's dot stops at four lanes.
void write_dot(Writer& writer, const Instruction& dot) {
  const unsigned lanes = writer.definitions.shape_of(dot[0]).lanes;
  if (lanes <= 4) return write_operator(writer, dot, "dot($0, $1)", Form::plain);
  std::string sum;
  for (unsigned first = 0; first < lanes; first += 4) {
    sum += fmt::format("{0}dot({1}.s{3:x}{4:x}{5:x}{6:x}, {2}.s{3:x}{4:x}{5:x}{6:x})",
                       first == 0 ? "" : " + ", writer.primary(dot[0]), writer.primary(dot[1]),
                       first, first + 1, first + 2, first + 3);
  }
  writer.assign(dot, sum);
}

// The lanes of an operand of an integer dot product, which a scalar packs as four bytes.
std::vector<std::string> factors(const Writer& writer, Id operand, bool is_signed) {
  const Shape shape = writer.definitions.shape_of(operand);
  const unsigned count = shape.is_vector() ? shape.lanes : 4;
  std::vector<std::string> lanes;
  lanes.reserve(count);
  for (unsigned lane = 0; lane < count; ++lane) {
    lanes.push_back(
        shape.is_vector()
            ? fmt::format("({}).s{:x}",
                          is_signed ? writer.signed_value(operand) : writer.value(operand), lane)
            : fmt::format("({})({} >> {})", is_signed ? "char" : "uchar", writer.value(operand),
                          8 * lane));
  }
  return lanes;
}

// The sum wraps, and only its addition to an accumulator saturates.
void write_integer_dot(Writer& writer, const Instruction& dot) {
  const bool accumulates = dot.op >= OpSDotAccSat;
  const bool is_signed = dot.op != OpUDot && dot.op != OpUDotAccSat;
  const auto left = factors(writer, dot[0], is_signed);
  const auto right = factors(writer, dot[1], dot.op == OpSDot || dot.op == OpSDotAccSat);
  const Shape shape = writer.definitions.shape(dot.type);
  if (shape.kind != Shape::Kind::integer || shape.is_vector() || shape.is_odd() ||
      left.size() != right.size()) {
    refuse("a dot product of these types");
  }
  std::string sum;
  for (std::size_t lane = 0; lane < left.size(); ++lane) {
    sum += fmt::format("{0}({1}){2} * ({1}){3}", lane == 0 ? "" : " + ",
                       shape.bits == 64 ? "ulong" : "uint", left[lane], right[lane]);
  }
  if (!accumulates) return writer.assign(dot, sum);
  writer.assign(
      dot, fmt::format("add_sat(({0})({1}), ({0}){2})",
                       is_signed ? writer.types.signed_name(shape) : writer.types.name(shape), sum,
                       writer.value(dot[2])));
}

}  // namespace

bool write_arithmetic(Writer& writer, const Instruction& instruction) {
  switch (instruction.op) {
    case OpShiftLeftLogical:
    case OpShiftRightLogical:
    case OpShiftRightArithmetic: write_shift(writer, instruction); return true;
    case OpSelect: write_select(writer, instruction); return true;
    case OpIAddCarry:
    case OpISubBorrow:
    case OpUMulExtended:
    case OpSMulExtended: write_extended(writer, instruction); return true;
    case OpBitReverse: write_bit_reverse(writer, instruction); return true;
    case OpDot: write_dot(writer, instruction); return true;
    case OpSDot:
    case OpUDot:
    case OpSUDot:
    case OpSDotAccSat:
    case OpUDotAccSat:
    case OpSUDotAccSat: write_integer_dot(writer, instruction); return true;
    case OpBitCount:
      writer.assign(instruction,
                    fmt::format("convert_{}(popcount({}))", writer.types.name(instruction.type),
                                writer.value(instruction[0])));
      return true;
    default: break;
  }
  const auto* row = std::ranges::find(operators, instruction.op, &Operator::op);
  if (row == std::end(operators)) return false;
  const Op op = instruction.op;
  const Shape shape = writer.definitions.shape(instruction.type);
  if ((op == OpIAdd || op == OpISub || op == OpIMul) && never_wraps(writer, instruction)) {
    write_operator(writer, instruction, row->pattern, Form::on_signed);
  } else if (op == OpIMul && !shape.is_vector() && shape.held_bits() == 16) {
    // C would promote both to int, where the product can overflow.
    write_operator(writer, instruction, "(uint)$0 * $1", Form::plain);
  } else {
    write_operator(writer, instruction, row->pattern, row->form);
  }
  return true;
}

}  // namespace weft::spirv
