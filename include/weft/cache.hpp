#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <weft/build_record.hpp>
#include <weft/cache_options.hpp>
#include <weft/output_file.hpp>

namespace weft {

/// One cached program.
struct CacheEntry {
  /// `other_version` is intact, and belongs to another release of Weft.
  enum class State { ok, damaged, other_version };

  std::string key{};
  std::uint64_t bytes = 0;
  std::chrono::system_clock::time_point last_used{};
  State state = State::ok;
  /// Why it is not `ok`, in which case the members below are empty.
  std::string problem{};
  std::string name{};
  std::string device{};
  std::vector<std::string> kernels{};
};

struct CacheAmount {
  std::size_t entries = 0;
  std::uint64_t bytes = 0;
};

struct PruneOptions {
  /// Remove the least recently used until the cache fits in this. By default its cap.
  std::optional<std::uint64_t> max_bytes{};
  /// Remove what has not been used for this long.
  std::optional<std::chrono::seconds> unused_for{};
};

/// Looks after a cache folder, safely beside programs that are using it. Builds need none of this.
/// A folder that does not exist is an empty cache; one that cannot be used throws FileError.
class WEFT_API Cache {
 public:
  explicit Cache(const CacheOptions& options = {});

  /// Empty if neither the options nor the environment name one.
  const std::filesystem::path& directory() const;
  std::uint64_t max_bytes() const;
  bool enabled() const;
  /// Why builds could not keep programs here, and what to try. Empty if they can. It finds out by
  /// making the folder and writing to it.
  std::string problem() const;

  /// The bytes include the build records.
  CacheAmount size() const;
  /// Reads and checks every entry. The most recently used comes first.
  std::vector<CacheEntry> entries() const;

  /// These give what they removed. `prune` also takes what killed processes left behind, and
  /// `clear` the build records.
  CacheAmount remove(const std::string& key) const;
  CacheAmount prune(const PruneOptions& options = {}) const;
  CacheAmount clear() const;

  /// Writes these entries, or else all that are `ok`, to one file. Throws OverwriteError rather
  /// than replace a file that is no bundle.
  CacheAmount export_bundle(const std::filesystem::path& file,
                            const std::vector<std::string>& keys = {}) const;
  /// The same, to a file that was opened for `bundle_kind()` or for any kind.
  CacheAmount export_bundle(const OutputFile& file,
                            const std::vector<std::string>& keys = {}) const;
  static FileKind bundle_kind();
  /// Adds a bundle's entries: all of them or, if one is damaged or they do not fit, none.
  /// Binaries are code, so import only what you would run.
  CacheAmount import_bundle(const std::filesystem::path& file) const;

  /// The text that the driver compiled in a build, unless it has been evicted since.
  std::optional<std::string> source(const BuildRecord& record) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

/// Reads the records of the builds that have used a cache folder, and those that follow.
class WEFT_API BuildLog {
 public:
  explicit BuildLog(const CacheOptions& options = {});
  BuildLog(BuildLog&&) noexcept;
  BuildLog& operator=(BuildLog&&) noexcept;
  ~BuildLog();

  /// The records that earlier calls have not given, oldest first. Does not wait for any.
  std::vector<BuildRecord> read();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// A part of the key that differs between two builds of a program.
struct KeyChange {
  std::string name{};
  /// Unset where that build had no such part.
  std::optional<std::string> before{};
  std::optional<std::string> after{};

  friend bool operator==(const KeyChange&, const KeyChange&) = default;
};

struct MissExplanation {
  /// One line, such as "header tile.h changed".
  std::string reason{};
  /// The key of the build that this one was compared with, if there is one.
  std::string previous_key{};
  std::vector<KeyChange> changes{};
};

/// Why a build missed the cache, given the records before it, oldest first.
WEFT_API MissExplanation explain_miss(const BuildRecord& record,
                                      std::span<const BuildRecord> earlier);

/// The bytes in a size such as "4096", "500M" or "1.5 GiB". Units are powers of 1024.
WEFT_API std::optional<std::uint64_t> parse_cache_size(std::string_view text);

}  // namespace weft
