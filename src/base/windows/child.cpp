#include "base/child.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/core.h>
#include <weft/error.hpp>

#include "base/system.hpp"
#include "base/text.hpp"
#include "base/windows/file.hpp"

namespace weft::base {
namespace {

/// Holds the number of the inherited handle that a child reports on.
constexpr const char* report_variable = "WEFT_REPORT_HANDLE";
constexpr DWORD cpp_exception = 0xE06D7363;
constexpr DWORD pipe_bytes = 65536;

/// By the rules of CommandLineToArgvW and the C library: backslashes count only before a quote.
std::string quoted_argument(std::string_view argument) {
  std::string quoted = "\"";
  std::size_t backslashes = 0;
  for (const char letter : argument) {
    if (letter == '"') quoted.append(backslashes + 1, '\\');
    backslashes = letter == '\\' ? backslashes + 1 : 0;
    quoted += letter;
  }
  return quoted.append(backslashes, '\\') + '"';
}

std::wstring environment_block(std::vector<std::string> variables) {
  std::ranges::sort(variables, {}, lowercase);
  return widen(join(variables, {"\0", 1}).append(2, '\0'));
}

/// A copy for a child to inherit, or the null device where there is nothing to copy.
Descriptor inheritable(HANDLE handle) {
  HANDLE copy = nullptr;
  const HANDLE self = ::GetCurrentProcess();
  if (handle != INVALID_HANDLE_VALUE &&
      ::DuplicateHandle(self, handle, self, &copy, 0, TRUE, DUPLICATE_SAME_ACCESS)) {
    return adopt(copy);
  }
  SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
  return adopt(::CreateFileW(L"NUL", GENERIC_READ | GENERIC_WRITE, share_all, &inherited,
                             OPEN_EXISTING, 0, nullptr));
}

/// Its processes end when the last handle to it is closed, and crash without a dialog.
Descriptor make_job() {
  Descriptor job = adopt(::CreateJobObjectW(nullptr, nullptr));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
  ::SetInformationJobObject(handle_of(job), JobObjectExtendedLimitInformation, &limits,
                            sizeof limits);
  return job;
}

/// Null if there is none. The variable is taken away, since it would mislead this one's children.
HANDLE report_channel() {
  static const HANDLE channel = []() -> HANDLE {
    const std::string text = environment(report_variable).value_or("");
    std::intptr_t number = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc{})
      return {};
    set_environment(report_variable, std::nullopt);
    const auto handle = reinterpret_cast<HANDLE>(number);
    return ::GetFileType(handle) == FILE_TYPE_PIPE ? handle : nullptr;
  }();
  return channel;
}

}  // namespace

Pipe open_pipe() {
  HANDLE reading = nullptr;
  HANDLE writing = nullptr;
  if (!::CreatePipe(&reading, &writing, nullptr, pipe_bytes))
    throw Error{"cannot make a pipe: " + last_error_text()};
  return {adopt(reading), adopt(writing)};
}

bool read_waiting(Descriptor& pipe, std::string& into) {
  DWORD count = 0;
  if (pipe && !::PeekNamedPipe(handle_of(pipe), nullptr, 0, nullptr, &count, nullptr))
    pipe = Descriptor{};
  std::string bytes(count, '\0');
  if (count == 0 || !::ReadFile(handle_of(pipe), bytes.data(), count, &count, nullptr))
    return false;
  into.append(bytes, 0, count);
  return true;
}

// Such a pipe takes all of a write or nothing, so the writes are much smaller than it.
std::size_t write_what_fits(const Pipe& pipe, std::string_view bytes) {
  DWORD mode = PIPE_NOWAIT;
  ::SetNamedPipeHandleState(handle_of(pipe.writing), &mode, nullptr, nullptr);
  const auto size = static_cast<DWORD>(std::min<std::size_t>(bytes.size(), pipe_bytes / 16));
  DWORD count = 0;
  ::WriteFile(handle_of(pipe.writing), bytes.data(), size, &count, nullptr);
  return count;
}

std::optional<std::string> read_from_parent(std::size_t count) {
  std::string bytes(count, '\0');
  DWORD more = 0;
  for (std::size_t have = 0; have < count; have += more) {
    // While a read waits, what it asks for counts against the pipe's room.
    const auto size = static_cast<DWORD>(std::min<std::size_t>(count - have, pipe_bytes / 2));
    if (!::ReadFile(::GetStdHandle(STD_INPUT_HANDLE), &bytes[have], size, &more, nullptr))
      return std::nullopt;
  }
  return bytes;
}

