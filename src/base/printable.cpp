#include <algorithm>

#include <fmt/core.h>
#include <weft/log.hpp>

#include "base/utfcpp.hpp"

namespace weft {
namespace {

/// Unicode's category Cc: C0, DEL and C1.
bool is_control_character(std::uint32_t code) {
  return code < 0x20 || (code >= 0x7f && code < 0xa0);
}

std::string escape_controls(std::string_view text, std::string_view spared) {
  std::string safe;
  const auto escape = [&](char byte) {
    safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
  };
  for (auto next = text.begin(); next != text.end();) {
    for (const auto invalid = utf8::find_invalid(next, text.end()); next != invalid;) {
      const auto first = next;
      if (is_control_character(utf8::next(next, invalid)) && spared.find(*first) == spared.npos) {
        std::for_each(first, next, escape);
      } else {
        safe.append(first, next);
      }
    }
    if (next != text.end()) escape(*next++);
  }
  return safe;
}

}  // namespace

std::string printable(std::string_view text) {
  return escape_controls(text, "\n\t");
}

std::string printable_line(std::string_view text) {
  return escape_controls(text, "");
}

}  // namespace weft
