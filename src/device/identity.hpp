#pragma once

#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cache/settings.hpp"
#include "device/opencl.hpp"
#include "device/quirks.hpp"

namespace weft::device {

/// What tells one compiler from another behind the same version strings, as parts of a key. They
/// are the same on every machine with that driver.
class DriverIdentity {
 public:
  /// One for each platform. The first call reads the driver's configuration files, so it belongs
  /// with the driver's start, when the driver reads them too.
  static const DriverIdentity& of(cl_platform_id platform, const Quirks& quirks);

  DriverIdentity(cl_platform_id platform, const Quirks& quirks);

  /// The driver's library, its compiler's libraries and its configuration. The first call finds
  /// them, and keeps costly digests in the cache folder. Throws FileError if it cannot be sure.
  const std::vector<KeyPart>& key_parts(const cache::Settings& cache) const;

 private:
  const void* address_;
  std::string_view loaded_compilers_;
  std::vector<KeyPart> configuration_;
  mutable std::mutex mutex_;
  mutable std::optional<std::vector<KeyPart>> parts_;
};

/// A driver's own cache can overlook its variables and a new compiler, and would then answer a miss
/// with stale code. This is a build flag that tells them apart there, or nothing if none is needed.
std::string driver_cache_salt(const Quirks& quirks, std::span<const KeyPart> compiler);

/// An address within the library that serves a platform.
const void* driver_address(cl_platform_id platform);

}  // namespace weft::device
