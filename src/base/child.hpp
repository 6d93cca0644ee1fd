// What `run_child` and `WorkerPool` are made of.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.hpp"
#include "base/process.hpp"

namespace weft::base {

struct Pipe {
  Descriptor reading;
  Descriptor writing;
};

/// No child inherits it unasked. Throws Error.
Pipe open_pipe();

/// Appends what is waiting, a pipeful at most, and closes the pipe at its end. True if bytes came.
bool read_waiting(Descriptor& pipe, std::string& into);

/// The same, but keeps only the last few KiB.
void read_last_output(Descriptor& pipe, std::string& into);

/// Writes as much as there is room for, and gives its size. Since the pipe keeps its reading end,
/// the reader's death raises no signal.
std::size_t write_what_fits(const Pipe& pipe, std::string_view bytes);

/// For a child: waits for so many bytes of its input. Nothing if that ends first.
std::optional<std::string> read_from_parent(std::size_t count);

/// A running program.
class Child {
 public:
  /// With null for either stream, the child shares this process's own.
  struct Channels {
    const Descriptor* output = nullptr;
    const Descriptor* error = nullptr;
    /// For `report_to_parent`.
    const Descriptor* report = nullptr;
    /// With null, its standard input is empty.
    const Descriptor* input = nullptr;
  };
  struct Exit {
    ChildResult::End end;
    int code;
  };

  /// The arguments and settings are as in ChildCommand. Throws Error.
  Child(const std::vector<std::string>& arguments, const std::vector<std::string>& environment,
        const Channels& channels);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  /// Kills it if it still runs, and waits a bounded time for its end.
  ~Child();

  int id() const { return id_; }
  /// Nothing while it runs.
  std::optional<Exit> poll();
  /// Pauses for `time` at most, and less if one of the pipes has something to read.
  void pause(std::chrono::milliseconds time, const Descriptor& pipe, const Descriptor& other) const;

 private:
  int id_ = 0;
  /// On Windows: the process, and the job that ends it with this one.
  Descriptor process_;
  Descriptor job_;
  std::optional<Exit> exit_;
};

/// How long a child has been watched. Time in which both were suspended, as by Ctrl-Z, does not
/// count.
class WatchedTime {
 public:
  /// To be called many times a second.
  std::chrono::duration<double> look();

 private:
  std::chrono::steady_clock::time_point last_look_ = std::chrono::steady_clock::now();
  std::chrono::duration<double> total_{};
};

/// The settings, and the inherited variables that they do not replace, each as NAME=value.
std::vector<std::string> environment_with(const std::vector<std::string>& settings);

}  // namespace weft::base
