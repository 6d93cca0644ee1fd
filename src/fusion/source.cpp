#include "fusion/source.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <weft/error.hpp>

#include "base/text.hpp"

namespace weft::fusion {
namespace {

std::string vector_of(Scalar type, std::size_t vector_width) {
  return to_string(Type::of(value_type(type), vector_width));
}

std::string value_name(std::size_t instruction) {
  return fmt::format("weft_{}", instruction);
}

/// To the type that `to` is computed with.
std::string converted(const std::string& value, Scalar from, Scalar to, std::size_t vector_width) {
  if (value_type(from) == value_type(to)) return value;
  if (to != value_type(to) && size_of(from) >= size_of(Scalar::f32))
    return fmt::format("weft_odd_float_{}({})", vector_of(from, vector_width), value);
  if (!is_floating(from) || is_floating(to))
    return fmt::format("convert_{}({})", vector_of(to, vector_width), value);
  // NVIDIA's saturating conversions do not all make 0 of a NaN.
  return fmt::format("convert_{0}_sat({1} == {1} ? {1} : 0)", vector_of(to, vector_width), value);
}

/// A user's function takes numbers, so it is called for each component.
std::string calls_of(const Instruction& call, std::size_t vector_width) {
  std::vector<std::string> calls;
  for (std::size_t component = 0; component < vector_width; ++component) {
    const auto argument = [&](std::size_t operand) {
      return fmt::format("{}.s{:x}", value_name(operand), component);
    };
    calls.push_back(fmt::format("\n      ({}){}({})", vector_of(call.type, 1), call.callee.name(),
                                base::join(call.operands, ", ", argument)));
  }
  return fmt::format("({})({})", vector_of(call.type, vector_width), base::join(calls, ","));
}

std::string literal_of(const Instruction& literal, std::size_t vector_width) {
  return fmt::format(
      "({})as_{}((u{}){:#x}UL)", vector_of(literal.type, vector_width), vector_of(literal.type, 1),
      vector_of(signed_type(size_of(value_type(literal.type))), 1), *literal.callee.literal);
}

std::string code_of(const Instruction& operation, const Formula& formula,
                    std::size_t vector_width) {
  if (operation.callee.function) return calls_of(operation, vector_width);
  if (operation.callee.literal) return literal_of(operation, vector_width);
  const Primitive& primitive = *operation.callee.primitive;
  const auto operand = [&](std::size_t i) {
    return i < primitive.arity ? value_name(operation.operands[i]) : "";
  };
  const Scalar type = formula.instructions[operation.operands.back()].type;
  if (primitive.rule == Primitive::Rule::cast) {
    return fmt::format("WEFT_WIDEN({0}, {1}, WEFT_NARROW({0}, {1}, {2}))",
                       to_string(operation.type), vector_width,
                       converted(operand(0), type, operation.type, vector_width));
  }
  const std::string mask = vector_of(signed_type(size_of(value_type(type))), vector_width);
  const std::string code = fmt::format(
      fmt::runtime(primitive.code_for(type)), fmt::arg("a", operand(0)), fmt::arg("b", operand(1)),
      fmt::arg("c", operand(2)), fmt::arg("T", vector_of(type, vector_width)), fmt::arg("S", mask),
      fmt::arg("U", "u" + mask));
  // In a vector, true is -1.
  return primitive.rule == Primitive::Rule::comparison
             ? fmt::format("convert_int{}({}) & 1", vector_width, code)
             : code;
}

/// Each is named after its function, so that diagnostics are too.
std::vector<Header> user_headers(const Formula& formula) {
  std::vector<Header> headers;
  for (const Instruction& instruction : formula.instructions) {
    const auto& function = instruction.callee.function;
    if (!function || std::ranges::count(headers, function->source, &Header::text) > 0) continue;
    const std::string name = "function " + function->name;
    if (std::ranges::count(headers, name, &Header::name) > 0) {
      throw InvalidArgument{
          fmt::format("an expression has two different Functions called '{}'", function->name),
          "rename one of them"};
    }
    headers.push_back({name, function->source});
  }
  return headers;
}

/// Code that holds the user's, in which the plain words that the kernels declare are free for the
/// user's own functions and types.
std::string with_free_names(const std::string& code) {
  std::string before, after;
  for (const char* name : {"evaluate", "along", "across", "finish", "combine", "identity", "join",
                           "T", "Values", "Inputs", "Stored", "Steps", "Partial", "Tally"}) {
    before += fmt::format("#define {0} weft_user_{0}\n", name);
    after += fmt::format("#undef {}\n", name);
  }
  return before + code + after;
}

}  // namespace

std::string carrier_of(std::size_t bytes) {
  const Scalar word = bytes < 4 ? Scalar::u16 : bytes <= 64 ? Scalar::u32 : Scalar::u64;
  return to_string(Type::of(word, bytes / size_of(word)));
}

std::vector<Header> headers_of(const Formula& formula, Scalar result, std::size_t vector_width) {
  std::vector<std::string> inputs, iotas, numbers, parameters, arguments;
  std::string body;
  for (std::size_t i = 0; i < formula.instructions.size(); ++i) {
    const Instruction& instruction = formula.instructions[i];
    const std::string_view type = to_string(instruction.type);
    const std::string vector = vector_of(instruction.type, vector_width);
    if (instruction.kind == Instruction::Kind::operation) {
      body += fmt::format("  const {} {} = {};\n", vector, value_name(i),
                          code_of(instruction, formula, vector_width));
      continue;
    }
    parameters.push_back(fmt::format("{} {}", vector, value_name(i)));
    if (instruction.kind == Instruction::Kind::input) {
      arguments.push_back(fmt::format("input({}, {})", inputs.size(), type));
      inputs.push_back(fmt::format("f({}, {}, {})", inputs.size(), type,
                                   carrier_of(vector_width * size_of(instruction.type))));
    } else if (instruction.kind == Instruction::Kind::iota) {
      arguments.push_back(fmt::format("iota({})", iotas.size()));
      iotas.push_back(fmt::format("f({})", iotas.size()));
    } else {
      arguments.push_back(fmt::format("number({}, {})", numbers.size(), type));
      numbers.push_back(fmt::format("f({}, {})", numbers.size(), type));
    }
  }

  std::vector<Header> headers = user_headers(formula);
  std::string text;
  for (const Header& header : headers) text += fmt::format("#include \"{}\"\n", header.name);
  text += fmt::format(
      "#define FUSION_WIDTH {}\n"
      "#define FORMULA_TYPE {}\n"
      "#define EACH_INPUT(f) {}\n"
      "#define EACH_IOTA(f) {}\n"
      "#define EACH_NUMBER(f) {}\n"
      "#define APPLY_FORMULA(input, iota, number) weft_formula({})\n"
      "#include <weft/ops/common/fusion_math.cl>\n"
      "WEFT_INLINE {} weft_formula({}) {{\n{}  return {};\n}}\n",
      vector_width, to_string(result), base::join(inputs, " "), base::join(iotas, " "),
      base::join(numbers, " "), base::join(arguments, ", "), vector_of(result, vector_width),
      parameters.empty() ? "void" : base::join(parameters, ", "), body,
      converted(value_name(formula.instructions.size() - 1), formula.type(), result, vector_width));
  if (!headers.empty()) text = with_free_names(text);
  headers.push_back({"formula", std::move(text)});
  return headers;
}

}  // namespace weft::fusion
