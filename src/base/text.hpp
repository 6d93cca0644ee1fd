#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft::base {

/// These work on ASCII alone, whatever the locale.
std::string lowercase(std::string_view text);
std::string_view trim(std::string_view text);

/// Reads "on", "1", "true" or "yes", or their opposites, in any case.
std::optional<bool> parse_switch(std::string_view text);

/// The pieces between separators, without the empty ones.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The items, or what `projection` makes of each, with a separator between them.
template <class Range, class Projection = std::identity>
std::string join(const Range& items, std::string_view separator, Projection projection = {}) {
  std::string joined;
  std::string_view pending;
  for (const auto& item : items) {
    joined += pending;
    joined += std::invoke(projection, item);
    pending = separator;
  }
  return joined;
}

/// As "512 bytes", "48 KiB" or "1.5 GiB".
std::string format_bytes(std::uint64_t bytes);

}  // namespace weft::base
