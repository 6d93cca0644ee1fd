#pragma once

#include <string>
#include <string_view>

namespace weft::source {

/// A file's bytes as a compiler wants them: no byte-order mark, and '\n' after every line. UTF-16
/// and UTF-32 that have a mark become UTF-8 or, if they are damaged, keep their zero bytes.
std::string normalize(std::string bytes);

/// The text, with `replacement` for whatever in it is not UTF-8.
std::string to_utf8(std::string_view text, char32_t replacement = U'\ufffd');

}  // namespace weft::source
