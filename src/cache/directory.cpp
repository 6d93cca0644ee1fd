#include "cache/directory.hpp"

#include <algorithm>
#include <tuple>

#include <fmt/core.h>

#include "base/path.hpp"
#include "cache/entry.hpp"
#include "cache/lock.hpp"

namespace weft::cache {
namespace {

using Writers = base::FileStatus::Writers;

constexpr const char* entries_folder_name = "entries";
constexpr const char* work_folder_name = "work";

const std::filesystem::path& required_path(const Settings& settings) {
  if (!settings.directory.empty()) return settings.directory;
  throw FileError{base::is_windows
                      ? "there is no cache folder, as LOCALAPPDATA names none"
                      : "there is no cache folder, as neither HOME nor XDG_CACHE_HOME names one",
                  "set WEFT_CACHE_DIR"};
}

}  // namespace

std::optional<Directory> Directory::find(const Settings& settings) {
  auto root = base::Folder::find(required_path(settings));
  if (!root) return std::nullopt;
  return Directory{std::move(*root), settings.trust_shared};
}

Directory Directory::make(const Settings& settings) {
  return {base::Folder::make(required_path(settings)), settings.trust_shared};
}

Directory::Directory(base::Folder root, bool trust_shared)
    : root_{std::move(root)}, trust_shared_{trust_shared} {
  // The user may have made this one. What is inside is Weft's work, and never group-writable.
  base::FileStatus status = root_.status();
  if (status.writers == Writers::group && root_.has_private_group())
    status.writers = Writers::owner;
  require_trust(status, root_.path());
  if (trust_shared_) root_.share_contents();
}

std::optional<base::Folder> Directory::find_folder(const std::string& name) const {
  auto folder = root_.find_folder(name);
  if (folder) require_trust(folder->status(), folder->path());
  return folder;
}

std::optional<base::Folder> Directory::find_entries() const {
  return find_folder(entries_folder_name);
}

base::Folder Directory::make_folder(const std::string& name) const {
  base::Folder folder = root_.make_folder(name);
  require_trust(folder.status(), folder.path());
  return folder;
}

void Directory::require_trust(const base::FileStatus& status,
                              const std::filesystem::path& path) const {
  if (trust_shared_ || (status.writers == Writers::owner && !status.foreign)) return;
  constexpr auto closing = base::is_windows ? "take their rights to it away"
                           : base::is_macos ? "run chmod go-w and chmod -N on it"
                                            : "run chmod go-w on it";
  throw FileError{
      fmt::format("other users can write to '{}', and binaries are code", base::to_text(path)),
      fmt::format("{}, or set WEFT_CACHE_SHARED=1 if you trust them",
                  status.foreign ? "use a folder that you own" : closing)};
}

base::Folder Directory::work() const {
  return make_folder(work_folder_name);
}

void Directory::tidy() const {
  if (const auto entries = find_entries()) base::remove_set_aside(*entries);
  if (!root_.find_folder(work_folder_name)) return;
  base::remove_set_aside(work());
  remove_abandoned(work());
}

std::optional<std::string> Directory::read(const Kind& kind, const std::string& key,
                                           Use use) const {
  const auto entries = find_entries();
  if (!entries || !is_key(key)) return std::nullopt;
  const std::string name = kind.file_name(key);
  const auto file = entries->open_to_read(name);
  if (!file) return std::nullopt;
  const base::FileStatus status = file->status();
  require_trust(status, entries->path() / name);
  check_size(*kind.format, status.bytes);
  if (use == Use::count) file->touch();
  return file->read(0, static_cast<std::size_t>(status.bytes));
}

std::optional<base::FileStatus> Directory::status(const Kind& kind, const std::string& key) const {
  const auto entries = find_entries();
  return entries && is_key(key) ? entries->status(kind.file_name(key)) : std::nullopt;
}

void Directory::write(const Kind& kind, const std::string& key, std::string_view frame) const {
  if (!is_key(key)) throw InvalidArgument{fmt::format("'{}' is not a cache key", key)};
  const base::Folder entries = make_folder(entries_folder_name);
  // No fsync: a file that a power cut leaves incomplete fails its checksum and is rebuilt.
  write_atomically(work(), frame, entries, kind.file_name(key));
}

bool Directory::remove(const Kind& kind, const std::string& key) const {
  const auto entries = find_entries();
  return entries && is_key(key) && entries->remove(kind.file_name(key));
}

std::vector<StoredFile> Directory::list() const {
  const auto entries = find_entries();
  if (!entries) return {};
  std::vector<StoredFile> files;
  for (const std::string& name : entries->names()) {
    const std::string key = name.substr(0, name.find('.'));
    for (const Kind* kind : {&entry_kind, &source_kind, &roofs_kind}) {
      if (!is_key(key) || name != kind->file_name(key)) continue;
      const auto status = entries->status(name);
      if (status && status->is_regular()) files.push_back({key, kind, *status});
    }
  }
  std::ranges::sort(files, [](const StoredFile& a, const StoredFile& b) {
    return std::tie(b.status.modified, a.key) < std::tie(a.status.modified, b.key);
  });
  return files;
}

}  // namespace weft::cache
