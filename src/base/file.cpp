#include "base/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include <fmt/core.h>
#include <weft/error.hpp>

#include "base/system.hpp"
#include "base/text.hpp"

namespace weft::base {

Descriptor::~Descriptor() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

std::string read_file(const std::filesystem::path& path, std::size_t max_bytes) {
  const auto failure = [&](std::string_view cause) {
    return FileError{fmt::format("cannot read '{}': {}", path.string(), cause)};
  };
  // Without O_NONBLOCK, opening a pipe would wait for its writer.
  const Descriptor file{::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)};
  struct stat status {};
  if (!file || ::fstat(file.get(), &status) != 0) throw failure(error_text(errno));
  if (S_ISDIR(status.st_mode)) throw failure("it is a folder");
  if (!S_ISREG(status.st_mode)) throw failure("it is a device, pipe or socket, not a regular file");

  const auto size = static_cast<std::size_t>(status.st_size);
  if (size > max_bytes) {
    throw failure(fmt::format("it holds {}, and the limit is {}", format_bytes(size),
                              format_bytes(max_bytes)));
  }
  std::string bytes(size, '\0');
  std::size_t done = 0;
  while (done < size) {
    const ssize_t count = ::read(file.get(), bytes.data() + done, size - done);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) throw failure(error_text(errno));
    if (count > 0) done += static_cast<std::size_t>(count);
  }
  bytes.resize(done);
  return bytes;
}

}  // namespace weft::base
