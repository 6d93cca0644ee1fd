#include "source/encoding.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

namespace weft::source {
namespace {

void append_utf8(std::string& text, std::uint32_t code) {
  if (code > 0x10ffff || (code >= 0xd800 && code < 0xe000)) code = 0xfffd;
  const std::size_t extra = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr std::array<std::uint32_t, 4> lead{0, 0xc0, 0xe0, 0xf0};
  text += static_cast<char>(lead[extra] | code >> (6 * extra));
  for (std::size_t i = extra; i-- > 0;) text += static_cast<char>(0x80 | (code >> (6 * i) & 0x3f));
}

/// The length of the valid UTF-8 sequence that a text starts with, or 0.
std::size_t utf8_size(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return 1;
  const std::size_t size = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  std::uint32_t code = lead & (0x7fU >> size);
  for (const char c : text.substr(1, size - 1))
    code = code << 6 | (static_cast<unsigned>(c) & 0x3f);
  std::string canonical;
  append_utf8(canonical, code);
  return text.substr(0, size) == canonical ? size : 0;
}

struct WideEncoding {
  std::size_t width;
  bool big_endian;

  std::uint32_t unit(std::string_view bytes, std::size_t index) const {
    std::uint32_t code = 0;
    for (std::size_t i = 0; i < width; ++i) {
      const char byte = bytes[index * width + (big_endian ? i : width - 1 - i)];
      code = code << 8 | static_cast<unsigned char>(byte);
    }
    return code;
  }

  /// By the byte-order mark, or by the zero bytes of two ASCII characters.
  bool matches(std::string_view bytes) const {
    const auto ascii = [&](std::size_t i) { return unit(bytes, i) > 0 && unit(bytes, i) < 0x80; };
    return (bytes.size() >= width && unit(bytes, 0) == 0xfeff) ||
           (bytes.size() >= 2 * width && ascii(0) && ascii(1));
  }

  std::string decode(std::string_view bytes) const {
    std::string text;
    const std::size_t count = bytes.size() / width;
    for (std::size_t i = 0; i < count; ++i) {
      std::uint32_t code = unit(bytes, i);
      if (code >> 10 == 0xd800 >> 10 && i + 1 < count && unit(bytes, i + 1) >> 10 == 0xdc00 >> 10) {
        code = 0x10000 + ((code & 0x3ff) << 10 | (unit(bytes, ++i) & 0x3ff));
      }
      append_utf8(text, code);
    }
    return text;
  }
};

}  // namespace

std::string normalize(std::string bytes) {
  constexpr std::array<WideEncoding, 4> wide{{{4, false}, {4, true}, {2, false}, {2, true}}};
  const auto encoding = std::ranges::find_if(wide, [&](auto e) { return e.matches(bytes); });
  if (encoding != wide.end()) bytes = encoding->decode(bytes);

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

std::string to_utf8(std::string_view text) {
  std::string valid;
  valid.reserve(text.size());
  while (!text.empty()) {
    const std::size_t size = utf8_size(text);
    if (size == 0) append_utf8(valid, static_cast<unsigned char>(text.front()));
    valid += text.substr(0, size);
    text.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return valid;
}

}  // namespace weft::source
