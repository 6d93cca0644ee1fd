#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.hpp"

// Files and folders that other processes change at the same time. Names are resolved against an
// open folder and symbolic links are never followed, so what was checked is what gets used.
// Failures throw FileError, except that absence is a plain result.

namespace weft::base {

struct FileStatus {
  bool regular = false;
  std::uint64_t bytes = 0;
  std::chrono::system_clock::time_point modified{};
  /// Tells a file from a later one of the same name.
  std::uint64_t inode = 0;
  std::filesystem::perms permissions{};
  /// Whether it belongs to neither this user nor the administrator.
  bool foreign = false;
};

/// An open regular file.
class File {
 public:
  enum class Locking { acquired, busy, unsupported };

  File(Descriptor descriptor, std::filesystem::path path)
      : descriptor_{std::move(descriptor)}, path_{std::move(path)} {}

  FileStatus status() const;
  /// Fewer than `bytes` come back only at the end of the file.
  std::string read(std::uint64_t offset, std::size_t bytes) const;
  /// On a local disk, what one call appends is never interleaved with another's.
  void append(std::string_view bytes) const;
  /// Sets the modification time to the present, where that is allowed.
  void touch() const noexcept;
  /// Takes an exclusive lock, among threads too. The kernel drops it when the file is closed,
  /// however the process ends.
  Locking try_lock() const;

 private:
  Descriptor descriptor_;
  std::filesystem::path path_;
};

class Folder {
 public:
  /// `path` itself may lead through symbolic links.
  static std::optional<Folder> find(const std::filesystem::path& path);
  /// The same, but missing folders are made, for this user alone.
  static Folder make(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }
  FileStatus status() const;
  /// Whether its group is this user's own, with no other member, and no access list widens it.
  /// Systems that give each user such a group make folders group-writable by default.
  bool has_private_group() const;
  /// What is made in here is private, unless this gives it the folder's own permissions.
  void share_contents();

  std::optional<Folder> find_folder(const std::string& name) const;
  Folder make_folder(const std::string& name) const;

  std::optional<File> open_to_read(const std::string& name) const;
  /// Makes the file if there is none. It can be read as well.
  File open_to_append(const std::string& name) const;

  std::vector<std::string> names() const;
  std::optional<FileStatus> status(const std::string& name) const;
  /// Whether `name` still is that file.
  bool holds(const std::string& name, const File& file) const;

  /// Replaces the target in one step: a reader gets the old file or the new.
  void rename(const std::string& name, const Folder& target, const std::string& target_name) const;
  /// Removes a file or an empty folder, and says whether there was one.
  bool remove(const std::string& name) const;

 private:
  Folder(Descriptor descriptor, std::filesystem::path path, std::optional<unsigned> shared_mode)
      : descriptor_{std::move(descriptor)}, path_{std::move(path)}, shared_mode_{shared_mode} {}

  File checked_file(Descriptor descriptor, const std::string& name) const;

  Descriptor descriptor_;
  std::filesystem::path path_;
  std::optional<unsigned> shared_mode_;
};

/// 16 hexadecimal digits that no other thread, process or host is likely to come up with.
std::string unique_name();

/// A new private folder among the system's temporary files, removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace weft::base
