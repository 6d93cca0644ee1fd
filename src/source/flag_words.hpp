#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace weft::source {

/// A word of a string of options.
struct FlagWord {
  /// As it stands in the string.
  std::string_view spelling;
  /// Without its quotes and escapes.
  std::string text{};
};

/// Splits at blanks, as `clBuildProgram` does. A pair of double quotes keeps blanks within a word,
/// and a backslash makes a quote or a blank plain. Other backslashes and single quotes are C's.
std::vector<FlagWord> split_flags(std::string_view flags);

}  // namespace weft::source
