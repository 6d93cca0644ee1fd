// How `cache` and `log` show keys, times and builds.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <weft/cache.hpp>

#include "json.hpp"

namespace weft::cli {

/// Enough of a key to name it on the command line.
std::string short_key(const std::string& key);
/// Whether `text` is four or more of the key's first digits.
bool starts_key(std::string_view text, std::string_view key);

/// As "5 s ago" or "3 d ago".
std::string time_ago(std::chrono::system_clock::time_point time);

/// The first line of `text`, for a cell of a table.
std::string one_line(std::string_view text);

/// A build, and why it missed the cache if it did.
struct LoggedBuild {
  BuildRecord record;
  std::optional<MissExplanation> miss{};
};

Json build_json(const LoggedBuild& build);
void print_build_table(const std::vector<LoggedBuild>& builds);
void print_build_line(const LoggedBuild& build);
/// All that is known of the build, with the compiler's own log if `raw_log`.
void print_build(const LoggedBuild& build, bool raw_log);

}  // namespace weft::cli
