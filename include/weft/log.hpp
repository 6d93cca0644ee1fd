#pragma once

#include <functional>
#include <optional>
#include <string_view>

namespace weft {

enum class LogLevel { trace, debug, info, warning, error, off };

/// Where a context's messages go.
struct LogOptions {
  /// The least level that is reported. By default the one that WEFT_LOG names, else `warning`.
  std::optional<LogLevel> level{};
  /// Takes the messages in place of standard error: one call at a time, from any thread.
  std::function<void(LogLevel, std::string_view)> sink{};
};

}  // namespace weft
