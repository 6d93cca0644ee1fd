#include "base/system.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <forward_list>
#include <fstream>
#include <mutex>
#include <system_error>

#include "base/destroyed_last.hpp"
#include "base/text.hpp"

namespace weft::base {

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

// setenv may free the array that getenv is reading in a driver's thread. So this publishes a new
// array, and frees none, not even when the library is unloaded.
void set_environment(const char* name, const std::optional<std::string>& value) {
  struct Edition {
    std::string assignment;
    std::vector<char*> entries{};
  };
  static auto* const editions = new std::forward_list<Edition>;
  static std::mutex mutex;
  const std::lock_guard lock{mutex};
  const std::string prefix = std::string{name} + '=';
  auto& [assignment, entries] = editions->emplace_front(Edition{prefix + value.value_or("")});
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    if (!std::string_view{*entry}.starts_with(prefix)) entries.push_back(*entry);
  }
  if (value) entries.push_back(assignment.data());
  entries.push_back(nullptr);
  std::atomic_ref{environ}.store(entries.data());
}

std::vector<std::pair<std::string_view, std::string_view>> whole_environment() {
  std::vector<std::pair<std::string_view, std::string_view>> variables;
  for (char** entry = std::atomic_ref{environ}; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view text{*entry};
    const std::size_t equals = text.find('=');
    if (equals != std::string_view::npos) {
      variables.emplace_back(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return variables;
}

const std::string& application_name() {
  static const auto& name = destroyed_last([]() -> std::string {
    std::error_code error;
    const auto path = std::filesystem::read_symlink("/proc/self/exe", error);
    return error ? "unknown" : path.filename().string();
  }());
  return name;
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
