#include "base/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>
#include <thread>

#include <fmt/core.h>
#include <weft/error.hpp>

#include "base/file.hpp"
#include "base/system.hpp"

namespace weft::base {
namespace {

constexpr int report_descriptor = 3;
constexpr std::size_t max_report_bytes = std::size_t{16} << 20;
constexpr std::size_t max_output_bytes = 4096;
constexpr std::chrono::milliseconds exit_poll_interval{5};
constexpr std::chrono::milliseconds longest_look{200};

struct ChildPipe {
  Descriptor ours;
  Descriptor theirs;
};

ChildPipe open_child_pipe() {
  std::array<int, 2> ends{-1, -1};
  ChildPipe pipe;
  if (::pipe2(ends.data(), O_CLOEXEC) == 0) {
    const Descriptor low{ends[1]};
    // Above the numbers that the child's descriptors are moved to, so that no move undoes another.
    pipe = {Descriptor{ends[0]},
            Descriptor{::fcntl(low.get(), F_DUPFD_CLOEXEC, report_descriptor + 1)}};
  }
  if (!pipe.theirs) throw Error{"cannot make a pipe: " + error_text(errno)};
  ::fcntl(pipe.ours.get(), F_SETFL, O_NONBLOCK);
  return pipe;
}

std::vector<std::string> environment_with(const std::vector<std::string>& settings) {
  std::vector<std::string> merged = settings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view inherited{*entry};
    const std::string_view name = inherited.substr(0, inherited.find('=') + 1);
    const auto replaces = [&](const std::string& setting) { return setting.starts_with(name); };
    if (std::ranges::none_of(settings, replaces)) merged.emplace_back(inherited);
  }
  return merged;
}

std::vector<char*> null_terminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

pid_t spawn_child(const ChildCommand& command, const Descriptor& output, const Descriptor& report) {
  std::vector<std::string> arguments = command.arguments;
  std::vector<std::string> variables = environment_with(command.environment);
  const std::vector<char*> argv = null_terminated(arguments);
  const std::vector<char*> envp = null_terminated(variables);

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (!command.shares_output) {
    ::posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
    ::posix_spawn_file_actions_adddup2(&actions, output.get(), STDERR_FILENO);
  }
  ::posix_spawn_file_actions_adddup2(&actions, report.get(), report_descriptor);
  pid_t child = 0;
  const int error = ::posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), envp.data());
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw Error{fmt::format("cannot run '{}': {}", arguments[0], error_text(error))};
  return child;
}

/// Appends what is waiting, a pipeful at most, and closes the pipe at its end. True if bytes came.
bool read_waiting(Descriptor& pipe, std::string& into) {
  if (!pipe) return false;
  std::array<char, 65536> bytes;
  const ssize_t count = ::read(pipe.get(), bytes.data(), bytes.size());
  if (count == 0) pipe = Descriptor{};
  if (count > 0) into.append(bytes.data(), static_cast<std::size_t>(count));
  return count > 0;
}

/// A host that ignores SIGCHLD has its children reaped for it, and `status` then stays as it is.
bool has_ended(pid_t child, int& status) {
  return ::waitpid(child, &status, WNOHANG) != 0;
}

}  // namespace

void kill_child(int child) {
  ::kill(child, SIGKILL);
  // One that is stuck inside a kernel driver cannot die, and must not take us with it.
  int status = 0;
  for (int tries = 0; tries < 200 && !has_ended(child, status); ++tries) {
    std::this_thread::sleep_for(exit_poll_interval);
  }
}

ChildResult run_child(const ChildCommand& command) {
  if (command.arguments.empty()) throw InvalidArgument{"cannot run an empty command"};
  ChildPipe output = open_child_pipe();
  ChildPipe report = open_child_pipe();
  const pid_t child = spawn_child(command, output.theirs, report.theirs);
  output.theirs = Descriptor{};
  report.theirs = Descriptor{};

  ChildResult result;
  auto last_look = std::chrono::steady_clock::now();
  std::chrono::steady_clock::duration silence{};
  // The child's own children may hold the pipes open, so their end is no sign of the child's.
  for (int status = 0;;) {
    const bool ended = has_ended(child, status);
    const auto now = std::chrono::steady_clock::now();
    // Time in which both were suspended, as by Ctrl-Z, is not the child's silence.
    silence += std::min<decltype(silence)>(now - std::exchange(last_look, now), longest_look);
    if (read_waiting(report.ours, result.report)) silence = {};
    if (result.report.size() > max_report_bytes) report.ours = Descriptor{};
    read_waiting(output.ours, result.output);
    result.output.erase(0, std::max(result.output.size(), max_output_bytes) - max_output_bytes);

    if (ended) {
      result.end = WIFSIGNALED(status) ? ChildResult::End::signalled : ChildResult::End::exited;
      result.code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
      return result;
    }
    if (std::chrono::duration_cast<std::chrono::milliseconds>(silence) >= command.patience) {
      kill_child(child);
      result.end = ChildResult::End::timed_out;
      return result;
    }
    std::array<pollfd, 2> pipes{{{report.ours.get(), POLLIN, 0}, {output.ours.get(), POLLIN, 0}}};
    ::poll(pipes.data(), pipes.size(), static_cast<int>(exit_poll_interval.count()));
  }
}

std::vector<std::string> own_command_line() {
  std::vector<std::string> words;
  std::ifstream line{"/proc/self/cmdline", std::ios::binary};
  for (std::string word; std::getline(line, word, '\0');) words.push_back(word);
  std::error_code error;
  const auto program = std::filesystem::read_symlink("/proc/self/exe", error);
  if (words.empty() || error)
    throw Error{"cannot tell how this program was started", "mount /proc"};
  words.front() = program.string();
  return words;
}

bool attach_to_parent() {
  struct stat status {};
  if (::fstat(report_descriptor, &status) != 0 || !S_ISFIFO(status.st_mode)) return false;
  ::fcntl(report_descriptor, F_SETFD, FD_CLOEXEC);
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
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
