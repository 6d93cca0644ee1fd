#include "base/library_file.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <vector>

#include <fmt/core.h>
#include <weft/error.hpp>

#include "base/hash.hpp"
#include "base/system.hpp"
#include "base/text.hpp"

namespace weft::base {
namespace {

std::optional<LibraryFile> open_library(const std::filesystem::path& path) {
  if (std::error_code error; !std::filesystem::is_regular_file(path, error)) return std::nullopt;
  MappedFile file{path};
  auto elf = Elf::parse(file.bytes());
  if (!elf) return std::nullopt;
  return LibraryFile{path, std::move(file), std::move(*elf)};
}

std::optional<dl_phdr_info> image_holding(const void* address) {
  struct Search {
    std::uintptr_t address;
    std::optional<dl_phdr_info> found;
  } search{reinterpret_cast<std::uintptr_t>(address), std::nullopt};
  const auto visit = [](dl_phdr_info* image, std::size_t /*size*/, void* data) {
    auto& [wanted, found] = *static_cast<Search*>(data);
    for (const auto& segment : std::span{image->dlpi_phdr, image->dlpi_phnum}) {
      const std::uintptr_t within = wanted - image->dlpi_addr - segment.p_vaddr;
      if (segment.p_type == PT_LOAD && within < segment.p_memsz) found = *image;
    }
    return found ? 1 : 0;
  };
  ::dl_iterate_phdr(visit, &search);
  return search.found;
}

/// An upgrade replaces the file under a running program, which goes on with the old code.
bool is_image_of(const dl_phdr_info& image, const Elf& elf) {
  const std::span segments{image.dlpi_phdr, image.dlpi_phnum};
  std::string build_id;
  for (const auto& segment : segments) {
    if (segment.p_type != PT_NOTE) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const auto* notes = reinterpret_cast<const char*>(image.dlpi_addr + segment.p_vaddr);
    build_id += find_build_id({notes, segment.p_filesz}, segment.p_align);
  }
  const std::string_view headers{reinterpret_cast<const char*>(segments.data()),
                                 segments.size_bytes()};
  return build_id == elf.build_id && headers == elf.program_headers;
}

/// Some address within the library, if it is loaded.
const void* loaded_address(const std::string& name) {
  void* handle = ::dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) return nullptr;
  link_map* map = nullptr;
  const void* address = ::dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 ? map->l_ld : nullptr;
  ::dlclose(handle);
  return address;
}

/// In the order of ld.so(8), and at last beside the library, where some look for themselves.
std::vector<std::filesystem::path> places_to_look(const LibraryFile& from,
                                                  const std::string& name) {
  const std::string origin = from.path.parent_path();
  std::vector<std::filesystem::path> places;
  const auto add_folders = [&](std::string_view folders) {
    for (const std::string_view entry : split(folders, ':')) {
      std::string folder{entry};
      for (const std::string_view token : {"$ORIGIN", "${ORIGIN}"}) {
        if (folder.starts_with(token)) folder.replace(0, token.size(), origin);
      }
      places.push_back(std::filesystem::path{folder} / name);
    }
  };
  if (from.elf.runpath.empty()) add_folders(from.elf.rpath);
  add_folders(environment("LD_LIBRARY_PATH").value_or(""));
  add_folders(from.elf.runpath);
  constexpr const char* linker_cache = "/etc/ld.so.cache";
  if (std::error_code error; std::filesystem::exists(linker_cache, error)) {
    const MappedFile cache{linker_cache};
    for (const auto path : find_in_linker_cache(cache.bytes(), name)) places.emplace_back(path);
  }
  add_folders("/lib64:/usr/lib64:/lib:/usr/lib:$ORIGIN");
  return places;
}

}  // namespace

LibraryFile LibraryFile::holding(const void* address) {
  const auto image = image_holding(address);
  if (!image) throw FileError{"no library holds the driver's code"};
  const char* path = *image->dlpi_name != '\0' ? image->dlpi_name : "/proc/self/exe";
  auto library = open_library(path);
  if (!library || !is_image_of(*image, library->elf))
    throw FileError{fmt::format("'{}' was removed or replaced after it was loaded", path)};
  return std::move(*library);
}

std::optional<LibraryFile> LibraryFile::resolve(const std::string& name) const {
  if (const void* address = loaded_address(name)) return holding(address);
  for (const std::filesystem::path& place : places_to_look(*this, name)) {
    auto library = open_library(place);
    if (library && library->elf.machine == elf.machine) return library;
  }
  return std::nullopt;
}

// Installers such as conda write their prefix over a long placeholder, and pad the string with
// zeros. So the digest passes over each path that much padding follows.
std::string library_digest(std::string_view bytes) {
  constexpr std::array<char, 32> padding{};
  const auto is_text = [](char byte) { return static_cast<unsigned char>(byte) >= ' '; };
  const char* const end = bytes.data() + bytes.size();
  const char* piece = bytes.data();
  std::string pieces;
  for (const char* next = piece; next != end;) {
    const auto* zeros = static_cast<const char*>(
        ::memmem(next, static_cast<std::size_t>(end - next), padding.data(), padding.size()));
    if (zeros == nullptr) break;
    const char* text = zeros;
    while (text != next && is_text(text[-1])) --text;
    next = std::find_if(zeros, end, [](char byte) { return byte != '\0'; });
    const char* path = std::find(text, zeros, '/');
    if (path == zeros) continue;
    pieces += digest({piece, path}) + std::to_string(next - path);
    piece = next;
  }
  return digest(pieces + digest({piece, end}));
}

}  // namespace weft::base
