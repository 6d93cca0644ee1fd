#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <utility>

namespace weft::base {

/// Owns a file descriptor; -1 is none.
class Descriptor {
 public:
  explicit Descriptor(int descriptor = -1) : descriptor_{descriptor} {}
  Descriptor(Descriptor&& other) noexcept : descriptor_{std::exchange(other.descriptor_, -1)} {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~Descriptor();

  int get() const { return descriptor_; }
  explicit operator bool() const { return descriptor_ >= 0; }

 private:
  int descriptor_;
};

/// The whole of a regular file. Throws FileError, at once, for one that is missing, unreadable or
/// longer than `max_bytes`, and for a folder, a pipe or a device.
std::string read_file(const std::filesystem::path& path, std::size_t max_bytes);

}  // namespace weft::base
