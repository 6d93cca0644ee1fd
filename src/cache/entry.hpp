#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <weft/build_record.hpp>
#include <weft/signature.hpp>

namespace weft::cache {

/// The digest of the parts, each delimited so that no two lists run together.
std::string make_key(std::span<const KeyPart> parts);

/// Whether `text` is 32 hexadecimal digits, and so is safe as the name of a file.
bool is_key(std::string_view text);

/// All that a hit needs.
struct Entry {
  std::string binary{};
  /// The text that the driver compiled. Empty for a SPIR-V module that it took natively.
  std::string source{};
  std::vector<Signature> kernels{};
  std::string log{};
  /// With places in the flattened source, not in files: the checkout may move.
  std::vector<Diagnostic> diagnostics{};
  std::vector<std::string> notes{};
  /// For listings.
  std::string name{};
  std::string device{};

  friend bool operator==(const Entry&, const Entry&) = default;
};

}  // namespace weft::cache
