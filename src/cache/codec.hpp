#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cache/entry.hpp"
#include "cache/frame.hpp"

// Values to frames and back. Any byte survives in any string. These throw FormatError: a decoder
// for what is damaged or foreign, an encoder for what is over its format's limit.

namespace weft::cache {

std::string encode_entry(const std::string& key, const Entry& entry);
/// Refuses the entry of any other key.
Entry decode_entry(const std::string& key, std::string_view frame);

std::string encode_source(const std::string& key, std::string_view source);
std::string decode_source(const std::string& key, std::string_view frame);

/// Shortens a record that would take more than `max_bytes`, and says so in its notes.
std::string encode_record(const BuildRecord& record, std::size_t max_bytes);
BuildRecord decode_record(std::string_view frame);

/// An entry in its encoded form.
struct BundleItem {
  std::string key;
  std::string_view frame;
};

std::string encode_bundle(const std::vector<BundleItem>& items);
/// Checks every entry. The items point into `frame`.
std::vector<BundleItem> decode_bundle(std::string_view frame);

}  // namespace weft::cache
