#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <functional>
#include <thread>

namespace weft::test {

/// A forked process, killed with this object if it is still there. It must not use OpenCL.
class Child {
 public:
  /// The process exits with 0 if `body` gives true.
  explicit Child(const std::function<bool()>& body) : id_{::fork()} {
    if (id_ != 0) return;
    try {
      ::_exit(body() ? 0 : 1);
    } catch (...) {
      ::_exit(2);
    }
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    signal(SIGKILL);
    wait();
  }

  void signal(int number) const {
    if (id_ > 0) ::kill(id_, number);
  }

  /// The status as `waitpid` gives it: 0 for success.
  int wait() {
    int status = -1;
    if (id_ > 0) ::waitpid(id_, &status, 0);
    id_ = -1;
    return status;
  }

 private:
  pid_t id_;
};

/// Permissions do not bind the administrator, so a child that tests them becomes `nobody`.
inline bool drop_privileges() {
  return ::geteuid() != 0 || (::setgid(65534) == 0 && ::setuid(65534) == 0);
}

/// Whether `condition` comes true within 20 seconds.
inline bool eventually(const std::function<bool()>& condition) {
  for (int i = 0; i < 10'000; ++i) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds{2});
  }
  return false;
}

}  // namespace weft::test
