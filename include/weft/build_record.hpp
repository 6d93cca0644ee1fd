#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <weft/error.hpp>

namespace weft {

/// One message of a compiler, at its place in the user's own files.
struct Diagnostic {
  enum class Severity { note, warning, error };

  Severity severity = Severity::error;
  /// Empty, with line and column 0, where the compiler gave no place.
  std::string file{};
  /// Both count from 1.
  std::size_t line = 0;
  std::size_t column = 0;
  std::string message{};
  /// The text of that line.
  std::string source_line{};

  friend bool operator==(const Diagnostic&, const Diagnostic&) = default;
};

WEFT_API std::string_view to_string(Diagnostic::Severity severity);

/// As compilers print it: "file:line:column: error: message", the source line and a caret.
WEFT_API std::string to_string(const Diagnostic& diagnostic);

enum class CacheResult { hit, miss, off };

WEFT_API std::string_view to_string(CacheResult result);

/// One of the things that a cache key is made of.
struct KeyPart {
  /// Such as "driver", "define TILE" or "header common/types.h".
  std::string name{};
  /// The text itself, or the digest of a file.
  std::string value{};

  friend bool operator==(const KeyPart&, const KeyPart&) = default;
};

/// What happened in one build for one device.
struct BuildRecord {
  bool ok = false;
  CacheResult cache = CacheResult::off;
  /// 32 hexadecimal digits.
  std::string key{};
  std::vector<KeyPart> key_parts{};
  /// The source's name: its path, if it came from a file.
  std::string name{};
  std::string application{};
  std::chrono::system_clock::time_point time{};
  std::chrono::nanoseconds duration{};
  std::string device{};
  /// The defines, include folders and flags, as a compiler's command line would give them.
  std::vector<std::string> options{};
  /// The absolute paths of the files that were read, the source's own first.
  std::vector<std::string> files{};
  /// The compiler's output, unchanged. A hit repeats that of the original build.
  std::string log{};
  std::vector<Diagnostic> diagnostics{};
  /// What Weft decided and why, such as the reason that the cache was off.
  std::vector<std::string> notes{};
};

/// A program did not build. `what()` holds the diagnostics, or the whole log if it has none.
class WEFT_API BuildError : public Error {
 public:
  explicit BuildError(BuildRecord record);

  const BuildRecord& record() const { return *record_; }

 private:
  std::shared_ptr<const BuildRecord> record_;
};

/// How many of a batch's programs are ready.
struct BuildProgress {
  std::size_t done = 0;
  std::size_t total = 0;
};

using BuildObserver = std::function<void(const BuildProgress&)>;

}  // namespace weft
