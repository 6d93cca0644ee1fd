// What `weft exec` costs a program's launches, and what it saves of ffmpeg's build.

#include <fmt/format.h>

#include <algorithm>

#include <weft/cache.hpp>

#include "child_process.hpp"
#include "comparison.hpp"
#include "raw_opencl.hpp"
#include "temporary_folder.hpp"

namespace peers {
namespace {

using Words = std::vector<std::string>;

/// Without its summary.
Words under_exec(const TemporaryFolder& cache, Words command) {
  command.insert(command.begin(), {"sh", "-c", R"(exec "$@" 2>/dev/null)", "sh",
                                   modules_folder().parent_path() / "weft", "exec", "--cache-dir",
                                   cache.path(), "--"});
  return command;
}

void compare_exec_launches(const Session& session) {
  constexpr int launches = 1000;
  const auto [platform, device] = raw_indices(session.queue.device().native());
  const Words command{modules_folder() / "launch_in_c", platform, device};
  const TemporaryFolder cache;
  // So that the timed one has its kernel from a hit.
  std::make_unique<ChildProcess>(under_exec(cache, command)).reset();

  Race race;
  for (const auto& [name, words] :
       {std::pair{"Weft", under_exec(cache, command)}, {"alone", command}}) {
    const auto launch_all = [child = std::make_shared<ChildProcess>(words)] {
      child->write_line(std::to_string(launches));
      return std::stod(child->read_line());
    };
    race.enter(name,
               {.run = timed([=] { launch_all(); }),
                .read = [=](Indices indices) { return std::vector(indices.size(), launch_all()); }},
               {1, [](std::size_t) {
                  return Answer::Entry{launches, 0};
                }});
  }
  const auto times = race.run(session.rounds);
  print_row({fmt::format("{} launches under weft exec", launches), times.at("Weft"),
             "the program alone", times.at("alone"), 1 / 1.05});
}

/// Both times are of the whole clBuildProgram, from its record. With Weft's cache off, that is the
/// driver's own build.
void compare_ffmpeg_build(const Session& session) {
  const std::string job = "ffmpeg's warm build";
  if (ChildProcess{{"sh", "-c", "command -v ffmpeg || echo"}}.read_line().empty())
    return fmt::print("{:<40}skipped: ffmpeg is not installed\n", job);
  const auto [platform, device] = raw_indices(session.queue.device().native());
  const TemporaryFolder cache;
  const auto checksum =
      [&, where = fmt::format("opencl=d:{}.{}", platform, device)](const char* setting) {
        return ChildProcess{
            under_exec(cache, {"env",
                               setting,
                               "POCL_KERNEL_CACHE=0",
                               "CUDA_CACHE_DISABLE=1",
                               "NEO_CACHE_PERSISTENT=0",
                               "ffmpeg",
                               "-nostdin",
                               "-v",
                               "error",
                               "-init_hw_device",
                               where,
                               "-filter_hw_device",
                               "d",
                               "-f",
                               "lavfi",
                               "-i",
                               "testsrc=duration=0.04",
                               "-vf",
                               "format=yuv420p,hwupload,unsharp_opencl,hwdownload,format=yuv420p",
                               "-f",
                               "md5",
                               "-"})}
            .read_line();
      };
  const std::string expected = checksum("WEFT_CACHE=on");
  for (unsigned round = 0; round < std::min(session.rounds, 5U); ++round) {
    if (checksum("WEFT_CACHE=off") != expected || checksum("WEFT_CACHE=on") != expected)
      throw std::runtime_error{"ffmpeg's picture differs with the cache"};
  }
  const auto records = weft::BuildLog{{.directory = cache.path()}}.read();
  const auto median = [&](weft::CacheResult result) {
    std::vector<Milliseconds> times;
    for (const weft::BuildRecord& record : records) {
      if (record.cache == result) times.emplace_back(record.duration);
    }
    std::ranges::sort(times);
    return times.at(times.size() / 2);
  };
  print_row({job, median(weft::CacheResult::hit), "the driver, its cache off",
             median(weft::CacheResult::off), 50.0});
}

}  // namespace

void compare_exec(Session& session) {
  compare_exec_launches(session);
  compare_ffmpeg_build(session);
}

}  // namespace peers
