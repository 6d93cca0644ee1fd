#include "program/folder_binary.hpp"

#include <algorithm>
#include <cstdint>

#include "base/bytes.hpp"

namespace weft::program {
namespace {

constexpr std::size_t kernel_count_offset = 20;
constexpr std::size_t folder_name_offset = 36;
constexpr std::size_t folder_name_bytes = 41;

/// Reads on until something does not fit, and from then on gives nothing.
struct BinaryCursor {
  std::string_view rest;
  bool failed = false;

  std::string_view take(std::uint64_t bytes) {
    failed = failed || bytes > rest.size();
    const std::string_view taken = rest.substr(0, failed ? 0 : static_cast<std::size_t>(bytes));
    rest.remove_prefix(taken.size());
    return taken;
  }
  std::uint64_t number(std::size_t bytes) { return base::from_little_endian(take(bytes)); }
};

std::optional<std::vector<std::string>> parse_file_paths(std::string_view files) {
  std::vector<std::string> paths;
  for (BinaryCursor cursor{files}; !cursor.rest.empty();) {
    paths.emplace_back(cursor.take(cursor.number(4)));
    cursor.take(cursor.number(4));
    if (cursor.failed || !paths.back().starts_with('/')) return std::nullopt;
  }
  return paths;
}

void grow_size_field(std::string& binary, std::size_t offset, std::size_t bytes) {
  const std::uint64_t size = base::from_little_endian(std::string_view{binary}.substr(offset, 8));
  binary.replace(offset, 8, base::to_little_endian(size + bytes, 8));
}

}  // namespace

std::optional<FolderBinary> FolderBinary::parse(std::string_view binary) {
  BinaryCursor cursor{binary};
  if (cursor.take(8) != std::string_view{"poclbin\0", 8}) return std::nullopt;
  cursor.take(8);
  const std::uint64_t version = cursor.number(4);
  if (version < 9 || version > 11) return std::nullopt;
  const std::uint64_t kernel_count = cursor.number(4);
  cursor.take(8);
  const std::uint64_t root_count = cursor.number(4);
  const std::string_view name = cursor.take(folder_name_bytes);
  if (version >= 10) cursor.take(8);
  for (std::uint64_t i = 0; i < root_count && !cursor.failed; ++i) cursor.take(cursor.number(8));

  FolderBinary parsed{.folder = std::string{name.substr(0, name.find('\0'))}};
  for (std::uint64_t i = 0; i < kernel_count; ++i) {
    const std::size_t offset = binary.size() - cursor.rest.size();
    const std::uint64_t bytes = cursor.number(8);
    const std::uint64_t file_bytes = cursor.number(8);
    // A size that is too small wraps around, and so does not fit either.
    cursor.take(bytes - 16 - file_bytes);
    auto paths = parse_file_paths(cursor.take(file_bytes));
    if (cursor.failed || !paths) return std::nullopt;
    parsed.kernels.push_back({offset, static_cast<std::size_t>(bytes), std::move(*paths)});
  }
  if (cursor.failed || !cursor.rest.empty()) return std::nullopt;
  return parsed;
}

void set_folder(std::string& binary, std::string_view folder) {
  std::string field{folder};
  field.resize(folder_name_bytes);
  binary.replace(folder_name_offset, folder_name_bytes, field);
}

// The code for every shape has the name of the one that all binaries start with.
std::string FolderBinary::Kernel::path_for(std::string_view shape) const {
  const std::string& first = paths.at(0);
  return std::string{kernel_prefix(first)}.append(shape).append(first, first.rfind('/'));
}

std::string with_only(std::string_view binary, const FolderBinary& parsed,
                      const FolderBinary::Kernel& kernel) {
  std::string lone{binary.substr(0, parsed.kernels.front().offset)};
  lone.replace(kernel_count_offset, 4, base::to_little_endian(1, 4));
  return lone.append(binary.substr(kernel.offset, kernel.bytes));
}

bool add_files(std::string& binary, std::span<const FolderBinary::File> files) {
  auto parsed = FolderBinary::parse(binary);
  if (!parsed) return false;
  const std::size_t size_before = binary.size();
  // From the back, so that the offsets of the others hold.
  std::ranges::reverse(parsed->kernels);
  for (const FolderBinary::Kernel& kernel : parsed->kernels) {
    std::string added;
    for (const auto& [path, content] : files) {
      const auto& paths = kernel.paths;
      if (paths.empty() || kernel_prefix(paths[0]) != kernel_prefix(path)) continue;
      if (content.empty() || std::ranges::count(paths, path) > 0) continue;
      added += base::to_little_endian(path.size(), 4) + path;
      added += base::to_little_endian(content.size(), 4) + content;
    }
    binary.insert(kernel.offset + kernel.bytes, added);
    grow_size_field(binary, kernel.offset, added.size());
    grow_size_field(binary, kernel.offset + 8, added.size());
  }
  return binary.size() > size_before;
}

std::string_view kernel_prefix(std::string_view path) {
  return path.substr(0, path.find('/', 1) + 1);
}

}  // namespace weft::program
