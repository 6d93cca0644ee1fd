#include "base/folder.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>
#include <random>

#include <fmt/core.h>
#include <weft/error.hpp>

#include "base/system.hpp"

namespace weft::base {
namespace {

constexpr int folder_flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;
// Without O_NONBLOCK, opening a pipe would wait for its other end.
constexpr int file_flags = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY;

[[noreturn]] void throw_cannot(std::string_view action, const std::filesystem::path& path,
                               int code) {
  throw FileError{fmt::format("cannot {} '{}': {}", action, path.string(), error_text(code))};
}

FileStatus to_file_status(const struct stat& status) {
  using std::chrono::system_clock;
  // Times beyond the year 2242 would overflow the clock.
  constexpr std::int64_t max_seconds = std::int64_t{1} << 33;
  const std::chrono::seconds seconds{
      std::clamp<std::int64_t>(status.st_mtim.tv_sec, 0, max_seconds)};
  const std::chrono::nanoseconds fraction{status.st_mtim.tv_nsec};
  return {.regular = S_ISREG(status.st_mode),
          .bytes = static_cast<std::uint64_t>(status.st_size),
          .modified =
              system_clock::time_point{duration_cast<system_clock::duration>(seconds + fraction)},
          .inode = status.st_ino,
          .permissions = static_cast<std::filesystem::perms>(status.st_mode & 07777),
          .foreign = status.st_uid != 0 && status.st_uid != ::geteuid()};
}

FileStatus status_of(const Descriptor& descriptor, const std::filesystem::path& path) {
  struct stat status {};
  if (::fstat(descriptor.get(), &status) != 0) throw_cannot("examine", path, errno);
  return to_file_status(status);
}

/// Whether it is this user's primary group, bears their name and lists nobody else.
bool is_private_group(gid_t id) {
  // System accounts, and arbitrary users in containers, are in root's group without being listed.
  if (id == 0) return false;
  std::array<char, 4096> user_text{};
  std::array<char, 4096> group_text{};
  passwd user{};
  group owners{};
  passwd* found_user = nullptr;
  group* found_group = nullptr;
  ::getpwuid_r(::geteuid(), &user, user_text.data(), user_text.size(), &found_user);
  if (found_user == nullptr || user.pw_gid != id) return false;
  ::getgrgid_r(id, &owners, group_text.data(), group_text.size(), &found_group);
  const std::string_view name = user.pw_name;
  if (found_group == nullptr || name != owners.gr_name) return false;
  for (char** member = owners.gr_mem; *member != nullptr; ++member) {
    if (name != *member) return false;
  }
  return true;
}

void make_private_folders(const std::filesystem::path& path) {
  if (::mkdir(path.c_str(), 0700) == 0 || errno == EEXIST) return;
  if (errno == ENOENT && path.has_relative_path() && path.has_parent_path()) {
    make_private_folders(path.parent_path());
    if (::mkdir(path.c_str(), 0700) == 0 || errno == EEXIST) return;
  }
  throw_cannot("make the folder", path, errno);
}

}  // namespace

FileStatus File::status() const {
  return status_of(descriptor_, path_);
}

std::string File::read(std::uint64_t offset, std::size_t bytes) const {
  std::string content(bytes, '\0');
  std::size_t done = 0;
  while (done < bytes) {
    const ssize_t count = ::pread(descriptor_.get(), content.data() + done, bytes - done,
                                  static_cast<off_t>(offset + done));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) throw_cannot("read", path_, errno);
    if (count > 0) done += static_cast<std::size_t>(count);
  }
  content.resize(done);
  return content;
}

void File::append(std::string_view bytes) const {
  // A write past `ulimit -f` would not fail, but kill the application with SIGXFSZ.
  rlimit limit{};
  if (::getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY &&
      status().bytes + bytes.size() > limit.rlim_cur) {
    throw_cannot("write", path_, EFBIG);
  }
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_.get(), bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) throw_cannot("write", path_, errno);
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void File::touch() const noexcept {
  ::futimens(descriptor_.get(), nullptr);
}

File::Locking File::try_lock() const {
  if (::flock(descriptor_.get(), LOCK_EX | LOCK_NB) == 0) return Locking::acquired;
  return errno == EWOULDBLOCK || errno == EINTR ? Locking::busy : Locking::unsupported;
}

std::optional<Folder> Folder::find(const std::filesystem::path& path) {
  Descriptor folder{::open(path.c_str(), folder_flags)};
  if (folder) return Folder{std::move(folder), path, std::nullopt};
  if (errno != ENOENT) throw_cannot("open the folder", path, errno);
  return std::nullopt;
}

Folder Folder::make(const std::filesystem::path& path) {
  if (auto folder = find(path)) return std::move(*folder);
  make_private_folders(path);
  if (auto folder = find(path)) return std::move(*folder);
  throw_cannot("open the folder", path, ENOENT);
}

