#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <weft/build_record.hpp>
#include <weft/cache_options.hpp>
#include <weft/signature.hpp>

#include "base/log.hpp"

namespace weft::cache {

/// The digest of the parts, each delimited so that no two lists run together.
std::string make_key(std::span<const KeyPart> parts);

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
};

/// The right to compile one key, released on destruction.
struct Lock {
  std::shared_ptr<void> held{};
};

/// A cache folder as builds use it. Any thread may call it, and it never throws: trouble with the
/// disk costs time and one warning.
class Store {
 public:
  Store(const CacheOptions& options, base::Logger log);

  /// Why nothing can be loaded or saved. Empty if the cache is in use.
  std::string why_off() const;

  /// The entry, if a whole and undamaged one exists.
  std::optional<Entry> load(const std::string& key);
  /// Waits, for a bounded time, until nobody else is compiling this key.
  Lock lock(const std::string& key);
  void save(const std::string& key, const Entry& entry);

  /// Keeps the record of a build. `source` is the text that the driver saw.
  void record(const BuildRecord& record, std::string_view source);
};

}  // namespace weft::cache
