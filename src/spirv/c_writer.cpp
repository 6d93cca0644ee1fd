#include "spirv/c_writer.hpp"

#include <bit>
#include <cmath>

#include "base/text.hpp"

namespace weft::spirv {
namespace {

NameScope scope_with(const std::vector<std::string>& names) {
  NameScope scope;
  for (const std::string& name : names) scope.reserve(name);
  return scope;
}

// The shortest digits that read back exactly. All forms are constant expressions, which INFINITY
// and NAN are not on every driver.
template <class Real>
std::string real_literal(Real value, std::uint64_t bits) {
  constexpr int payload_bits = std::numeric_limits<Real>::digits - 2;
  const std::string_view suffix = sizeof(Real) == 4 ? "f" : "";
  std::string digits;
  if (std::isnan(value)) {
    const bool is_quiet = (bits >> payload_bits & 1) != 0;
    digits = fmt::format("__builtin_nan{}{}(\"{:#x}\")", is_quiet ? "" : "s", suffix,
                         bits & low_bits(payload_bits));
  } else if (std::isinf(value)) {
    digits = fmt::format("__builtin_inf{}()", suffix);
  } else {
    digits = fmt::format("{}", std::abs(value));
    if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
    digits += suffix;
  }
  return std::signbit(value) ? fmt::format("(-{})", digits) : digits;
}

}  // namespace

Writer::Writer(const Module& module, const std::vector<std::string>& kernel_names)
    : module{module},
      definitions{module},
      global_names{scope_with(kernel_names)},
      types{module, definitions, global_names},
      functions{functions_by_id(module)} {}

const std::string& Writer::value(Id id) const {
  if (const auto local = body.values.find(id); local != body.values.end()) return local->second;
  const auto global = global_values.find(id);
  if (global == global_values.end()) {
    refuse(fmt::format("this use of %{} ({})", id, opcode_name(definitions[id].op)));
  }
  return global->second;
}

std::string Writer::primary(Id id) const {
  const std::string& text = value(id);
  return text[0] == '(' || text[0] == '&' ? '(' + text + ')' : text;
}

std::string Writer::signed_value(Id id) const {
  const Shape shape = definitions.shape_of(id);
  const std::string type = types.signed_name(shape);
  if (const auto bits = definitions.constant(id)) {
    const std::int64_t number = sign_extend(*bits, shape.bits);
    if (type == "int" && number >= 0) return std::to_string(number);
    if (number != std::numeric_limits<std::int64_t>::min())
      return fmt::format("({}){}", type, number);
  }
  if (!shape.is_odd()) {
    return shape.is_vector() ? fmt::format("as_{}({})", type, value(id))
                             : fmt::format("({}){}", type, value(id));
  }
  const std::string sign = literal(shape, std::uint64_t{1} << (shape.bits - 1));
  return shape.is_vector() ? fmt::format("as_{0}(({1} ^ {2}) - {2})", type, value(id), sign)
                           : fmt::format("({0})(({1} ^ {2}) - {2})", type, value(id), sign);
}

std::string Writer::from_signed(Shape shape, std::string_view expression) const {
  return shape.is_vector() ? fmt::format("as_{}({})", types.name(shape), expression)
                           : std::string{expression};
}

std::string Writer::resized(Id id, Shape shape) const {
  if (definitions.shape_of(id).held_bits() == shape.held_bits()) return value(id);
  return shape.is_vector() ? fmt::format("convert_{}({})", types.name(shape), value(id))
                           : fmt::format("({}){}", types.name(shape), value(id));
}

std::string Writer::castable(Id pointer) const {
  // Compilers object to a cast that changes the address space of a nested pointer.
  if (definitions[definitions.pointee_of(pointer)].op != OpTypePointer) return value(pointer);
  return fmt::format("({} void*){}", address_space(definitions.storage_of(pointer)),
                     value(pointer));
}

std::string Writer::pointee(Id pointer) const {
  const std::string& text = value(pointer);
  return text[0] == '&' ? text.substr(1) : '*' + text;
}

std::string Writer::literal(Shape shape, std::uint64_t bits) const {
  if (shape.kind == Shape::Kind::boolean) {
    if (shape.is_vector()) return fmt::format("({})({})", types.name(shape), bits != 0 ? -1 : 0);
    return bits != 0 ? "true" : "false";
  }
  if (shape.is_vector())
    return fmt::format("({})({})", types.name(shape), literal(shape.lane(), bits));
  if (shape.kind == Shape::Kind::real && (!shape.is_half() || types.computes_halves())) {
    if (shape.bits == 64) return real_literal(std::bit_cast<double>(bits), bits);
    const float real =
        shape.is_half() ? static_cast<float>(std::bit_cast<Half>(static_cast<std::uint16_t>(bits)))
                        : std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    return (shape.is_half() ? "(half)" : "") +
           real_literal(real, std::bit_cast<std::uint32_t>(real));
  }
  const std::string digits = bits > 0xffff ? fmt::format("{:#x}", bits) : std::to_string(bits);
  if (shape.held_bits() < 32) return fmt::format("({}){}", types.name(shape), digits);
  return digits + (shape.held_bits() == 32 ? "u" : "ul");
}

std::string Writer::zero(Id type) const {
  const Op op = definitions[type].op;
  if (op == OpTypeStruct || op == OpTypeArray) return fmt::format("({}){{}}", types.name(type));
  if (op != OpTypePointer && op != OpTypeEvent) return literal(definitions.shape(type), 0);
  return fmt::format("({})0", types.name(type));
}

void Writer::assign(const Instruction& instruction, std::string_view expression) {
  const Instruction& type = definitions[instruction.type];
  if (type.op == OpTypeVoid) return line(fmt::format("{};", expression));
  if (is_image_or_sampler(type) && instruction.op != OpSelect)
    refuse("a computed image or sampler");
  const std::string& name = value(instruction.result);
  const std::string target =
      body.declared.contains(instruction.result)
          ? name
          : types.name(instruction.type) + ' ' + pinning_qualifier(*this, instruction) + name;
  const Shape shape = definitions.shape(instruction.type);
  line(shape.is_odd() ? fmt::format("{} = ({}) & {};", target, expression,
                                    literal(shape, low_bits(shape.bits)))
                      : fmt::format("{} = {};", target, expression));
}

void Writer::line(std::string_view text) {
  constexpr std::size_t max_function_bytes = std::size_t{256} << 20;
  body.text.append(2 * body.indent, ' ').append(text) += '\n';
  if (body.text.size() > max_function_bytes) {
    refuse(fmt::format("a function of over {}", base::format_bytes(max_function_bytes)));
  }
}

const std::string& Writer::support(const std::string& name, const std::string& definition) {
  return support_definitions.try_emplace(name, definition).first->first;
}

void Writer::require(const std::string& feature) {
  if (!features.contains(feature)) {
    features[feature] = describe(module, *body.instruction, body.function);
  }
}

std::string_view rounding_suffix(std::uint32_t mode) {
  constexpr std::array<std::string_view, 4> suffixes{"_rte", "_rtz", "_rtp", "_rtn"};
  if (mode >= suffixes.size()) fail("there is no rounding mode {}", mode);
  return suffixes[mode];
}

}  // namespace weft::spirv