Child::Child(const std::vector<std::string>& arguments, const std::vector<std::string>& environment,
             const Channels& channels)
    : job_{make_job()} {
  const auto passed = [](const Descriptor* channel, HANDLE otherwise) {
    return inheritable(channel != nullptr ? handle_of(*channel) : otherwise);
  };
  const Descriptor input = passed(channels.input, nullptr);
  const Descriptor output = passed(channels.output, ::GetStdHandle(STD_OUTPUT_HANDLE));
  const Descriptor error = passed(channels.error, ::GetStdHandle(STD_ERROR_HANDLE));
  const Descriptor report = passed(channels.report, nullptr);
  std::vector<std::string> settings = environment;
  settings.push_back(fmt::format("{}={}", report_variable, report.get()));
  std::wstring variables = environment_block(environment_with(settings));
  std::wstring line = widen(join(arguments, " ", quoted_argument));

  // Without a list, the child would get every inheritable handle of the application's.
  std::array handles{handle_of(input), handle_of(output), handle_of(error), handle_of(report)};
  SIZE_T list_bytes = 0;
  ::InitializeProcThreadAttributeList(nullptr, 1, 0, &list_bytes);
  std::vector<std::byte> list(list_bytes);
  STARTUPINFOEXW start{};
  start.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(list.data());
  ::InitializeProcThreadAttributeList(start.lpAttributeList, 1, 0, &list_bytes);
  ::UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                              handles.data(), sizeof handles, nullptr, nullptr);
  start.StartupInfo.cb = sizeof start;
  start.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
  start.StartupInfo.hStdInput = handle_of(input);
  start.StartupInfo.hStdOutput = handle_of(output);
  start.StartupInfo.hStdError = handle_of(error);

  const bool shares_console = channels.output == nullptr || channels.error == nullptr;
  const DWORD flags = CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT |
                      (shares_console ? 0 : DETACHED_PROCESS);
  PROCESS_INFORMATION made{};
  const bool has_started = ::CreateProcessW(nullptr, line.data(), nullptr, nullptr, TRUE, flags,
                                            variables.data(), nullptr, &start.StartupInfo, &made);
  const DWORD code = ::GetLastError();
  ::DeleteProcThreadAttributeList(start.lpAttributeList);
  if (!has_started)
    throw Error{fmt::format("cannot run '{}': {}", arguments[0], last_error_text(code))};
  id_ = static_cast<int>(made.dwProcessId);
  process_ = adopt(made.hProcess);
  ::AssignProcessToJobObject(handle_of(job_), made.hProcess);
  ::ResumeThread(handle_of(adopt(made.hThread)));
}

Child::~Child() {
  if (poll()) return;
  ::TerminateProcess(handle_of(process_), EXIT_FAILURE);
  // One that is stuck inside a kernel driver cannot die, and must not take us with it.
  ::WaitForSingleObject(handle_of(process_), 1000);
}

std::optional<Child::Exit> Child::poll() {
  if (!exit_ && ::WaitForSingleObject(handle_of(process_), 0) == WAIT_OBJECT_0) {
    DWORD code = 0;
    ::GetExitCodeProcess(handle_of(process_), &code);
    // The system's own warnings and errors start with 8 and C.
    const bool is_exception = code >> 28 == 0x8 || code >> 28 == 0xC || code == cpp_exception;
    exit_ = Exit{is_exception ? ChildResult::End::signalled : ChildResult::End::exited,
                 static_cast<int>(code)};
  }
  return exit_;
}

// Unnamed pipes cannot be waited for.
void Child::pause(std::chrono::milliseconds time, const Descriptor&, const Descriptor&) const {
  ::WaitForSingleObject(handle_of(process_), static_cast<DWORD>(time.count()));
}

bool attach_to_parent() {
  if (report_channel() == nullptr) return false;
  ::SetHandleInformation(report_channel(), HANDLE_FLAG_INHERIT, 0);
  ::SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
  return true;
}

void report_to_parent(std::string_view bytes) {
  DWORD count = 0;
  ::WriteFile(report_channel(), bytes.data(), static_cast<DWORD>(bytes.size()), &count, nullptr);
}

std::string describe_signal(int signal) {
  static constexpr std::pair<DWORD, const char*> names[] = {
      {EXCEPTION_ACCESS_VIOLATION, ", access violation"},
      {EXCEPTION_ILLEGAL_INSTRUCTION, ", illegal instruction"},
      {EXCEPTION_INT_DIVIDE_BY_ZERO, ", division by zero"},
      {EXCEPTION_STACK_OVERFLOW, ", stack overflow"},
      {cpp_exception, ", thrown in C++"},
      {CONTROL_C_EXIT, ", Ctrl-C"},
      {STATUS_DLL_NOT_FOUND, ", a DLL is missing"},
      {STATUS_STACK_BUFFER_OVERRUN, ", aborted"}};
  const auto code = static_cast<DWORD>(signal);
  const auto* found = std::ranges::find(names, code, &std::pair<DWORD, const char*>::first);
  return fmt::format("exception 0x{:08X}{}", code, found != std::end(names) ? found->second : "");
}

bool may_read_and_write(const std::filesystem::path& path) {
  return static_cast<bool>(open_path(path, GENERIC_READ | GENERIC_WRITE));
}

}  // namespace weft::base
