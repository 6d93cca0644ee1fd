#include "base/foreground.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <tuple>

#include <weft/error.hpp>

#include "base/posix/posix.hpp"
#include "base/system.hpp"

namespace weft::base {
namespace {

std::atomic<pid_t> foreground_child = 0;

void relay_signal(int number, siginfo_t* info, void*) {
  // What a terminal's keys send, the whole process group has got already.
  const bool is_from_keys = (number == SIGINT || number == SIGQUIT) && info->si_code != SI_USER &&
                            info->si_code != SI_QUEUE;
  const int saved = errno;
  if (const pid_t child = foreground_child; child > 0 && !is_from_keys) ::kill(child, number);
  errno = saved;
}

/// While it lives, signals go to the child. They are held back until there is one.
class SignalRelay {
 public:
  SignalRelay() {
    sigset_t held;
    sigemptyset(&held);
    for (const int number : signals) sigaddset(&held, number);
    ::pthread_sigmask(SIG_BLOCK, &held, &mask_);
    for (std::size_t i = 0; i < signals.size(); ++i) {
      struct sigaction action {};
      if (signals[i] == SIGCHLD) {
        action.sa_handler = SIG_DFL;  // Were it ignored, the child's status would be lost.
      } else {
        action.sa_sigaction = relay_signal;
        action.sa_flags = SA_SIGINFO | SA_RESTART;
      }
      ::sigaction(signals[i], &action, &actions_[i]);
    }
  }
  SignalRelay(const SignalRelay&) = delete;
  SignalRelay& operator=(const SignalRelay&) = delete;
  ~SignalRelay() { restore(); }

  void start(pid_t child) const {
    foreground_child = child;
    ::pthread_sigmask(SIG_SETMASK, &mask_, nullptr);
  }

  /// In the child too, for which what was ignored or blocked has to stay so.
  void restore() const {
    foreground_child = 0;
    for (std::size_t i = 0; i < signals.size(); ++i) ::sigaction(signals[i], &actions_[i], nullptr);
    ::pthread_sigmask(SIG_SETMASK, &mask_, nullptr);
  }

 private:
  static constexpr std::array signals{SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGABRT,
                                      SIGALRM, SIGUSR1, SIGUSR2, SIGCHLD};
  sigset_t mask_{};
  std::array<struct sigaction, signals.size()> actions_{};
};

}  // namespace

// A fork, since posix_spawn cannot have the child end with a parent that is killed.
Child::Exit run_in_foreground(const std::vector<std::string>& arguments,
                              const std::vector<std::string>& environment) {
  std::vector<std::string> words = arguments;
  std::vector<std::string> variables = environment_with(environment);
  const std::vector<char*> argv = null_terminated(words);
  std::vector<char*> envp = null_terminated(variables);

  Pipe failure = open_pipe();
  const SignalRelay relay;
  const pid_t child = ::fork();
  if (child < 0) throw_cannot("run", words[0], errno);
  if (child == 0) {
    if (!is_macos) end_with_parent();  // There it takes a thread, which would not outlive the exec.
    relay.restore();
    environment_array() = envp.data();
    ::execvp(argv[0], argv.data());
    const int error = errno;
    std::ignore = ::write(failure.writing.get(), &error, sizeof error);
    exit_at_once(EXIT_FAILURE);
  }
  relay.start(child);
  int status = 0;
  while (::waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (int error = 0; ::read(failure.reading.get(), &error, sizeof error) == sizeof error)
    throw_cannot("run", words[0], error);
  return exit_of(status);
}

}  // namespace weft::base
