#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/file.hpp"

// Files and folders that other processes change at the same time. Names are resolved against an
// open folder and symbolic links are never followed, so what was checked is what gets used.
// Failures throw FileError, except that absence is a plain result.

namespace weft::base {

class Folder {
 public:
  /// `path` itself may lead through symbolic links.
  static std::optional<Folder> find(const std::filesystem::path& path);
  /// The same, but missing folders are made, for this user alone.
  static Folder make(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }
  FileStatus status() const;
  /// Whether its group is this user's own, with no other member.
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

  /// Replaces the target in one step, even while it is open: a reader gets the old file or the new.
  /// On a Windows volume without POSIX semantics, it may find neither for an instant.
  void rename(const std::string& name, const Folder& target, const std::string& target_name) const;
  /// Removes a file or an empty folder, and says whether there was one.
  bool remove(const std::string& name) const;

 private:
  /// Of what is made in here, unless that is private. Windows has them inherited, and needs no more
  /// than to know.
  using Permissions = std::optional<std::filesystem::perms>;

  Folder(Descriptor descriptor, std::filesystem::path path, Permissions shared)
      : descriptor_{std::move(descriptor)}, path_{std::move(path)}, shared_{shared} {}

  File checked_file(Descriptor descriptor, const std::string& name) const;

  Descriptor descriptor_;
  std::filesystem::path path_;
  Permissions shared_;
};

/// 16 hexadecimal digits that no other thread, process or host is likely to come up with.
std::string unique_name();

/// Windows may first give this and a unique name to a file that is being removed or replaced.
inline constexpr std::string_view set_aside_prefix = ".weft-";

/// Removes what a process that was killed between those two steps has left.
void remove_set_aside(const Folder& folder);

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
