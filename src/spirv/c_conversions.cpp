#include <algorithm>

#include "base/text.hpp"
#include "spirv/c_writer.hpp"

namespace weft::spirv {
namespace {

std::string lanes_suffix(Shape shape) {
  return shape.is_vector() ? std::to_string(shape.lanes) : "";
}

// Without cl_khr_fp16, halves can be converted only on their way to and from memory.
void write_stored_half_conversion(Writer& writer, const Instruction& conversion, Shape from,
                                  Shape to, std::string_view rounding) {
  const std::string source = writer.types.name(from), target = writer.types.name(to);
  const std::string name = fmt::format("spv_{}_to_{}{}", source, target, rounding);
  const std::string code =
      to.is_half()
          ? fmt::format("{} bits;\n  vstore_half{}{}(x, 0, (private half*)&bits);\n  return bits;",
                        target, lanes_suffix(to), rounding)
          : fmt::format("return convert_{}(vload_half{}(0, (private half*)&x));", target,
                        lanes_suffix(to));
  writer.support(name,
                 fmt::format("static {} {}({} x) {{\n  {}\n}}\n", target, name, source, code));
  writer.assign(conversion, fmt::format("{}({})", name, writer.value(conversion[0])));
}

void write_numeric_conversion(Writer& writer, const Instruction& conversion) {
  const Op op = conversion.op;
  const Shape from = writer.definitions.shape_of(conversion[0]);
  const Shape to = writer.definitions.shape(conversion.type);
  const bool reads_signed = op == OpSConvert || op == OpConvertSToF || op == OpSatConvertSToU;
  const bool gives_signed = op == OpSConvert || op == OpConvertFToS || op == OpSatConvertUToS;
  const bool saturates =
      op == OpSatConvertSToU || op == OpSatConvertUToS ||
      (to.kind == Shape::Kind::integer &&
       writer.module.decoration(conversion.result, Decoration::SaturatedConversion) != nullptr);
  const auto mode = writer.module.decoration_value(conversion.result, Decoration::FPRoundingMode);
  const std::string_view rounding = mode ? rounding_suffix(*mode) : "";
  if (saturates && to.is_odd()) refuse(fmt::format("saturation to {} bits", to.bits));
  if ((from.is_half() || to.is_half()) && !writer.types.computes_halves()) {
    return write_stored_half_conversion(writer, conversion, from, to, rounding);
  }

  const std::string type = gives_signed ? writer.types.signed_name(to) : writer.types.name(to);
  const std::string operand =
      reads_signed ? writer.signed_value(conversion[0]) : writer.value(conversion[0]);
  const std::string converted =
      to.is_vector() || saturates || mode
          ? fmt::format("convert_{}{}{}({})", type, saturates ? "_sat" : "", rounding, operand)
          : fmt::format("({}){}", type, operand);
  writer.assign(conversion, gives_signed ? writer.from_signed(to, converted) : converted);
}

// For vectors of bools and integers of odd width, whose bits are not those of their C types.
std::string repacked(const Writer& writer, Id source, Shape from, Shape to) {
  if (from.bits * from.lanes > 64 || from.kind == Shape::Kind::real ||
      to.kind == Shape::Kind::real) {
    refuse("this bit cast of integers of odd width");
  }
  std::vector<std::string> parts;
  for (unsigned lane = 0; lane < from.lanes; ++lane) {
    const std::string selector = from.is_vector() ? fmt::format(".s{:x}", lane) : "";
    parts.push_back(fmt::format("((ulong){}{} & {:#x}) << {}", writer.primary(source), selector,
                                low_bits(from.bits), lane * from.bits));
  }
  std::string bits = base::join(parts, " | ");
  if (!to.is_vector()) return bits;
  parts.clear();
  for (unsigned lane = 0; lane < to.lanes; ++lane) {
    parts.push_back(fmt::format(
        "{}(({}) >> {} & {:#x})",
        to.kind == Shape::Kind::boolean ? "-(int)" : '(' + writer.types.name(to.lane()) + ')', bits,
        lane * to.bits, low_bits(to.bits)));
  }
  return fmt::format("({})({})", writer.types.name(to), base::join(parts, ", "));
}

// The module's own width of addresses matters only where they are taken for other data.
void require_address_width(Writer& writer) {
  writer.require(address_feature(writer.module.address_bits));
}

void write_pointer_cast(Writer& writer, const Instruction& cast) {
  const Definitions& definitions = writer.definitions;
  const Instruction& target = definitions[cast.type];
  const StorageClass from = definitions.storage_of(cast[0]);
  const std::string& type = writer.types.name(cast.type);
  const Id source_pointee = definitions.pointee_of(cast[0]);
  if (source_pointee != target[1] && (writer.types.layout(source_pointee).holds_pointer ||
                                      writer.types.layout(target[1]).holds_pointer)) {
    require_address_width(writer);
  }
  if (address_space(from) != address_space(target.as<StorageClass>(0))) {
    refuse("a cast between address spaces");
  }
  writer.assign(cast, fmt::format("({}){}", type, writer.castable(cast[0])));
}

void write_bit_cast(Writer& writer, const Instruction& cast) {
  const Shape from = writer.definitions.shape_of(cast[0]);
  const Shape to = writer.definitions.shape(cast.type);
  const std::string& type = writer.types.name(cast.type);
  const std::string& operand = writer.value(cast[0]);
  const std::string_view address = writer.module.address_bits == 32 ? "uint" : "ulong";
  if (from.kind == Shape::Kind::pointer && to.kind == Shape::Kind::pointer) {
    write_pointer_cast(writer, cast);
  } else if (from.kind == Shape::Kind::pointer) {
    writer.assign(cast, fmt::format("as_{}(({})(uintptr_t){})", type, address, operand));
  } else if (to.kind == Shape::Kind::pointer) {
    require_address_width(writer);
    writer.assign(cast, fmt::format("({})(uintptr_t)as_{}({})", type, address, operand));
  } else if (from.bits != from.held_bits() || to.bits != to.held_bits()) {
    writer.assign(cast, repacked(writer, cast[0], from, to));
  } else {
    writer.assign(cast, fmt::format("as_{}({})", type, operand));
  }
}

}  // namespace

bool write_conversion(Writer& writer, const Instruction& instruction) {
  switch (instruction.op) {
    case OpConvertFToU:
    case OpConvertFToS:
    case OpConvertSToF:
    case OpConvertUToF:
    case OpUConvert:
    case OpSConvert:
    case OpFConvert:
    case OpSatConvertSToU:
    case OpSatConvertUToS: write_numeric_conversion(writer, instruction); return true;
    case OpBitcast: write_bit_cast(writer, instruction); return true;
    case OpConvertPtrToU:
      writer.assign(instruction, "(uintptr_t)" + writer.value(instruction[0]));
      return true;
    case OpConvertUToPtr:
      if (!writer.definitions.constant(instruction[0])) {
        // A tagged address has 64 bits in any module.
        writer.require(address_feature(std::max(
            writer.module.address_bits, writer.definitions.shape_of(instruction[0]).held_bits())));
      }
      writer.assign(instruction,
                    fmt::format("({})(uintptr_t){}", writer.types.name(instruction.type),
                                writer.value(instruction[0])));
      return true;
    case OpGenericPtrMemSemantics: {
      const bool is_local =
          writer.definitions.storage_of(instruction[0]) == StorageClass::Workgroup;
      const auto semantics = is_local ? spv::MemorySemanticsMask::WorkgroupMemory
                                      : spv::MemorySemanticsMask::CrossWorkgroupMemory;
      writer.assign(instruction, std::to_string(static_cast<unsigned>(semantics)));
      return true;
    }
    default: return false;
  }
}

}  // namespace weft::spirv
