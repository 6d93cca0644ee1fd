#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace weft {

/// Where and how built programs are kept. What is left unset comes from the environment.
struct CacheOptions {
  /// By default WEFT_CACHE_DIR, else `weft` in the XDG cache folder.
  std::filesystem::path directory{};
  /// By default on, unless WEFT_CACHE is "off".
  std::optional<bool> enabled{};
  /// By default WEFT_CACHE_SIZE (as "500M" or "2G"), else 1 GiB.
  std::optional<std::uint64_t> max_bytes{};
  /// Load binaries from a folder that other users can write to. By default only if
  /// WEFT_CACHE_SHARED is "1".
  std::optional<bool> trust_shared{};
  /// Leave a record of each build in the folder, even with the cache off. By default on, unless
  /// WEFT_CACHE_RECORDS is "off".
  std::optional<bool> keep_records{};
};

}  // namespace weft
