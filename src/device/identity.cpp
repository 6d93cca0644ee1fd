#include "device/identity.hpp"

#include <algorithm>
#include <map>
#include <memory>

#include "base/destroyed_last.hpp"
#include "base/file.hpp"
#include "base/hash.hpp"
#include "base/library_file.hpp"
#include "base/path.hpp"
#include "base/shared_library.hpp"
#include "base/text.hpp"
#include "cache/directory.hpp"
#include "cache/entry.hpp"
#include "cache/lock.hpp"
#include "device/doctor_registry.hpp"

namespace weft::device {
namespace {

constexpr std::size_t max_configuration_bytes = std::size_t{1} << 20;
constexpr const char* digests_folder = "libraries";
constexpr std::size_t max_kept_digests = 1024;

std::optional<std::string> kept_digest(const cache::Settings& cache, const std::string& name) {
  try {
    const auto directory = cache::Directory::find(cache);
    const auto folder = directory ? directory->find_folder(digests_folder) : std::nullopt;
    const auto file = folder ? folder->open_to_read(name) : std::nullopt;
    std::string digest = file ? file->read(0, 64) : "";
    return cache::is_key(digest) ? std::optional{std::move(digest)} : std::nullopt;
  } catch (const FileError&) {
    return std::nullopt;
  }
}

void keep_digest(const cache::Settings& cache, const std::string& name, std::string_view digest) {
  try {
    const cache::Directory directory = cache::Directory::make(cache);
    const base::Folder folder = directory.make_folder(digests_folder);
    if (const auto names = folder.names(); names.size() >= max_kept_digests) {
      for (const std::string& old : names) {
        if (cache::is_key(old)) folder.remove(old);
      }
    }
    cache::write_atomically(directory.work(), digest, folder, name);
  } catch (const FileError&) {
    return;  // The build warns of the same folder.
  }
}

/// A compiler is hundreds of megabytes, so its digest is kept for as long as the file is untouched.
std::string identify(const base::LibraryFile& library, const cache::Settings& cache) {
  if (!library.build_id.empty()) return library.build_id;
  const base::MappedFile& file = library.file.value();
  const std::string name = base::digest(base::to_text(library.path) + '\0' + file.stamp());
  if (auto digest = kept_digest(cache, name)) return std::move(*digest);
  std::string digest = base::library_digest(file.bytes());
  keep_digest(cache, name, digest);
  return digest;
}

using CompilerLibraries = std::map<std::string, base::LibraryFile>;

/// Those that the driver loads by itself, whether it has done so yet or not.
CompilerLibraries find_loaded_compilers(const base::LibraryFile& driver, std::string_view list) {
  CompilerLibraries all;
  for (const std::string_view versions : base::split(list, ' ')) {
    CompilerLibraries installed;
    for (const std::string_view name : base::split(versions, '|')) {
      if (auto library = driver.resolve(std::string{name})) installed.emplace(name, *library);
    }
    // Versions that are installed side by side serve different drivers.
    const auto is_foreign = [&](const auto& entry) {
      return driver.file && driver.file->bytes().find(entry.first) == std::string_view::npos;
    };
    if (installed.size() > 1 && !std::ranges::all_of(installed, is_foreign))
      std::erase_if(installed, is_foreign);
    all.merge(installed);
  }
  return all;
}

/// The C library and the like are left out: they differ between machines, and generate no code.
void add_linked_compilers(const base::LibraryFile& library, CompilerLibraries& found) {
  for (const std::string_view needed : library.needed) {
    const std::string name = file_name_in(needed);
    if (!is_compiler_library(name) || found.contains(name)) continue;
    if (auto linked = library.resolve(std::string{needed}))
      add_linked_compilers(found.emplace(name, std::move(*linked)).first->second, found);
  }
}

std::vector<KeyPart> read_configuration(const void* driver, const Quirks& quirks) {
  const auto harmless = base::split(quirks.harmless_variables, ' ');
  std::vector<KeyPart> parts;
  for (const std::string_view entry : base::split(quirks.configuration_files, ' ')) {
    const std::filesystem::path name = base::to_path(entry);
    const auto file = name.parent_path() == "$ORIGIN"
                          ? base::library_holding(driver).replace_filename(name.filename())
                          : name;
    std::string text;
    try {
      text = base::read_file(file, max_configuration_bytes);
    } catch (const FileError&) {
      continue;  // Nor has the driver read it.
    }
    auto lines = base::split(text, '\n');
    std::erase_if(lines, [&](std::string_view line) {
      return std::ranges::any_of(harmless, [&](auto prefix) { return line.starts_with(prefix); });
    });
    parts.push_back(
        {"configuration " + file_name_in(entry), base::digest(base::join(lines, "\n"))});
  }
  return parts;
}

}  // namespace

const DriverIdentity& DriverIdentity::of(cl_platform_id platform, const Quirks& quirks) {
  static std::mutex mutex;
  static auto& all =
      base::destroyed_last(std::map<cl_platform_id, std::unique_ptr<DriverIdentity>>{});
  const std::lock_guard lock{mutex};
  auto& identity = all[platform];
  if (!identity) identity = std::make_unique<DriverIdentity>(platform, quirks);
  return *identity;
}

DriverIdentity::DriverIdentity(cl_platform_id platform, const Quirks& quirks)
    : address_{driver_address(platform)},
      loaded_compilers_{quirks.loaded_compilers},
      configuration_{read_configuration(address_, quirks)} {}

const std::vector<KeyPart>& DriverIdentity::key_parts(const cache::Settings& cache) const {
  const std::lock_guard lock{mutex_};
  if (parts_) return *parts_;
  const auto driver = base::LibraryFile::holding(address_);
  const CompilerLibraries loaded = find_loaded_compilers(driver, loaded_compilers_);
  CompilerLibraries compilers = loaded;
  add_linked_compilers(driver, compilers);
  for (const auto& entry : loaded) add_linked_compilers(entry.second, compilers);

  std::vector<KeyPart> parts{{"driver library", identify(driver, cache)}};
  for (const auto& [name, library] : compilers)
    parts.push_back({"compiler " + name, identify(library, cache)});
  parts.insert(parts.end(), configuration_.begin(), configuration_.end());
  return parts_.emplace(std::move(parts));
}

std::string driver_cache_salt(const Quirks& quirks, std::span<const KeyPart> compiler) {
  return quirks.launch_cache != nullptr ? "-DWEFT_COMPILER_ID=" + cache::make_key(compiler) : "";
}

const void* driver_address(cl_platform_id platform) {
  const auto extensions = cl::Platform{platform}.getInfo<CL_PLATFORM_EXTENSIONS>();
  // Without cl_khr_icd, the driver stands in the loader's place.
  if (extensions.find("cl_khr_icd") == std::string::npos)
    return reinterpret_cast<const void*>(&clGetPlatformIDs);
  void* const* table = table_of(platform);
  constexpr EntryPoint query{"clGetPlatformInfo"};  // One that the layer never patches.
  const void* call = table[query.index];
  return call != nullptr ? call : table;
}

}  // namespace weft::device
