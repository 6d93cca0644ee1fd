#pragma once

#include <chrono>
#include <cstdint>

#include <weft/cache.hpp>

#include "cache/directory.hpp"

namespace weft::cache {

/// Removes the least recently used files until the rest fit in `max_bytes`, and all that were last
/// used before `cutoff`. A program that has one open still reads it whole.
CacheAmount evict(const Directory& directory, std::uint64_t max_bytes,
                  std::chrono::system_clock::time_point cutoff = {});

/// Writes a file, and evicts others if they no longer all fit in `max_bytes`. Throws FileError for
/// a file that would not fit alone.
void admit(const Directory& directory, const Kind& kind, const std::string& key,
           std::string_view frame, std::uint64_t max_bytes);

}  // namespace weft::cache
