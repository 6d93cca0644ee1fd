#pragma once

#include <cstddef>
#include <iosfwd>
#include <string>

#include <weft/attributes.h>
#include <weft/build_record.hpp>
#include <weft/handle.hpp>

namespace weft {

namespace graph {
class Executable;
}

struct RecordOptions {
  /// Whether calls may be fused, and those with no effect removed. Without that, a replay gives the
  /// very bits that the plain calls would.
  bool fuse = true;
  /// Hears of the programs as they are built, on the thread that records.
  BuildObserver on_progress{};
};

/// Calls that `Queue::record` has captured, checked and built, for `Queue::replay`. It keeps alive
/// all that they use. Threads may share it, and its replays run one after another.
class WEFT_API Graph : public detail::Handle<graph::Executable> {
 public:
  using Handle::Handle;

  /// The launches, fills, copies and so on that a replay enqueues.
  std::size_t commands() const;
  /// The memory that it has for its temporaries and its calls' scratch.
  std::size_t temporary_bytes() const;
};

/// Each command, with the calls that were fused into it, and why others were not.
WEFT_API std::string to_string(const Graph& graph);
WEFT_API std::ostream& operator<<(std::ostream& stream, const Graph& graph);

}  // namespace weft
