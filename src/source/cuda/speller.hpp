#pragma once

#include <set>
#include <string>

#include "source/cuda/tree.hpp"

namespace weft::source::cuda {

/// Spells types and expressions in OpenCL C, and notes which structs and tables they need. It is
/// used once every address space has been inferred. Throws Refusal.
class Speller {
 public:
  explicit Speller(const Target& target) : target_{target} {}

  /// The declaration of `name`, which may be empty, as an object in the given address space.
  std::string declare(const Type& type, const std::string& name, Space space = Space::thread);
  std::string expression(const Expression& expression);
  /// Without its outermost parentheses, to stand alone or in a condition.
  std::string whole_expression(const Expression& expression);
  std::string initializer(const Expression& expression);

  bool is_used(const Record& record) const { return records_.contains(record.opencl_name); }
  const VariableSet& tables() const { return tables_; }

 private:
  std::string declare_part(const Type& type, const std::string& name, Space space,
                           bool keeps_const);
  std::string base_name(const Type& type);
  std::string fill_pattern(const Expression& expression);
  std::string fill_placeholder(char placeholder, const Expression& expression);
  std::string call(const Expression& expression);

  const Target& target_;
  std::set<std::string> records_;
  VariableSet tables_;
};

/// The `__attribute__` for an alignment, after a space; nothing for 0.
std::string alignment_attribute(std::size_t bytes);

}  // namespace weft::source::cuda
