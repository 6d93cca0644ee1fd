#include "device/doctor_registry.hpp"

#include <algorithm>
#include <optional>
#include <system_error>

#include <fmt/core.h>
#include <weft/error.hpp>

#include "base/file.hpp"
#include "base/path.hpp"
#include "base/platform.hpp"
#include "base/system.hpp"
#include "base/text.hpp"
#include "device/doctor_keys.hpp"

namespace weft::device {
namespace {

constexpr std::size_t max_loader_bytes = std::size_t{16} << 20;
constexpr std::size_t max_icd_file_bytes = 16384;

/// The name that the author of an .icd file meant.
std::string_view intended_library(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  text = base::trim(text);
  return base::trim(text.substr(0, text.find_first_of("\r\n")));
}

/// Loaders drop one newline and take every other byte for part of the library's name.
std::string_view flaw_of_icd_text(std::string_view text, const IcdLoader& loader) {
  if (loader.is_ocl_icd) text = text.substr(0, text.find('\n'));
  if (text.ends_with('\n')) text.remove_suffix(1);
  if (text.starts_with("\xEF\xBB\xBF")) return "a byte-order mark";
  if (text.find('\r') != std::string_view::npos) return "a Windows line ending";
  if (text.empty() || text.find('\n') != std::string_view::npos) return "an extra line";
  if (text != base::trim(text)) return "a space before or after the name";
  return {};
}

void add_icd_file(const std::filesystem::path& file, const IcdLoader& loader,
                  DriverRegistry& registry) {
  const std::string path = base::to_text(file);
  const auto reject = [&](const std::string& message, const std::string& advice) {
    registry.findings.push_back({Finding::Level::error, "bad-icd-file", path, message, advice});
  };
  std::string text;
  try {
    text = base::read_file(file, max_icd_file_bytes);
  } catch (const FileError& error) {
    return reject(error.what(), "make it a one-line file that everyone can read, or remove it");
  }
  const std::string library{intended_library(text)};
  if (library.empty() || library.find('\0') != std::string::npos) {
    return reject(library.empty() ? "the file is empty" : "the file is binary or UTF-16",
                  "write the name of the driver's library in it as plain text, or remove it");
  }
  const std::string word = shell_word(path);
  if (const std::string_view flaw = flaw_of_icd_text(text, loader); !flaw.empty()) {
    return reject(fmt::format("the file has {}, so the loader misreads '{}'", flaw, library),
                  fmt::format("rewrite it: echo {} | sudo tee {}", shell_word(library), word));
  }
  registry.drivers.push_back(
      {path, library,
       fmt::format("to leave it out: sudo mv {} {}\nor copy the other .icd files to a folder of "
                   "your own, and set OCL_ICD_VENDORS=FOLDER/\nor, for Weft alone, set "
                   "WEFT_SKIP_PLATFORMS={}",
                   word, shell_word(path + ".off"), shell_word(file_name_in(path)))});
}

void add_icd_folder(const IcdLoader& loader, DriverRegistry& registry) {
  std::error_code error;
  bool any = false;
  for (const std::filesystem::path& file : sorted_entries(registry.folder, error)) {
    if (file.extension() == ".icd") {
      any = true;
      add_icd_file(file, loader, registry);
    } else if (base::lowercase(base::to_text(file.filename())).find(".icd") != std::string::npos) {
      registry.findings.push_back({Finding::Level::note, "ignored-file", base::to_text(file),
                                   "the loader skips it, because its name does not end in .icd"});
    }
  }
  if (any || !registry.drivers.empty()) return;
  registry.findings.push_back(
      {Finding::Level::error, "no-icd-file", base::to_text(registry.folder),
       "no driver is registered: " +
           (error ? "this folder of .icd files cannot be read: " + error.message()
                  : "this folder holds no .icd file"),
       "install a driver: the GPU vendor's, or for the CPU: sudo apt install pocl-opencl-icd"});
}

/// ocl-icd's reading of an OCL_ICD_VENDORS that is no folder.
void add_single_driver(const std::string& value, const IcdLoader& loader,
                       DriverRegistry& registry) {
  const std::string undo = "to leave it out: unset OCL_ICD_VENDORS";
  if (!value.ends_with(".icd")) return registry.drivers.push_back({"OCL_ICD_VENDORS", value, undo});

  const std::filesystem::path file = base::to_path(value);
  std::error_code error;
  const bool in_folder = !file.has_parent_path() && exists(registry.folder / file, error);
  add_icd_file(in_folder ? registry.folder / file : file, loader, registry);
  if (!registry.drivers.empty()) registry.drivers.back().how_to_leave_out = undo;
}

void add_filenames(const IcdLoader& loader, DriverRegistry& registry) {
  const std::optional<std::string> names = base::environment("OCL_ICD_FILENAMES");
  if (!names) return;
  if (base::is_elevated()) {
    return registry.findings.push_back(
        {Finding::Level::warning, "ignored-variable", "OCL_ICD_FILENAMES",
         "it is set, but the loader ignores it in an elevated program",
         "do not run as administrator"});
  }
  if (!loader.reads_filenames) {
    return registry.findings.push_back(
        {Finding::Level::warning, "ignored-variable", "OCL_ICD_FILENAMES",
         "it is set, but this loader does not read it: only Khronos's later ones do",
         loader.reads_keys ? "update the graphics driver, which brings a later loader"
                           : "write each library's name in an .icd file of its own in " +
                                 base::to_text(registry.folder)});
  }
  for (const std::string_view name : base::split(*names, base::is_windows ? ';' : ':')) {
    registry.drivers.push_back({"OCL_ICD_FILENAMES", std::string{name},
                                "to leave it out, remove it from OCL_ICD_FILENAMES"});
  }
}

void note_hidden_drivers(const char* variable, const IcdLoader& loader, DriverRegistry& registry) {
  DriverRegistry usual{.folder = loader.default_folder};
  add_icd_folder(loader, usual);
  for (const Registration& driver : usual.drivers) {
    if (std::ranges::count(registry.drivers, driver.library, &Registration::library) == 0) {
      registry.hidden_libraries.push_back(driver.library);
    }
  }
  if (registry.hidden_libraries.empty()) return;
  registry.findings.push_back(
      {registry.drivers.empty() ? Finding::Level::warning : Finding::Level::note, "hidden-drivers",
       variable,
       fmt::format("it hides the drivers registered in {}: {}",
                   base::to_text(loader.default_folder),
                   base::join(registry.hidden_libraries, ", ")),
       fmt::format("to use them: unset {}", variable)});
}

bool names_a_driver(const std::string& value) {
  std::error_code error;
  const std::filesystem::path path = base::to_path(value);
  if (is_directory(path, error)) return false;
  // Anything else that is missing was surely meant for a folder.
  const std::string name = file_name_in(value);
  return name.ends_with(".icd") || name.find(".so") != std::string::npos || exists(path, error);
}

}  // namespace

IcdLoader inspect_loader(const std::filesystem::path& library) {
  IcdLoader loader{.library = library};
  std::string image;
  try {
    image = base::read_file(library, max_loader_bytes);
  } catch (const FileError&) {
    return loader;  // Loaders are small, so this is a whole driver.
  }
  // Searched rather than split, since a program's start pays for this.
  const auto find = [&](const std::string& ending, std::size_t from = 0) {
    return image.find(ending + '\0', from);
  };
  constexpr std::size_t none = std::string::npos;
  loader.reads_filenames = find("OCL_ICD_FILENAMES") != none;
  loader.takes_layers = find("OPENCL_LAYERS") != none;
  if (base::is_windows) {
    loader.loads_drivers = loader.reads_keys = find(vendors_key) != none;
    loader.is_wine = !loader.reads_keys && find("Wine builtin DLL") != none;
    return loader;
  }
  loader.loads_drivers = find("OCL_ICD_VENDORS") != none;
  loader.is_ocl_icd = find("OPENCL_VENDOR_PATH") != none;
  const std::string folder = "/OpenCL/vendors";
  for (std::size_t at = find(folder); at != none; at = find(folder, at + 1)) {
    const char* text = &image[image.rfind('\0', at) + 1];
    if (*text == '/') loader.default_folder = base::to_path(text);
  }
  return loader;
}

DriverRegistry read_registry(const IcdLoader& loader) {
  DriverRegistry registry{.folder = loader.default_folder};
  if (loader.reads_keys) {
    add_filenames(loader, registry);
    add_keys(registry);
    return registry;
  }
  const auto vendor_path = base::environment("OPENCL_VENDOR_PATH");
  const auto vendors = base::environment("OCL_ICD_VENDORS");
  const bool single = vendors && loader.is_ocl_icd && names_a_driver(*vendors);
  if (vendor_path && loader.is_ocl_icd) registry.folder = base::to_path(*vendor_path);
  if (vendors && !single) registry.folder = base::to_path(*vendors);
  registry.may_need_slash = vendors && !loader.is_ocl_icd && !vendors->ends_with('/');

  add_filenames(loader, registry);
  if (single) {
    add_single_driver(*vendors, loader, registry);
  } else {
    add_icd_folder(loader, registry);
  }
  if (single || registry.folder != loader.default_folder) {
    note_hidden_drivers(vendors ? "OCL_ICD_VENDORS" : "OPENCL_VENDOR_PATH", loader, registry);
  }
  return registry;
}

std::string file_name_in(std::string_view path) {
  return base::to_text(base::to_path(path).filename());
}

std::vector<std::filesystem::path> sorted_entries(const std::filesystem::path& folder,
                                                  std::error_code& error) {
  std::vector<std::filesystem::path> entries;
  for (std::filesystem::directory_iterator entry{folder, error}, end; !error && entry != end;
       entry.increment(error)) {
    entries.push_back(entry->path());
  }
  std::ranges::sort(entries);
  return entries;
}

std::string shell_word(std::string_view text) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-./_";
  if (text.find_first_not_of(plain) == std::string_view::npos) return std::string{text};
  if (base::is_windows) return fmt::format("\"{}\"", text);  // No file's name has a quote there.
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + "'";
}

}  // namespace weft::device
