#include "source/cuda/tree.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

namespace weft::source::cuda {
namespace {

// Specialising functions can multiply a program, so its size needs a limit of its own.
constexpr std::size_t max_expressions = 1'000'000;
// Long sums are flat to a reader, but not in a tree.
constexpr std::size_t max_expression_height = 1000;

std::optional<Type> lane_type(std::string_view name) {
  if (name == "float") return floating_type(4);
  if (name == "double") return floating_type(8);
  const bool is_signed = !name.starts_with('u');
  if (!is_signed) name.remove_prefix(1);
  if (name == "char") return integer_type(1, is_signed);
  if (name == "short") return integer_type(2, is_signed);
  if (name == "int") return integer_type(4, is_signed);
  if (name == "long" || name == "longlong") return integer_type(8, is_signed);
  return std::nullopt;
}

}  // namespace

std::string portable_name(std::string_view name) {
  std::string portable;
  for (const char c : name) {
    const bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
    portable += is_letter || (c >= '0' && c <= '9')
                    ? std::string{c}
                    : fmt::format("_{:02x}", static_cast<std::uint8_t>(c));
  }
  return portable;
}

std::string Variable::opencl_name() const {
  return fmt::format("v{}_{}", id, portable_name(name));
}

std::string Routine::opencl_name() const {
  return is_kernel ? "cuda_" + portable_name(name) : fmt::format("f{}_{}", id, portable_name(name));
}

Variable* root_variable(const Expression& expression) {
  if (expression.kind == Expression::Kind::part) return root_variable(*expression.operands[0]);
  return expression.variable;
}

bool is_constant_data(const Expression& expression) {
  if (expression.kind != Expression::Kind::list) return expression.is_constant();
  return std::ranges::all_of(expression.operands,
                             [](const Expression* item) { return is_constant_data(*item); });
}

bool any_expression(const Expression* root, const std::function<bool(const Expression&)>& holds) {
  const auto in_operand = [&](const Expression* operand) { return any_expression(operand, holds); };
  return root != nullptr && (holds(*root) || std::ranges::any_of(root->operands, in_operand));
}

bool any_expression(const Statement& root, const std::function<bool(const Expression&)>& holds) {
  return any_statement(root, [&](const Statement& statement) {
    return any_expression(statement.expression, holds) || any_expression(statement.step, holds);
  });
}

bool any_statement(const Statement& root, const std::function<bool(const Statement&)>& holds) {
  const auto in_body = [&](const Statement* inner) { return any_statement(*inner, holds); };
  return holds(root) || std::ranges::any_of(root.body, in_body);
}

const Expression* Module::add(Expression expression) {
  for (const Expression* operand : expression.operands) {
    expression.height = std::max(expression.height, operand->height + 1);
  }
  if (expression.height > max_expression_height) {
    throw Refusal{expression.at, "this expression is too long: split it into statements"};
  }
  if (expressions.size() >= max_expressions) {
    Refusal full{expression.at, "the device code is too large to translate"};
    full.may_be_collateral = true;
    throw Refusal{full};
  }
  return &expressions.emplace_back(std::move(expression));
}

Statement* Module::add(Statement statement) {
  return &statements.emplace_back(std::move(statement));
}

Variable* Module::add(Variable variable) {
  variable.id = variables.size();
  return &variables.emplace_back(std::move(variable));
}

Record& Module::add_record(const std::string& name) {
  return records.emplace_back(Record{
      .name = name, .opencl_name = fmt::format("s{}_{}", records.size(), portable_name(name))});
}

std::optional<Type> Module::vector_type(std::string_view name) {
  if (const auto known = vector_types.find(name); known != vector_types.end()) {
    return record_type(*known->second);
  }
  if (name == "dim3") {
    Record& dim3 = records.emplace_back(*vector_type("uint3")->record);
    dim3.name = name;
    dim3.has_defaults = true;
    for (Field& field : dim3.fields) {
      field.initial = add({.kind = Expression::Kind::constant,
                           .type = field.type,
                           .value = integer_constant(1, field.type)});
    }
    vector_types.emplace(name, &dim3);
    return record_type(dim3);
  }
  if (name.empty() || name.back() < '1' || name.back() > '4') return std::nullopt;
  const auto lane = lane_type(name.substr(0, name.size() - 1));
  if (!lane || (lane->is_floating() && lane->bytes == 8 && !target.has_fp64)) return std::nullopt;

  const auto lanes = static_cast<std::size_t>(name.back() - '0');
  Record& record = add_record(std::string{name});
  for (std::size_t i = 0; i < lanes; ++i) record.fields.push_back({std::string{"xyzw"[i]}, *lane});
  // CUDA packs three lanes and aligns to 16 bytes at most; OpenCL does neither.
  const std::size_t bytes = lanes * lane->bytes;
  if (lanes % 2 == 0) record.alignment = std::min<std::size_t>(bytes, 16);
  record.is_native_vector = lanes % 2 == 0 && bytes <= 16;
  if (record.is_native_vector) record.opencl_name = opencl_scalar_name(*lane) + name.back();
  record.complete({});
  vector_types.emplace(name, &record);
  return record_type(record);
}

void Module::report(Diagnostic::Severity severity, Position at, const std::string& message) {
  const Diagnostic diagnostic{
      .severity = severity, .line = at.line, .column = at.column, .message = message};
  if (std::ranges::find(diagnostics, diagnostic) == diagnostics.end()) {
    diagnostics.push_back(diagnostic);
  }
}

void Module::drop_unreachable() {
  std::set<const Routine*> called;
  const auto is_unreachable = [&](const Routine* routine) {
    return !routine->is_kernel && !called.contains(routine);
  };
  const std::vector<Routine*> callers_first(finished.rbegin(), finished.rend());
  for (const Routine* routine : callers_first) {
    if (is_unreachable(routine)) continue;
    any_expression(*routine->body, [&](const Expression& expression) {
      called.insert(expression.callee);
      return false;
    });
  }
  std::erase_if(finished, is_unreachable);
}

}  // namespace weft::source::cuda
