#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include <weft/pattern.hpp>

namespace weftcl {

using weft::Expression;
/// Numbers among a tape's arrays, or among its values.
using Places = std::vector<std::size_t>;

struct Frame;

/// Gives an expression in one run.
using Binding = std::function<Expression(const Frame&)>;
/// Those of an array's real part, and perhaps of its imaginary one.
using Parts = std::vector<Binding>;

/// What a tape's kernels compute with. They are joined into a Pattern for each kernel.
class Values {
 public:
  using Operation = std::function<Expression(std::span<const Expression>)>;

  std::size_t add_parameter(weft::Pattern::Parameter parameter, Binding argument) {
    values_.push_back({.parameter = parameter, .argument = std::move(argument)});
    return values_.size() - 1;
  }

  std::size_t add_operation(Places operands, Operation operation) {
    values_.push_back({.operands = std::move(operands), .operation = std::move(operation)});
    return values_.size() - 1;
  }

  Binding binding_for(std::size_t result) const {
    if (values_.at(result).argument) return values_[result].argument;
    std::vector<weft::Pattern::Parameter> parameters;
    std::vector<Binding> bindings;
    std::vector<Value> operations;
    // Among the parameters, and after those the operations.
    Places places(result + 1);
    const Places needed = needed_for(result);
    for (const std::size_t i : needed) {
      if (!values_[i].argument) continue;
      places[i] = parameters.size();
      parameters.push_back(values_[i].parameter);
      bindings.push_back(values_[i].argument);
    }
    for (const std::size_t i : needed) {
      if (values_[i].argument) continue;
      places[i] = parameters.size() + operations.size();
      for (std::size_t& operand : operations.emplace_back(values_[i]).operands)
        operand = places[operand];
    }
    const weft::Pattern pattern{parameters, std::bind_front(apply_all, std::move(operations))};
    return [pattern, bindings](const Frame& frame) {
      std::vector<Expression> arguments;
      arguments.reserve(bindings.size());
      for (const Binding& binding : bindings) arguments.push_back(binding(frame));
      return pattern(std::move(arguments));
    };
  }

  Parts bindings_for(const Places& results) const {
    Parts parts;
    for (const std::size_t result : results) parts.push_back(binding_for(result));
    return parts;
  }

 private:
  /// A parameter with its argument, or else an operation.
  struct Value {
    weft::Pattern::Parameter parameter{};
    Binding argument{};
    Places operands{};
    Operation operation{};
  };

  static Expression apply_all(const std::vector<Value>& operations,
                              std::span<const Expression> arguments) {
    std::vector<Expression> known{arguments.begin(), arguments.end()}, operands;
    for (const Value& value : operations) {
      operands.clear();
      for (const std::size_t operand : value.operands) operands.push_back(known[operand]);
      known.push_back(value.operation(operands));
    }
    return known.back();
  }

  /// In order, and with the result itself.
  Places needed_for(std::size_t result) const {
    std::vector<bool> is_needed(result + 1);
    is_needed[result] = true;
    Places needed;
    for (std::size_t i = result + 1; i-- > 0;) {
      if (!is_needed[i]) continue;
      needed.push_back(i);
      for (const std::size_t operand : values_[i].operands) is_needed[operand] = true;
    }
    std::ranges::reverse(needed);
    return needed;
  }

  std::vector<Value> values_;
};

}  // namespace weftcl
