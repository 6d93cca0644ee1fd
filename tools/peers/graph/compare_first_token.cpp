// A decoder from cold caches, the driver's too: the wait for its first token, and what it still
// compiles once it has prepared for every length of prompt. See first_token/cold_decoder.cpp.
#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "child_process.hpp"
#include "comparison.hpp"
#include "temporary_folder.hpp"

namespace peers {
namespace {

struct ColdStart {
  double milliseconds = 0;
  int token = 0;
  std::size_t prepared = 0, later = 0;
};

/// "plain" has no workers.
ColdStart start_cold(const Session& session, const std::string& mode) {
  const std::vector<weft::Device> all = weft::devices();
  const auto index = std::ranges::find(all, session.queue.device()) - all.begin();
  const TemporaryFolder caches;
  std::vector<std::string> command{"env", fmt::format("WEFT_DEVICE={}", index), "WEFT_CACHE=on"};
  for (const char* name : {"WEFT_CACHE_DIR", "XDG_CACHE_HOME", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"})
    command.push_back(fmt::format("{0}={1}/{0}", name, caches.path()));
  if (mode == "plain") command.emplace_back("WEFT_WORKERS=0");
  command.insert(command.end(), {(modules_folder() / "first_token").string(), mode});
  ColdStart start;
  std::istringstream{ChildProcess{command}.read_line()} >> start.milliseconds >> start.token >>
      start.prepared >> start.later;
  return start;
}

Milliseconds median_time(std::vector<ColdStart> starts) {
  std::ranges::sort(starts, {}, &ColdStart::milliseconds);
  return Milliseconds{starts[starts.size() / 2].milliseconds};
}

}  // namespace

void compare_first_token(Session& session) {
  std::vector<ColdStart> plain, prepared;
  while (plain.size() < std::min(session.rounds, 3U)) {
    plain.push_back(start_cold(session, "plain"));
    prepared.push_back(start_cold(session, "prepared"));
    if (plain.back().token != prepared.back().token)
      throw std::runtime_error{"the decoders disagree on the first token"};
  }
  print_row({"first token, cold caches", median_time(prepared), "building one at a time",
             median_time(plain), session.on_gpu() ? std::optional{1 / 0.4} : std::nullopt});
  const ColdStart all = start_cold(session, "lengths");
  fmt::print(
      "  prompts of 1 to 4096 tokens: prepare built {} programs in {:.1f} s, and {} came later\n",
      all.prepared, all.milliseconds / 1000, all.later);
}

}  // namespace peers
