#include "exec/tally.hpp"

#include <algorithm>

#include <weft/error.hpp>

#include "base/folder.hpp"
#include "base/path.hpp"
#include "base/system.hpp"

namespace weft::tally {
namespace {

constexpr const char* file_name = "tally";

}  // namespace

void add(Mark mark) {
  try {
    const auto path = base::environment(variable);
    const auto folder = path ? base::Folder::find(base::to_path(*path)) : std::nullopt;
    // Once `exec` has removed its folder, anybody might make another in its place.
    if (folder && !folder->status().foreign)
      folder->open_to_append(file_name).append(std::string(1, static_cast<char>(mark)));
  } catch (const FileError&) {
    return;  // Only the summary suffers.
  }
}

void read(const std::filesystem::path& folder, ExecResult& into) {
  std::string marks;
  try {
    marks = base::read_file(folder / file_name, std::size_t{1} << 30);
  } catch (const FileError&) {
    return;  // Nothing was added.
  }
  const auto count = [&](Mark mark) {
    return static_cast<std::size_t>(std::ranges::count(marks, static_cast<char>(mark)));
  };
  into.used_opencl = count(Mark::opencl) > 0;
  into.used_weft = count(Mark::weft) > 0;
  into.hits = count(Mark::hit);
  into.misses = count(Mark::miss);
  into.uncached = count(Mark::uncached);
  into.failures = count(Mark::failure);
}

}  // namespace weft::tally
