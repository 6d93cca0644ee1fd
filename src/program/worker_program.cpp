#include "program/worker_program.hpp"

#include <vector>

#include <weft/error.hpp>

#include "base/file.hpp"
#include "base/library_file.hpp"
#include "base/path.hpp"
#include "base/system.hpp"
#include "base/text.hpp"

namespace weft::program {
namespace {

constexpr const char* worker_name = base::is_windows ? "weft-worker.exe" : "weft-worker";

std::vector<std::filesystem::path> folders_to_search() {
  const WorkerFolders known = worker_folders();
  const std::filesystem::path own = own_folder();
  std::vector folders{own, own / base::to_path(known.from_library), base::to_path(known.installed),
                      base::to_path(known.built)};
  const std::string search_path = base::environment("PATH").value_or("");
  for (const std::string_view folder : base::split(search_path, base::is_windows ? ';' : ':'))
    folders.push_back(base::to_path(folder));
  return folders;
}

bool is_of_this_build(const std::filesystem::path& program) {
  try {
    return base::MappedFile{program}.bytes().find(build_identity()) != std::string_view::npos;
  } catch (const FileError&) {
    return false;
  }
}

}  // namespace

std::filesystem::path own_folder() {
  try {
    const auto file = base::LibraryFile::holding(build_identity().data()).path;
    return file.is_absolute() ? base::follow_links(file).parent_path() : std::filesystem::path{};
  } catch (const FileError&) {
    return {};
  }
}

bool is_trusted(const std::filesystem::path& program) {
  const base::FileStatus file = base::status_of(program);
  return file.is_regular() && !file.foreign && file.writers != base::FileStatus::Writers::others &&
         !base::status_of(program.parent_path()).foreign;
}

std::filesystem::path find_worker_program(const std::filesystem::path& chosen,
                                          const base::Logger& log) {
  if (!chosen.empty()) {
    if (chosen.is_absolute() && is_of_this_build(chosen)) return chosen;
    log.warn("compiling in this process, since '{}' is not the absolute path of this Weft's {}",
             base::to_text(chosen), worker_name);
    return {};
  }
  for (const std::filesystem::path& folder : folders_to_search()) {
    std::filesystem::path program = folder / worker_name;
    if (program.is_absolute() && is_trusted(program) && is_of_this_build(program)) return program;
  }
  log.info("compiling in this process, since this Weft's {} was not found", worker_name);
  return {};
}

}  // namespace weft::program
