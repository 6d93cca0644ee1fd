// What having Weft costs an application: in compiling, and from its start to its first result.

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "child_process.hpp"
#include "comparison.hpp"
#include "raw_opencl.hpp"
#include "temporary_folder.hpp"

namespace peers {
namespace {

/// Timed from its start until it prints a line, which is its result.
Contender process(const std::vector<std::string>& command) {
  return {.run =
              [command] {
                std::optional<ChildProcess> child;
                return timed([&] { child.emplace(command).read_line(); })();
              },
          .read =
              [command](Indices indices) {
                return std::vector(indices.size(), std::stod(ChildProcess{command}.read_line()));
              }};
}

Answer exactly(double value) {
  return {1, [value](std::size_t) { return Answer::Entry{value, 0}; }};
}

std::string saved(const TemporaryFolder& folder, const char* name, std::string_view bytes) {
  std::string path = folder.path() + "/" + name;
  std::ofstream{path, std::ios::binary} << bytes;
  return path;
}

void compare_compiling(const Session& session) {
  if (!std::filesystem::exists(WEFT_PEERS_COMPILER) ||
      !std::filesystem::exists(WEFT_PEERS_HEADERS)) {
    return fmt::print("{:<40}skipped: this machine did not build it\n", "compile <weft/weft.hpp>");
  }
  const TemporaryFolder folder;
  Race race;
  const auto enter = [&](const char* file, std::string_view text) {
    race.enter(file,
               process({"sh", "-c", R"("$@"; echo $?)", "sh", WEFT_PEERS_COMPILER, "-std=c++20",
                        "-O2", "-I", WEFT_PEERS_HEADERS, "-c", saved(folder, file, text), "-o",
                        folder.path() + "/object.o"}),
               exactly(0));
  };
  enter("weft.cpp", "#include <weft/weft.hpp>\n");
  enter("clhpp.cpp", "#define CL_HPP_TARGET_OPENCL_VERSION 300\n#include <CL/opencl.hpp>\n");
  const auto times = race.run(session.rounds);
  print_row({"compile <weft/weft.hpp>", times.at("weft.cpp"), "<CL/opencl.hpp>",
             times.at("clhpp.cpp"), 1 / 1.5});
}

void compare_starting(const Session& session) {
  const weft::Device& device = session.queue.device();
  const std::vector<weft::Device> all = weft::devices();
  const TemporaryFolder folder;
  const std::string source = saved(folder, "add.cl", small_add_source);
  const std::vector<std::string> with_weft{
      modules_folder() / "start_with_weft",
      std::to_string(std::ranges::find(all, device) - all.begin()), folder.path(), source};
  for (const std::string expected : {"miss", "hit"}) {
    ChildProcess child{with_weft};
    child.read_line();
    if (child.read_line() != expected) throw std::runtime_error{"a start was no cache " + expected};
  }

  // The C program gets the same binary, with whatever code the first launch added to it.
  const weft::Context context{device, {.cache = {.directory = folder.path(), .enabled = true}}};
  const auto bytes = binary_of(context.build(weft::Source::file(source)).native());
  const std::string binary = saved(folder, "add.bin", std::string{bytes.begin(), bytes.end()});
  const auto [platform, index] = raw_indices(device.native());

  Race race;
  const Answer last_sum = exactly(2 * (small_add_count - 1));
  race.enter("Weft", process(with_weft), last_sum);
  race.enter("C", process({modules_folder() / "start_in_c", platform, index, binary}), last_sum);
  const auto times = race.run(session.rounds);
  print_row({"a process's first result", times.at("Weft"), "C, from a saved binary", times.at("C"),
             1 / 1.2});
}

}  // namespace

void compare_embedding(Session& session) {
  compare_compiling(session);
  compare_starting(session);
}

}  // namespace peers
