#include "base/system.hpp"

#include <pthread.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "base/text.hpp"

namespace weft::base {

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

void set_environment(const char* name, const std::optional<std::string>& value) {
  if (value) {
    ::setenv(name, value->c_str(), 1);
  } else {
    ::unsetenv(name);
  }
}

std::vector<std::pair<std::string, std::string>> whole_environment() {
  std::vector<std::pair<std::string, std::string>> variables;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view text{*entry};
    const std::size_t equals = text.find('=');
    if (equals != std::string_view::npos) {
      variables.emplace_back(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return variables;
}

std::string application_name() {
  std::error_code error;
  const auto path = std::filesystem::read_symlink("/proc/self/exe", error);
  return error ? "unknown" : path.filename().string();
}

int thread_id() {
  return ::gettid();
}

std::string process_identity() {
  std::string status;
  std::getline(std::ifstream{"/proc/self/stat"}, status);
  // After the program's name, which may hold anything, the start time is the twentieth field.
  const auto fields = split(std::string_view{status}.substr(status.rfind(')') + 1), ' ');
  return std::to_string(process_id()) + "-" + std::string{fields.size() >= 20 ? fields[19] : ""};
}

int process_id() {
  return ::getpid();
}

bool forked_since_first_asked() {
  // Written only in a child, before any of its code runs. Unloading the library removes the
  // handler.
  static bool forked = false;
  [[maybe_unused]] static const int registered =
      ::pthread_atfork(nullptr, nullptr, [] { forked = true; });
  return forked;
}

std::string error_text(int code) {
  return std::generic_category().message(code);
}

}  // namespace weft::base
