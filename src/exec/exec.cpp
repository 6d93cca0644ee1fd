// Starts a program so that any loader brings the layer in.
#include <weft/exec.hpp>

#include <fmt/core.h>
#include <weft/output_file.hpp>

#include "base/folder.hpp"
#include "base/foreground.hpp"
#include "base/path.hpp"
#include "base/system.hpp"
#include "base/text.hpp"
#include "device/entry_points.hpp"
#include "device/loader.hpp"
#include "exec/tally.hpp"
#include "layer_location.hpp"
#include "program/worker_program.hpp"
#include "runtime/trace/chrome_writer.hpp"

namespace weft {
namespace {

constexpr char list_separator = base::is_windows ? ';' : ':';

std::string find_layer() {
  const std::filesystem::path own = program::own_folder();
  const program::WorkerFolders known = program::worker_folders();
  const std::filesystem::path from_tool = base::to_path(layer_location::from_tool);
  for (const std::filesystem::path& folder : {own, own / from_tool, base::to_path(known.built),
                                              base::to_path(known.installed) / from_tool}) {
    const std::filesystem::path file = (folder / layer_location::name).lexically_normal();
    if (!file.is_absolute() || !program::is_trusted(file)) continue;
    std::string path = base::to_text(file);
    if (path.find(list_separator) == std::string::npos) return path;
    throw FileError{
        fmt::format("a loader cannot be given the layer '{}', since its path has a '{}'", path,
                    list_separator),
        "install Weft in another folder"};
  }
  throw FileError{fmt::format("cannot find Weft's layer, {}, in or near '{}'", layer_location::name,
                              base::to_text(own)),
                  "install it with the tool; only this user or the administrator may own it, and a "
                  "Weft without SPIR-V has none"};
}

/// The first layer is the nearest to the drivers, so any others see the program's own calls. It is
/// also all that children inherit from a process in which ocl-icd has split the list.
std::string put_first(const char* variable, const std::string& layer) {
  const std::string given = base::environment(variable).value_or("");
  std::vector<std::string_view> list = base::split(given, list_separator);
  std::erase(list, layer);
  list.insert(list.begin(), layer);
  return fmt::format("{}={}", variable, base::join(list, {&list_separator, 1}));
}

/// Before 2.3, ocl-icd takes neither a layer nor one more driver, but only another folder of them.
std::optional<std::string> vendors_for_old_loader(const std::filesystem::path& folder,
                                                  const std::string& layer) {
  if (device::missing_loader()) return std::nullopt;
  const device::IcdLoader loader = device::own_loader();
  if (!loader.is_ocl_icd || loader.takes_layers || loader.reads_filenames) return std::nullopt;
  std::vector<device::Registration> drivers = device::read_registry(loader).drivers;
  drivers.push_back({.library = layer});
  for (std::size_t i = 0; i < drivers.size(); ++i)
    OutputFile{folder / fmt::format("{}.icd", i), {}}.write(drivers[i].library + '\n');
  return "OCL_ICD_VENDORS=" + base::to_text(folder) + '/';
}

/// The program may change its working folder.
std::string path_setting(const char* variable, const std::filesystem::path& path) {
  return fmt::format("{}={}", variable, base::to_text(std::filesystem::absolute(path)));
}

}  // namespace

ExecResult exec(const std::vector<std::string>& command, const ExecOptions& options) {
  if (command.empty()) throw InvalidArgument{"cannot run an empty command"};
  const std::string layer = find_layer();
  const base::TemporaryFolder folder;
  std::vector settings{put_first("OPENCL_LAYERS", layer), put_first("OCL_ICD_FILENAMES", layer),
                       path_setting(tally::variable, folder.path())};
  if (auto vendors = vendors_for_old_loader(folder.path(), layer))
    settings.push_back(std::move(*vendors));
  if (!options.cache_directory.empty())
    settings.push_back(path_setting("WEFT_CACHE_DIR", options.cache_directory));

  // While it is open here, processes that follow each other add to it and do not start it afresh.
  const base::Logger log;
  std::optional<runtime::trace::ChromeWriter> trace;
  const std::filesystem::path trace_file =
      options.trace.empty() ? base::to_path(base::environment("WEFT_TRACE").value_or(""))
                            : options.trace;
  if (!trace_file.empty()) {
    trace.emplace(TraceOptions{.file = trace_file}, log);
    settings.push_back(path_setting("WEFT_TRACE", trace_file));
  }

  ExecResult result;
  try {
    const base::Child::Exit exit = base::run_in_foreground(command, settings);
    result.code = exit.code;
    result.was_signalled = exit.end == base::ChildResult::End::signalled;
  } catch (const FileError& error) {
    result.refusal = error.what();
  }
  tally::read(folder.path(), result);
  return result;
}

}  // namespace weft
