#include "../system.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <tuple>

namespace weft::cli {

void prepare_streams() {}

bool is_terminal(std::FILE* stream) {
  return ::isatty(::fileno(stream)) != 0;
}

bool shows_colour(std::FILE* stream) {
  return is_terminal(stream);
}

int duplicate(int descriptor) {
  return ::dup(descriptor);
}

int open_null_device() {
  return ::open("/dev/null", O_WRONLY | O_CLOEXEC);
}

void redirect(int descriptor, int target) {
  ::dup2(target, descriptor);
}

void close_descriptor(int descriptor) {
  ::close(descriptor);
}

void write_unbuffered(int descriptor, std::string_view text) {
  std::ignore = ::write(descriptor, text.data(), text.size());
}

void exit_at_once(int status) {
  std::_Exit(status);
}

void exit_like(int code, bool was_signalled) {
  if (!was_signalled) std::exit(code);
  const rlimit none{};
  ::setrlimit(RLIMIT_CORE, &none);  // The child's core is the one to keep.
  std::signal(code, SIG_DFL);
  std::raise(code);
  std::exit(128 + code);  // It is blocked, so this says it as a shell does.
}

void ignore_broken_pipes() {
  std::signal(SIGPIPE, SIG_IGN);
}

void on_crash(void (*handler)()) {
  static void (*chosen)() = nullptr;
  chosen = handler;
  // A compiler's trap raises SIGILL on x86, and SIGTRAP on Arm.
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGABRT})
    std::signal(signal, [](int) { chosen(); });
}

}  // namespace weft::cli
