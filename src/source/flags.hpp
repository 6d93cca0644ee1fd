#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <weft/build_record.hpp>
#include <weft/source.hpp>

namespace weft::source {

/// BuildOptions, sorted into what the host deals with and what the driver gets.
struct SortedOptions {
  /// The defines and forced includes, as directives.
  std::string prelude{};
  std::vector<KeyPart> key_parts{};
  std::vector<std::filesystem::path> include_dirs{};
  std::vector<std::string> driver_flags{};
  /// A flag among those that can make the driver read files.
  std::string reading_flag{};
};

/// Whether a flag that reaches the driver can make it read files.
bool reads_files(std::string_view flag);

/// Throws InvalidArgument for a malformed flag.
SortedOptions sort_options(const BuildOptions& options);

}  // namespace weft::source
