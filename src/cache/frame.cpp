#include "cache/frame.hpp"

#include <fmt/core.h>

#include "base/bytes.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"

namespace weft::cache {
namespace {

struct HeaderField {
  std::size_t offset;
  std::size_t bytes;

  std::uint64_t get(std::string_view frame) const {
    return base::from_little_endian(frame.substr(offset, bytes));
  }
  void set(std::string& frame, std::uint64_t value) const {
    frame.replace(offset, bytes, base::to_little_endian(value, bytes));
  }
};

constexpr HeaderField checksum_field{8, 8};
constexpr HeaderField version_field{16, 4};
constexpr HeaderField size_field{20, 4};

std::uint64_t checksum_of(std::string_view frame) {
  return base::hash64(frame.substr(version_field.offset));
}

}  // namespace

void check_size(const Format& format, std::uint64_t frame_bytes) {
  if (frame_bytes <= format.max_bytes) return;
  throw FormatError{fmt::format("it holds {}, and the limit for a {} is {}",
                                base::format_bytes(frame_bytes), format.noun,
                                base::format_bytes(format.max_bytes))};
}

void seal(const Format& format, std::string& frame) {
  check_size(format, frame.size());
  format.magic.copy(frame.data(), checksum_field.offset);
  version_field.set(frame, format.version);
  size_field.set(frame, frame.size() - frame_header_bytes);
  checksum_field.set(frame, checksum_of(frame));
}

std::optional<std::uint64_t> claimed_size(std::string_view bytes) {
  if (bytes.size() < frame_header_bytes) return std::nullopt;
  return frame_header_bytes + size_field.get(bytes);
}

std::string_view unseal(const Format& format, std::string_view frame) {
  if (frame.empty()) throw FormatError{"it is empty"};
  if (!format.magic.starts_with(frame.substr(0, format.magic.size()))) {
    throw FormatError{fmt::format("it is not a Weft {}", format.noun)};
  }
  check_size(format, frame.size());
  const auto size = claimed_size(frame);
  if (!size) throw FormatError{"it is cut short"};
  if (*size != frame.size()) {
    throw FormatError{fmt::format("it is {}: {} bytes where its header says {}",
                                  *size > frame.size() ? "cut short" : "too long", frame.size(),
                                  *size)};
  }
  if (checksum_field.get(frame) != checksum_of(frame)) throw FormatError{"its checksum is wrong"};
  if (const std::uint64_t version = version_field.get(frame); version != format.version) {
    throw VersionError{fmt::format("it has format version {}, and this Weft reads version {}",
                                   version, format.version)};
  }
  return frame.substr(frame_header_bytes);
}

}  // namespace weft::cache
