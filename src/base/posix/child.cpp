#include "base/child.hpp"

#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <thread>

#include <fmt/core.h>
#include <weft/error.hpp>

#include "base/posix/posix.hpp"
#include "base/system.hpp"

namespace weft::base {
namespace {

constexpr int report_descriptor = 3;

/// A host that ignores SIGCHLD has its children reaped for it, and `status` then stays as it is.
bool has_ended(pid_t child, int& status) {
  return ::waitpid(child, &status, WNOHANG) != 0;
}

}  // namespace

std::vector<char*> null_terminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

Child::Exit exit_of(int status) {
  if (WIFSIGNALED(status)) return {ChildResult::End::signalled, WTERMSIG(status)};
  return {ChildResult::End::exited, WEXITSTATUS(status)};
}

Pipe open_pipe() {
  std::array<int, 2> ends{-1, -1};
  Pipe pipe;
  if (make_pipe(ends) == 0) {
    const Descriptor low{ends[1]};
    // Above the numbers that a child's descriptors are moved to, so that no move undoes another.
    pipe = {Descriptor{ends[0]},
            Descriptor{::fcntl(low.get(), F_DUPFD_CLOEXEC, report_descriptor + 1)}};
  }
  if (!pipe.writing) throw Error{"cannot make a pipe: " + error_text(errno)};
  ::fcntl(pipe.reading.get(), F_SETFL, O_NONBLOCK);
  return pipe;
}

bool read_waiting(Descriptor& pipe, std::string& into) {
  if (!pipe) return false;
  std::array<char, 65536> bytes;
  const ssize_t count = ::read(pipe.get(), bytes.data(), bytes.size());
  if (count == 0) pipe = Descriptor{};
  if (count > 0) into.append(bytes.data(), static_cast<std::size_t>(count));
  return count > 0;
}

std::size_t write_what_fits(const Pipe& pipe, std::string_view bytes) {
  ::fcntl(pipe.writing.get(), F_SETFL, O_NONBLOCK);
  const ssize_t count = ::write(pipe.writing.get(), bytes.data(), bytes.size());
  return count > 0 ? static_cast<std::size_t>(count) : 0;
}

std::optional<std::string> read_from_parent(std::size_t count) {
  ::fcntl(STDIN_FILENO, F_SETFL, 0);
  std::string bytes(count, '\0');
  for (std::size_t have = 0; have < count;) {
    const ssize_t more = ::read(STDIN_FILENO, &bytes[have], count - have);
    if (more == 0 || (more < 0 && errno != EINTR)) return std::nullopt;
    if (more > 0) have += static_cast<std::size_t>(more);
  }
  return bytes;
}

void kill_child(int child) {
  ::kill(child, SIGKILL);
  // One that is stuck inside a kernel driver cannot die, and must not take us with it.
  int status = 0;
  for (int tries = 0; tries < 200 && !has_ended(child, status); ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds{5});
  }
}

Child::Child(const std::vector<std::string>& arguments, const std::vector<std::string>& environment,
             const Channels& channels) {
  std::vector<std::string> words = arguments;
  std::vector<std::string> variables = environment_with(environment);
  const std::vector<char*> argv = null_terminated(words);
  const std::vector<char*> envp = null_terminated(variables);

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  if (channels.input == nullptr)
    ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  const auto pass = [&](const Descriptor* channel, int number) {
    if (channel != nullptr) ::posix_spawn_file_actions_adddup2(&actions, channel->get(), number);
  };
  pass(channels.input, STDIN_FILENO);
  pass(channels.output, STDOUT_FILENO);
  pass(channels.error, STDERR_FILENO);
  pass(channels.report, report_descriptor);
  const int error = ::posix_spawnp(&id_, argv[0], &actions, nullptr, argv.data(), envp.data());
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw Error{fmt::format("cannot run '{}': {}", words[0], error_text(error))};
}

Child::~Child() {
  if (!poll()) kill_child(id_);
}

std::optional<Child::Exit> Child::poll() {
  if (int status = 0; !exit_ && has_ended(id_, status)) exit_ = exit_of(status);
  return exit_;
}

void Child::pause(std::chrono::milliseconds time, const Descriptor& pipe,
                  const Descriptor& other) const {
  std::array<pollfd, 2> pipes{{{pipe.get(), POLLIN, 0}, {other.get(), POLLIN, 0}}};
  ::poll(pipes.data(), pipes.size(), static_cast<int>(time.count()));
}

bool attach_to_parent() {
  struct stat status {};
  if (::fstat(report_descriptor, &status) != 0 || !S_ISFIFO(status.st_mode)) return false;
  ::fcntl(report_descriptor, F_SETFD, FD_CLOEXEC);
  end_with_parent();
  const rlimit none{};
  ::setrlimit(RLIMIT_CORE, &none);
  return true;
}

void report_to_parent(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(report_descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return;
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

std::string describe_signal(int signal) {
  return fmt::format("signal {}, {}", signal, ::strsignal(signal));
}

bool may_read_and_write(const std::filesystem::path& path) {
  return ::faccessat(AT_FDCWD, path.c_str(), R_OK | W_OK, AT_EACCESS) == 0;
}

}  // namespace weft::base
