// What the tool writes. Results go to standard output, all else to standard error.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>
#include <weft/build_record.hpp>
#include <weft/log.hpp>

namespace weft::cli {

/// Whether a stream may get colour and progress bars: it is a terminal, and NO_COLOR is not set.
bool is_decorated(std::FILE* stream);

enum class Style { bold, dim, red, green, yellow };

/// `printable(text)`, in colour if the stream may get that.
std::string styled(std::string_view text, Style style, std::FILE* stream = stdout);

/// Writes `printable` text to standard output.
template <class... Args>
void print(fmt::format_string<Args...> format, Args&&... args) {
  std::fputs(printable(fmt::vformat(format, fmt::make_format_args(args...))).c_str(), stdout);
}

void print_error(std::string_view message);
void print_diagnostics(const std::vector<Diagnostic>& diagnostics, std::FILE* stream);

/// Aligns the columns; the first row is the heading. `alignment` has an 'l' or 'r' for each.
void print_table(const std::vector<std::vector<std::string>>& rows, std::string_view alignment);

/// As "a, b, c".
std::string comma_list(const std::vector<std::string>& items);

/// As "48 KiB" or "1.5 GiB".
std::string human_bytes(std::uint64_t bytes);

}  // namespace weft::cli
