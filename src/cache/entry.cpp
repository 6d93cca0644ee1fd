#include "cache/entry.hpp"

#include <fmt/core.h>

#include "base/hash.hpp"
#include "cache/frame.hpp"

namespace weft::cache {

std::string make_key(std::span<const KeyPart> parts) {
  // With the version in the key, two releases that share a folder leave each other's entries alone.
  std::string text = fmt::format("{} {}\n", entry_format.magic, entry_format.version);
  for (const KeyPart& part : parts) {
    text += fmt::format("{}:{}{}:{}", part.name.size(), part.name, part.value.size(), part.value);
  }
  return base::digest(text);
}

bool is_key(std::string_view text) {
  return text.size() == 32 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace weft::cache
