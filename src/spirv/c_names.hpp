#pragma once

#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "spirv/module.hpp"

namespace weft::spirv {

/// The identifiers of one C scope. A module's name is kept where it can be; it is changed where it
/// is no identifier, means something to OpenCL C, or is taken.
class NameScope {
 public:
  explicit NameScope(const NameScope* outer = nullptr) : outer_{outer} {}

  /// Without a `wanted` name, gives "v" and the id.
  std::string claim(std::string_view wanted, Id id);
  /// Takes a name from `kernel_identifiers` as it is.
  void reserve(const std::string& name) { taken_.insert(name); }

 private:
  bool is_taken(const std::string& name) const;

  const NameScope* outer_;
  std::unordered_set<std::string> taken_;
};

/// What each kernel of these names is called in lowered code, which is nearly always the same.
std::vector<std::string> kernel_identifiers(const std::vector<std::string>& names);

/// `name` with an underscore for each character that C does not allow in an identifier.
std::string to_identifier(std::string_view name);

}  // namespace weft::spirv
