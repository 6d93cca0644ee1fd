#include "base/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <fstream>

#include <fmt/core.h>

#include "base/folder.hpp"
#include "base/system.hpp"

namespace weft {
namespace {

namespace fs = std::filesystem;

FileError write_failure(const fs::path& path, int code, const std::string& advice = {}) {
  return FileError{fmt::format("cannot write '{}': {}", path.string(), base::error_text(code)),
                   advice};
}

/// Standard output or error, if the path leads there. A shell may have pointed either at a regular
/// file, which would lose all else that goes to it if it were replaced.
std::FILE* standard_stream_at(const fs::path& path) {
  struct stat named {};
  if (::stat(path.c_str(), &named) != 0) return nullptr;
  for (std::FILE* stream : {stdout, stderr}) {
    struct stat open {};
    if (::fstat(::fileno(stream), &open) == 0 && open.st_dev == named.st_dev &&
        open.st_ino == named.st_ino) {
      return stream;
    }
  }
  return nullptr;
}

/// Unlike `weakly_canonical`, this follows a link to a file that is not there yet.
fs::path follow_links(fs::path path) {
  while (fs::is_symlink(path)) path = path.parent_path() / fs::read_symlink(path);
  return fs::weakly_canonical(fs::absolute(path));
}

void write_stream(const fs::path& path, std::string_view bytes) {
  std::FILE* const standard = standard_stream_at(path);
  std::FILE* const stream = standard != nullptr ? standard : std::fopen(path.c_str(), "abe");
  if (stream == nullptr) throw write_failure(path, errno);
  const bool written = std::fwrite(bytes.data(), 1, bytes.size(), stream) == bytes.size() &&
                       std::fflush(stream) == 0;
  const int cause = errno;
  if (standard == nullptr) std::fclose(stream);
  if (!written) throw write_failure(path, cause);
}

}  // namespace

void base::check_replaceable(const fs::path& path, const FileKind& kind) {
  std::error_code absent;
  if (kind.matches == nullptr || !fs::is_regular_file(path, absent)) return;
  std::string head(std::min<std::uintmax_t>(fs::file_size(path, absent), kind.head_bytes), '\0');
  std::ifstream file{path, std::ios::binary};
  file.read(head.data(), std::ssize(head));
  head.resize(static_cast<std::size_t>(file.gcount()));
  if (file.is_open() && !file.bad() && (head.empty() || kind.matches(head))) return;
  throw OverwriteError{fmt::format("will not replace '{}': it {} {}", path.string(),
                                   head.empty() ? "cannot be read, so it may not be" : "is not",
                                   kind.description)};
}

OutputFile::OutputFile(fs::path path, FileKind kind) : path_{std::move(path)}, kind_{kind} {
  if (path_.empty()) throw write_failure(path_, ENOENT, "name a file");
  if (standard_stream_at(path_) != nullptr) return;
  std::error_code error;
  const fs::file_status status = fs::status(path_, error);
  // This covers a loop of links.
  if (!fs::status_known(status)) throw write_failure(path_, error.value());
  if (fs::is_directory(status))
    throw write_failure(path_, EISDIR, "it is a folder: name a file in it");
  if (fs::exists(status) && ::access(path_.c_str(), W_OK) != 0) throw write_failure(path_, errno);
  if (fs::is_fifo(status) || fs::is_character_file(status)) return;
  if (fs::is_other(status)) throw write_failure(path_, EINVAL, "it is a disk or a socket");

  base::check_replaceable(path_, kind_);
  try {
    target_ = follow_links(path_);
  } catch (const fs::filesystem_error& failure) {
    throw write_failure(path_, failure.code().value());
  }
  const fs::path folder = target_.parent_path();
  if (!fs::is_directory(folder, error))
    throw write_failure(path_, ENOENT, fmt::format("there is no folder '{}'", folder.string()));
  if (::access(folder.c_str(), W_OK | X_OK) != 0) throw write_failure(path_, errno);
}

bool OutputFile::is_standard_output() const {
  return standard_stream_at(path_) == stdout;
}

void OutputFile::write(std::string_view bytes) const {
  if (is_stream()) return write_stream(path_, bytes);
  base::check_replaceable(target_, kind_);
  const fs::path temporary = target_.parent_path() / (".weft-" + base::unique_name());
  base::Descriptor file{::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)};
  if (!file) throw write_failure(path_, errno);
  if (struct stat old{}; ::stat(target_.c_str(), &old) == 0)
    ::fchmod(file.get(), old.st_mode & 0777);
  try {
    base::File{std::move(file), path_}.append(bytes);
    if (::rename(temporary.c_str(), target_.c_str()) != 0) throw write_failure(path_, errno);
  } catch (...) {
    ::unlink(temporary.c_str());
    throw;
  }
}

}  // namespace weft
