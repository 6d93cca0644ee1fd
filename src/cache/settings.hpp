#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include <weft/cache_options.hpp>

namespace weft::cache {

/// CacheOptions with the environment and the defaults filled in.
struct Settings {
  /// Absolute, so that the application may change its working directory. Empty if none is known.
  std::filesystem::path directory{};
  bool enabled = true;
  bool trust_shared = false;
  bool keep_records = true;
  std::uint64_t max_bytes = std::uint64_t{1} << 30;
  /// What is wrong with a variable that was passed over for it. Empty if nothing is.
  std::string complaint{};

  /// The shares of `max_bytes`: one for the build records, and the rest for entries and sources.
  std::uint64_t record_bytes() const;
  std::uint64_t entry_bytes() const;
};

Settings resolve(const CacheOptions& options);

}  // namespace weft::cache
