#include "child_process.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "peer.hpp"

namespace peers {

// A socket pair rather than pipes: writing to a dead child is then an error, not a SIGPIPE.
ChildProcess::ChildProcess(std::vector<std::string> command) : name_{command.at(0)} {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error{errno, std::generic_category(), "socketpair"};
  }
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  const int error = posix_spawnp(&id_, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (error != 0) {
    close(ends[0]);
    throw Absent{"cannot start " + name_ + ": " + std::strerror(error)};
  }
  socket_ = ends[0];
}

ChildProcess::~ChildProcess() {
  close(socket_);
  waitpid(id_, nullptr, 0);
}

void ChildProcess::write_line(std::string line) {
  line += '\n';
  while (!line.empty()) {
    const ssize_t sent = send(socket_, line.data(), line.size(), MSG_NOSIGNAL);
    if (sent < 0) throw std::runtime_error{name_ + " no longer listens"};
    line.erase(0, static_cast<std::size_t>(sent));
  }
}

std::string ChildProcess::read_line() {
  std::string line;
  for (char next = 0; read(socket_, &next, 1) == 1; line += next) {
    if (next == '\n') return line;
  }
  throw std::runtime_error{name_ + " ended without an answer"};
}

}  // namespace peers
