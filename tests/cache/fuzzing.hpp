#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "cache/codec.hpp"

namespace weft::test {

/// The key in the corpora's entries.
inline const std::string fuzzed_key = "0123456789abcdef0123456789abcdef";

inline std::string as_text(const std::uint8_t* data, std::size_t size) {
  return {data, data + size};
}

/// `frame` with a right header, since no fuzzer would guess a checksum.
inline std::string resealed(const cache::Format& format, std::string frame) {
  if (frame.size() < cache::frame_header_bytes) frame.resize(cache::frame_header_bytes);
  cache::seal(format, frame);
  return frame;
}

/// A frame must be refused, or else be exactly what its value is encoded as.
template <class Recode>
void require_refusal_or_round_trip(const std::string& frame, Recode recode) {
  try {
    if (recode(frame) != frame) std::abort();
  } catch (const cache::FormatError&) {
    return;
  }
}

}  // namespace weft::test
