#include "base/worker_process.hpp"

#include <algorithm>
#include <csignal>

#include <fmt/core.h>

#include "base/bytes.hpp"

namespace weft::base {
namespace {

constexpr std::size_t message_header_bytes = 8;

std::string to_message(std::string_view bytes) {
  return to_little_endian(bytes.size(), message_header_bytes).append(bytes);
}

bool is_whole_message(std::string_view bytes) {
  return bytes.size() >= message_header_bytes &&
         from_little_endian(bytes.substr(0, message_header_bytes)) ==
             bytes.size() - message_header_bytes;
}

}  // namespace

WorkerProcess::WorkerProcess(const std::vector<std::string>& arguments,
                             const std::vector<std::string>& environment)
    : child_{arguments,
             environment,
             {.output = &output_.writing,
              .error = &output_.writing,
              .report = &answers_.writing,
              .input = &requests_.reading}} {
  answers_.writing = Descriptor{};
  output_.writing = Descriptor{};
}

std::string WorkerProcess::ask(std::string_view request, std::chrono::duration<double> patience,
                               const std::atomic<bool>& is_unwanted) {
  const std::string message = to_message(request);
  std::string_view unsent = message;
  std::string answer;
  std::string output;
  for (WatchedTime waited;;) {
    const auto ended = child_.poll();
    const std::size_t sent = unsent.empty() ? 0 : write_what_fits(requests_, unsent);
    unsent.remove_prefix(sent);
    const bool has_read = read_waiting(answers_.reading, answer);
    read_last_output(output_.reading, output);

    if (is_whole_message(answer)) return answer.substr(message_header_bytes);
    if (ended && !has_read) throw WorkerFailure{describe_end(ended->end, ended->code), output};
    if (waited.look() >= patience || is_unwanted)
      throw WorkerFailure{fmt::format("gave no answer within {} s", patience.count()), output};
    if (sent == 0 && !has_read)
      child_.pause(std::chrono::milliseconds{unsent.empty() ? 5 : 1}, answers_.reading,
                   output_.reading);
  }
}

bool serve_parent(const std::function<std::string(std::string_view)>& answer) {
  if (!attach_to_parent()) return false;
  // Ctrl-C reaches the whole group, and the parent may mean to go on.
  std::signal(SIGINT, SIG_IGN);
  while (const auto header = read_from_parent(message_header_bytes)) {
    const auto request = read_from_parent(static_cast<std::size_t>(from_little_endian(*header)));
    if (!request) break;
    report_to_parent(to_message(answer(*request)));
  }
  return true;
}

}  // namespace weft::base
