// The manifest beside this file makes UTF-8 the tool's code page, so the narrow functions serve.
#include "../system.hpp"

#define NOMINMAX 1
#define WIN32_LEAN_AND_MEAN
#define NOGDI
#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <csignal>
#include <cstdlib>

namespace weft::cli {
namespace {

HANDLE handle_of(std::FILE* stream) {
  return reinterpret_cast<HANDLE>(::_get_osfhandle(::_fileno(stream)));
}

}  // namespace

void prepare_streams() {
  for (std::FILE* stream : {stdout, stderr}) ::_setmode(::_fileno(stream), _O_BINARY);
  // The console outlives the tool, so it gets its code page back, also after Ctrl-C.
  static const UINT code_page = ::GetConsoleOutputCP();
  if (code_page == 0 || code_page == CP_UTF8) return;
  ::SetConsoleOutputCP(CP_UTF8);
  std::atexit([] {
    std::fflush(nullptr);
    ::SetConsoleOutputCP(code_page);
  });
  ::SetConsoleCtrlHandler(
      [](DWORD) -> BOOL {
        ::SetConsoleOutputCP(code_page);
        return FALSE;
      },
      TRUE);
}

// `_isatty` says yes for NUL too.
bool is_terminal(std::FILE* stream) {
  DWORD mode = 0;
  return ::GetConsoleMode(handle_of(stream), &mode);
}

bool shows_colour(std::FILE* stream) {
  DWORD mode = 0;
  return ::GetConsoleMode(handle_of(stream), &mode) &&
         ::SetConsoleMode(handle_of(stream),
                          mode | ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

std::string own_program() {
  std::string path(std::size_t{3} * UNICODE_STRING_MAX_CHARS, '\0');
  return path.erase(::GetModuleFileNameA(nullptr, path.data(), static_cast<DWORD>(path.size())));
}

int duplicate(int descriptor) {
  return ::_dup(descriptor);
}

int open_null_device() {
  return ::_open("NUL", _O_WRONLY | _O_BINARY | _O_NOINHERIT);
}

void redirect(int descriptor, int target) {
  ::_dup2(target, descriptor);
}

void close_descriptor(int descriptor) {
  ::_close(descriptor);
}

void write_unbuffered(int descriptor, std::string_view text) {
  ::_write(descriptor, text.data(), static_cast<unsigned>(text.size()));
}

void exit_at_once(int status) {
  ::TerminateProcess(::GetCurrentProcess(), static_cast<UINT>(status));
  std::_Exit(status);
}

// An exception's code is its process's status.
void exit_like(int code, bool) {
  std::exit(code);
}

void ignore_broken_pipes() {}

void on_crash(void (*handler)()) {
  static void (*chosen)() = nullptr;
  chosen = handler;
  std::signal(SIGABRT, [](int) { chosen(); });
  ::SetUnhandledExceptionFilter([](EXCEPTION_POINTERS*) -> LONG {
    chosen();
    return EXCEPTION_EXECUTE_HANDLER;
  });
}

}  // namespace weft::cli
