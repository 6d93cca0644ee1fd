#include "base/framed_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <mutex>
#include <set>

#include <fmt/core.h>
#include <weft/error.hpp>

#include "base/destroyed_last.hpp"
#include "base/system.hpp"

namespace weft::base {
namespace {

/// Locks on two bytes: one for the turn to write, and one that each writer shares while it lives.
constexpr off_t turn_byte = 0;
constexpr off_t presence_byte = 1;

/// False only if someone else holds it. Where the file system has no locks, writers go without.
bool lock_byte(const Descriptor& file, off_t byte, short type, int command = F_OFD_SETLKW) {
  struct flock lock {};
  lock.l_type = type;
  lock.l_start = byte;
  lock.l_len = 1;
  while (::fcntl(file.get(), command, &lock) != 0) {
    if (errno != EINTR) return errno != EAGAIN && errno != EACCES;
  }
  return true;
}

class WritersTurn {
 public:
  explicit WritersTurn(const Descriptor& file) : file_{file} {
    lock_byte(file_, turn_byte, F_WRLCK);
  }
  WritersTurn(const WritersTurn&) = delete;
  WritersTurn& operator=(const WritersTurn&) = delete;
  ~WritersTurn() { lock_byte(file_, turn_byte, F_UNLCK); }

 private:
  const Descriptor& file_;
};

bool write_at(const Descriptor& file, off_t place, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = ::pwrite(file.get(), text.data(), text.size(), place);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    text.remove_prefix(static_cast<std::size_t>(count));
    place += count;
  }
  return true;
}

std::string first_line(std::string_view text) {
  return std::string{text.substr(0, text.find('\n'))};
}

std::string first_line(const Descriptor& file) {
  std::string start(256, '\0');
  return ::pread(file.get(), start.data(), start.size(), 0) >= 0 ? first_line(start) : "";
}

/// Whether a writer belongs in a file that `starter` began: it does for good once it has met
/// another writer there.
bool belongs(const std::string& writer, const std::string& starter, bool meets_another) {
  static std::mutex mutex;
  static auto& met = destroyed_last(std::set<std::pair<std::string, std::string>>{});
  const std::lock_guard lock{mutex};
  if (meets_another) met.emplace(writer, starter);
  return writer == starter || met.contains({writer, starter});
}

}  // namespace

FramedFile::FramedFile(std::filesystem::path path, std::string_view header,
                       std::string_view trailer)
    : path_{std::move(path)},
      trailer_{trailer},
      file_{::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, 0666)} {
  struct stat status {};
  if (!file_ || ::fstat(file_.get(), &status) != 0) fail(error_text(errno));
  if (!S_ISREG(status.st_mode)) fail("it is not a regular file");

  const WritersTurn turn{file_};
  const bool is_alone = lock_byte(file_, presence_byte, F_WRLCK, F_OFD_SETLK);
  lock_byte(file_, presence_byte, F_RDLCK);
  if (belongs(first_line(header), first_line(file_), !is_alone)) return;
  if (::ftruncate(file_.get(), 0) != 0 || !write_at(file_, 0, std::string{header} + trailer_))
    fail(error_text(errno));
}

void FramedFile::add(std::string_view text) {
  const WritersTurn turn{file_};
  const off_t size = ::lseek(file_.get(), 0, SEEK_END);
  const off_t end = size - static_cast<off_t>(trailer_.size());
  if (end < 0) fail("something else has emptied it");
  // In one write, so that a crash is unlikely to find the file without its trailer.
  if (write_at(file_, end, std::string{text} + trailer_)) return;
  const int cause = errno;
  if (::ftruncate(file_.get(), size) == 0) write_at(file_, end, trailer_);
  fail(error_text(cause));
}

void FramedFile::fail(std::string_view cause) const {
  throw FileError{fmt::format("cannot write '{}': {}", path_.string(), cause)};
}

}  // namespace weft::base
