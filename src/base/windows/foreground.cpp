#include "base/foreground.hpp"

#include <weft/error.hpp>

#include "base/windows/file.hpp"

namespace weft::base {
namespace {

/// The console tells the child too, which decides what comes of it.
BOOL WINAPI outlive_interrupt(DWORD event) {
  return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
}

}  // namespace

Child::Exit run_in_foreground(const std::vector<std::string>& arguments,
                              const std::vector<std::string>& environment) {
  HANDLE copy = nullptr;
  const HANDLE self = ::GetCurrentProcess();
  const bool has_input = ::DuplicateHandle(self, ::GetStdHandle(STD_INPUT_HANDLE), self, &copy, 0,
                                           FALSE, DUPLICATE_SAME_ACCESS);
  const Descriptor input = has_input ? adopt(copy) : Descriptor{};
  std::optional<Child> child;
  try {
    child.emplace(arguments, environment, Child::Channels{.input = &input});
  } catch (const Error& error) {
    throw FileError{error.what()};
  }
  ::SetConsoleCtrlHandler(outlive_interrupt, TRUE);
  const Descriptor none;
  while (!child->poll()) child->pause(std::chrono::hours{1}, none, none);
  ::SetConsoleCtrlHandler(outlive_interrupt, FALSE);
  return *child->poll();
}

}  // namespace weft::base