FileStatus Folder::status() const {
  return status_of(descriptor_, path_);
}

bool Folder::has_private_group() const {
  struct stat status {};
  return ::fstat(descriptor_.get(), &status) == 0 && is_private_group(status.st_gid) &&
         ::fgetxattr(descriptor_.get(), "system.posix_acl_access", nullptr, 0) < 0;
}

void Folder::share_contents() {
  // Not the sticky bit, under which one user could not replace another's files.
  shared_mode_ = static_cast<unsigned>(status().permissions) & 02777U;
}

std::optional<Folder> Folder::find_folder(const std::string& name) const {
  Descriptor folder{::openat(descriptor_.get(), name.c_str(), folder_flags | O_NOFOLLOW)};
  if (folder) return Folder{std::move(folder), path_ / name, shared_mode_};
  if (const int code = errno; code != ENOENT) throw_cannot("open the folder", path_ / name, code);
  return std::nullopt;
}

Folder Folder::make_folder(const std::string& name) const {
  if (auto folder = find_folder(name)) return std::move(*folder);
  const int code = ::mkdirat(descriptor_.get(), name.c_str(), 0700) == 0 ? 0 : errno;
  auto folder = find_folder(name);
  if (!folder) throw_cannot("make the folder", path_ / name, code == 0 ? ENOENT : code);
  if (code == 0 && shared_mode_) ::fchmod(folder->descriptor_.get(), *shared_mode_);
  return std::move(*folder);
}

File Folder::checked_file(Descriptor descriptor, const std::string& name) const {
  File file{std::move(descriptor), path_ / name};
  if (file.status().regular) return file;
  throw FileError{fmt::format("'{}' is not a regular file", (path_ / name).string())};
}

std::optional<File> Folder::open_to_read(const std::string& name) const {
  Descriptor file{::openat(descriptor_.get(), name.c_str(), O_RDONLY | file_flags)};
  if (file) return checked_file(std::move(file), name);
  if (const int code = errno; code != ENOENT) throw_cannot("read", path_ / name, code);
  return std::nullopt;
}

File Folder::open_to_append(const std::string& name) const {
  Descriptor file{
      ::openat(descriptor_.get(), name.c_str(), O_RDWR | O_APPEND | O_CREAT | file_flags, 0600)};
  if (const int code = errno; !file) throw_cannot("write", path_ / name, code);
  if (shared_mode_) ::fchmod(file.get(), *shared_mode_ & 0666U);
  return checked_file(std::move(file), name);
}

std::vector<std::string> Folder::names() const {
  // A descriptor of its own, since a listing moves the position.
  const int listed = ::openat(descriptor_.get(), ".", folder_flags);
  if (listed < 0) throw_cannot("list", path_, errno);
  const auto close_stream = [](DIR* stream) { ::closedir(stream); };
  const std::unique_ptr<DIR, decltype(close_stream)> stream{::fdopendir(listed), close_stream};
  if (!stream) {
    const Descriptor unowned{listed};
    throw_cannot("list", path_, errno);
  }
  std::vector<std::string> names;
  while (const dirent* item = ::readdir(stream.get())) {
    const std::string_view name = item->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  return names;
}

std::optional<FileStatus> Folder::status(const std::string& name) const {
  struct stat status {};
  if (::fstatat(descriptor_.get(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) return {};
  return to_file_status(status);
}

bool Folder::holds(const std::string& name, const File& file) const {
  const auto named = status(name);
  return named && named->inode == file.status().inode;
}

void Folder::rename(const std::string& name, const Folder& target,
                    const std::string& target_name) const {
  const int from = descriptor_.get();
  const int to = target.descriptor_.get();
  if (::renameat(from, name.c_str(), to, target_name.c_str()) == 0) return;
  const int code = errno;
  // An empty folder in the way holds nothing to lose.
  if (code == EISDIR && ::unlinkat(to, target_name.c_str(), AT_REMOVEDIR) == 0 &&
      ::renameat(from, name.c_str(), to, target_name.c_str()) == 0) {
    return;
  }
  throw_cannot("replace", target.path_ / target_name, code);
}

bool Folder::remove(const std::string& name) const {
  if (::unlinkat(descriptor_.get(), name.c_str(), 0) == 0) return true;
  const int code = errno;
  if (code == EISDIR && ::unlinkat(descriptor_.get(), name.c_str(), AT_REMOVEDIR) == 0) return true;
  if (code != ENOENT) throw_cannot("remove", path_ / name, code);
  return false;
}

std::string unique_name() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

TemporaryFolder::TemporaryFolder() {
  std::error_code error;
  path_ = std::filesystem::temp_directory_path(error) / ("weft-" + unique_name());
  if (error) throw FileError{"cannot find a temporary folder: " + error.message(), "check TMPDIR"};
  Folder::make(path_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code error;
  std::filesystem::remove_all(path_, error);
}

}  // namespace weft::base
