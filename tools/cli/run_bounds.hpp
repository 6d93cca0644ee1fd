// How `weft run` finds a kernel's writes outside its buffers.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "json.hpp"
#include "run_arguments.hpp"

namespace weft::cli {

/// Writes on one side of a buffer.
struct Overrun {
  std::string argument;
  /// The buffer's elements.
  std::size_t size;
  IndexRange written;

  /// The one nearest to the buffer.
  std::ptrdiff_t index() const { return written.first < 0 ? written.last : written.first; }
};

/// To be called after the first launch, and after its results have been fetched. Launches twice
/// more, on the same input, with nothing traced.
std::vector<Overrun> find_overruns(Queue& queue, const std::vector<RunArgument>& arguments,
                                   const std::function<Event()>& launch);

std::string describe_overruns(const std::string& kernel, const std::vector<Overrun>& overruns);
Json overruns_json(const std::vector<Overrun>& overruns);

}  // namespace weft::cli
