// A child that answers requests, one at a time. A message is its size in eight bytes, and then its
// bytes. Requests go to the child's input, and answers come as its reports.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <weft/error.hpp>

#include "base/child.hpp"

namespace weft::base {

/// A worker gave no answer. `what()` is a clause, such as "exited with status 1".
struct WorkerFailure : Error {
  WorkerFailure(const std::string& clause, std::string printed)
      : Error{clause}, output{std::move(printed)} {}

  /// The last few KiB that it printed after the request.
  std::string output;
};

/// The parent's side. On Linux the child ends with the thread that made this.
class WorkerProcess {
 public:
  /// As in ChildCommand. Throws Error.
  WorkerProcess(const std::vector<std::string>& arguments,
                const std::vector<std::string>& environment);

  int id() const { return child_.id(); }
  bool is_running() { return !child_.poll(); }

  /// Throws WorkerFailure if the child ends, outlasts `patience`, or is no longer wanted.
  std::string ask(std::string_view request, std::chrono::duration<double> patience,
                  const std::atomic<bool>& is_unwanted);

 private:
  Pipe requests_ = open_pipe();
  Pipe answers_ = open_pipe();
  Pipe output_ = open_pipe();
  Child child_;
};

/// The child's side: answers until the requests end. False if no parent is there to ask.
bool serve_parent(const std::function<std::string(std::string_view request)>& answer);

}  // namespace weft::base
