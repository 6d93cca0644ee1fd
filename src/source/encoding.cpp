#include "source/encoding.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <iterator>
#include <optional>
#include <vector>

#include "base/utfcpp.hpp"

namespace weft::source {
namespace {

template <class Unit>
std::optional<std::string> transcode(std::string bytes, std::endian order) {
  if (bytes.size() % sizeof(Unit) != 0) return std::nullopt;
  for (std::size_t at = 0; order != std::endian::native && at < bytes.size(); at += sizeof(Unit)) {
    std::reverse(bytes.data() + at, bytes.data() + at + sizeof(Unit));
  }
  std::vector<Unit> units(bytes.size() / sizeof(Unit));
  std::memcpy(units.data(), bytes.data(), bytes.size());
  try {
    std::string text;
    if constexpr (std::is_same_v<Unit, char16_t>) {
      utf8::utf16to8(units.begin(), units.end(), std::back_inserter(text));
    } else {
      utf8::utf32to8(units.begin(), units.end(), std::back_inserter(text));
    }
    return text;
  } catch (const utf8::exception&) {
    return std::nullopt;
  }
}

struct WideEncoding {
  std::string_view mark;
  std::optional<std::string> (*transcode)(std::string, std::endian);
  std::endian order;
};

/// The mark of UTF-32LE starts with that of UTF-16LE, so it comes first.
constexpr std::array<WideEncoding, 4> wide_encodings{{
    {{"\xff\xfe\0\0", 4}, transcode<char32_t>, std::endian::little},
    {{"\0\0\xfe\xff", 4}, transcode<char32_t>, std::endian::big},
    {"\xff\xfe", transcode<char16_t>, std::endian::little},
    {"\xfe\xff", transcode<char16_t>, std::endian::big},
}};

}  // namespace

std::string normalize(std::string bytes) {
  const auto is_marked = [&](const WideEncoding& wide) { return bytes.starts_with(wide.mark); };
  if (const auto wide = std::ranges::find_if(wide_encodings, is_marked);
      wide != wide_encodings.end()) {
    auto text = wide->transcode(bytes, wide->order);
    if (!text) return bytes;
    bytes = std::move(*text);
  }

  // An embedded array brings its terminator along, and DOS editors end a file with Ctrl-Z.
  while (bytes.ends_with('\0') || bytes.ends_with('\x1a')) bytes.pop_back();

  constexpr std::string_view mark = "\xef\xbb\xbf";
  if (bytes.find('\r') != std::string::npos || bytes.find(mark) != std::string::npos) {
    std::size_t size = 0;
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      const char c = bytes[i];
      // Files that were concatenated have a mark at the start of a later line too.
      if ((size == 0 || bytes[size - 1] == '\n') && bytes.compare(i, mark.size(), mark) == 0) {
        i += mark.size() - 1;
        continue;
      }
      if (c == '\r' && bytes[i + 1] == '\n') ++i;
      bytes[size++] = c == '\r' ? '\n' : c;
    }
    bytes.resize(size);
  }
  if (!bytes.empty() && !bytes.ends_with('\n')) bytes += '\n';

  // A backslash on the last line must not join it to the line after the #include.
  const std::size_t last = bytes.find_last_not_of(" \t\f\v", bytes.size() - 2);
  const std::string_view head = std::string_view{bytes}.substr(0, last + 1);
  if (head.ends_with('\\') || head.ends_with("?\?/")) bytes += '\n';
  return bytes;
}

std::string to_utf8(std::string_view text, char32_t replacement) {
  std::string valid;
  utf8::replace_invalid(text.begin(), text.end(), std::back_inserter(valid), replacement);
  return valid;
}

}  // namespace weft::source
