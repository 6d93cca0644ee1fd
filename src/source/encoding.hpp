#pragma once

#include <string>
#include <string_view>

namespace weft::source {

/// A file's bytes as a compiler wants them: UTF-16 and UTF-32 as UTF-8, no byte-order mark, and
/// '\n' after every line. Other bytes stay as they are, since a literal may hold them.
std::string normalize(std::string bytes);

/// The text as valid UTF-8. A byte that is not part of a valid sequence is taken for Latin-1.
std::string to_utf8(std::string_view text);

}  // namespace weft::source
