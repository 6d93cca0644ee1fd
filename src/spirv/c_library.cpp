#include <algorithm>

#include <spirv/unified1/OpenCL.std.h>

#include "base/text.hpp"
#include "spirv/c_writer.hpp"
#include "spirv/opencl_std.hpp"

namespace weft::spirv {
namespace {

// The operands of OpExtInst start with the set and the instruction's number.
constexpr std::size_t first_argument = 2;

std::string library_argument(const Writer& writer, Id id, bool is_signed) {
  const Definitions& definitions = writer.definitions;
  if (definitions.shape_of(id).kind != Shape::Kind::pointer) {
    return is_signed ? writer.signed_value(id) : writer.value(id);
  }
  const Shape pointee = definitions.shape(definitions.pointee_of(id));
  const std::string_view space = address_space(definitions.storage_of(id));
  if (is_signed) {
    return fmt::format("({} {}*){}", space, writer.types.signed_name(pointee), writer.value(id));
  }
  const bool is_stored_half = pointee.is_half() && !writer.types.computes_halves();
  return is_stored_half ? fmt::format("({} half*){}", space, writer.value(id)) : writer.value(id);
}

// Compilers want the format, and the strings for %s, as literals.
void write_printf(Writer& writer, const Instruction& call) {
  const std::string list =
      base::join(std::span{call.operands}.subspan(first_argument), ", ", [&](Operand argument) {
        const Id id = argument.word;
        if (writer.definitions.shape_of(id).kind != Shape::Kind::pointer) return writer.value(id);
        if (std::string text = string_literal(writer, id); !text.empty()) return text;
        return fmt::format("({} char*){}", address_space(writer.definitions.storage_of(id)),
                           writer.value(id));
      });
  writer.assign(call, fmt::format("printf({})", list));
}

// llvm-spirv turns each a * b + c that may be fused into mad, and some drivers' mad never fuses.
void write_mad(Writer& writer, const Instruction& call) {
  const std::string &a = writer.value(call[2]), &b = writer.value(call[3]),
                    &c = writer.value(call[4]);
  if (writer.body.contracts) return writer.assign(call, fmt::format("{} * {} + {}", a, b, c));
  const std::string& type = writer.types.name(call.type);
  const std::string name = "spv_mad_" + type;
  writer.support(name, fmt::format("static {0} {1}({0} a, {0} b, {0} c) {{ return a * b + c; }}\n",
                                   type, name));
  writer.assign(call, fmt::format("{}({}, {}, {})", name, a, b, c));
}

// The bits below the lowest set one are those that a decrement sets.
void write_ctz(Writer& writer, const Instruction& call) {
  const Shape shape = writer.definitions.shape(call.type);
  writer.assign(call,
                fmt::format("popcount(({0})(~{1} & ({1} - {2}) & {3}))", writer.types.name(shape),
                            writer.value(call[2]), writer.literal(shape, 1),
                            writer.literal(shape, low_bits(shape.bits))));
}

bool suits_odd_widths(std::string_view name) {
  return name == "abs" || name == "min" || name == "max" || name == "clamp" || name == "popcount";
}

void write_table_call(Writer& writer, const Instruction& call, const StdFunction& function) {
  const auto letter = [&](std::size_t index) {
    return index < function.signature.size() ? function.signature[index] : '-';
  };
  const Shape result = writer.definitions.shape(call.type);
  if (result.is_odd() && !suits_odd_widths(function.name)) {
    refuse(fmt::format("{} on {} bits", function.name, result.bits));
  }
  std::string name{function.name};
  const bool stores = name.starts_with("vstore");
  if (stores || name.starts_with("vload")) {
    const Shape data = stores ? writer.definitions.shape_of(call[first_argument]) : result;
    if (data.is_vector()) name += std::to_string(data.lanes);
    // Only drivers' headers, not the language, have a scalar form of the aligned functions.
    if (!data.is_vector() && name.ends_with("a_half")) name.erase(name.size() - 6, 1);
  }
  std::vector<std::string> arguments;
  for (std::size_t at = first_argument; at < call.size(); ++at) {
    const char kind = letter(1 + at - first_argument);
    if (kind == 'r') name += rounding_suffix(call[at]);
    if (call.operands[at].is_id)
      arguments.push_back(library_argument(writer, call[at], kind == 's'));
  }
  const std::string expression = fmt::format("{}({})", name, base::join(arguments, ", "));
  writer.assign(call, letter(0) == 's' ? writer.from_signed(result, expression) : expression);
}

}  // namespace

bool write_library_call(Writer& writer, const Instruction& instruction) {
  if (instruction.op != OpExtInst) return false;
  switch (instruction[1]) {
    case OpenCLLIB::Printf: write_printf(writer, instruction); return true;
    case OpenCLLIB::Mad: write_mad(writer, instruction); return true;
    case OpenCLLIB::Ctz: write_ctz(writer, instruction); return true;
    // In bytes, since not every driver has it for every type.
    case OpenCLLIB::Prefetch:
      if (address_space(writer.definitions.storage_of(instruction[2])) != "global") return true;
      writer.line(fmt::format("prefetch((global uchar*){0}, {1} * sizeof({2}));",
                              writer.value(instruction[2]), writer.value(instruction[3]),
                              writer.pointee(instruction[2])));
      return true;
    default: break;
  }
  const auto functions = std_functions();
  const auto found = std::ranges::lower_bound(functions, instruction[1], {}, &StdFunction::number);
  if (found == functions.end() || found->number != instruction[1]) return false;
  write_table_call(writer, instruction, *found);
  return true;
}

}  // namespace weft::spirv
