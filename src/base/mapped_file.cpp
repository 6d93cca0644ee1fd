#include "base/mapped_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cerrno>

#include <fmt/core.h>
#include <weft/error.hpp>

#include "base/file.hpp"
#include "base/system.hpp"

namespace weft::base {

MappedFile::MappedFile(const std::filesystem::path& path) {
  const auto failure = [&](std::string_view cause) {
    return FileError{fmt::format("cannot map '{}': {}", path.string(), cause)};
  };
  const Descriptor file{::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)};
  struct stat status {};
  if (!file || ::fstat(file.get(), &status) != 0) throw failure(error_text(errno));
  if (!S_ISREG(status.st_mode)) throw failure("it is not a regular file");

  const auto size = static_cast<std::size_t>(status.st_size);
  stamp_ = fmt::format("{} {}.{} {}.{}", size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                       status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
  if (size == 0) return;
  void* address = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (address == MAP_FAILED) throw failure(error_text(errno));
  mapping_.reset(address, [size](void* start) { ::munmap(start, size); });
  bytes_ = {static_cast<const char*>(address), size};
}

}  // namespace weft::base
