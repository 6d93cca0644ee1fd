#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <weft/error.hpp>

// All that the cache writes is framed alike. The layout holds for every version, so that a newer
// frame can be told from a damaged one. Numbers are little-endian.
//
//   magic (8 bytes)   checksum of the rest (8)   version (4)   payload's size (4)   payload

namespace weft::cache {

inline constexpr std::size_t frame_header_bytes = 24;

struct Format {
  std::string_view magic;
  std::string_view noun;
  std::uint32_t version;
  /// Of a whole frame.
  std::size_t max_bytes;
};

inline constexpr Format entry_format{"WEFT-ENT", "cache entry", 1, std::size_t{256} << 20};
inline constexpr Format source_format{"WEFT-SRC", "saved source", 1, std::size_t{256} << 20};
inline constexpr Format record_format{"WEFT-REC", "build record", 1, std::size_t{1} << 20};
inline constexpr Format bundle_format{"WEFT-BUN", "bundle", 1, std::size_t{2} << 30};

/// Bytes are not what their format says. `what()` is a clause, such as "it is empty".
class FormatError : public Error {
 public:
  using Error::Error;
};

/// They are intact, but another release of Weft wrote them.
class VersionError : public FormatError {
 public:
  using FormatError::FormatError;
};

/// Throws FormatError if a frame of this size is over the format's limit.
void check_size(const Format& format, std::uint64_t frame_bytes);

/// Fills in the header, for which `frame` has left room before its payload.
void seal(const Format& format, std::string& frame);

/// The size that the header at the start of `bytes` claims for its frame, if the header is whole.
std::optional<std::uint64_t> claimed_size(std::string_view bytes);

/// The payload of `frame`, which must be exactly one intact frame of this format and version.
std::string_view unseal(const Format& format, std::string_view frame);

}  // namespace weft::cache
