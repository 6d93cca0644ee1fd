#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace peers {

/// A program that is spoken to in lines, through its standard input and output.
class ChildProcess {
 public:
  /// Looks for the program on the PATH. Throws Absent if it does not start.
  explicit ChildProcess(std::vector<std::string> command);
  /// Ends its input, and waits for it to exit.
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  /// Both block, and throw std::runtime_error if the program has gone.
  void write_line(std::string line);
  std::string read_line();

 private:
  std::string name_;
  pid_t id_ = 0;
  int socket_ = -1;
};

}  // namespace peers
