#include <nlohmann/json.hpp>

#include "support/support.hpp"

namespace weft::test {
namespace {

nlohmann::json plan_json(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"plan", "--json"});
  const Outcome outcome = run_tool(arguments);
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  return nlohmann::json::parse(outcome.out);
}

}  // namespace

TEST_CASE("weft plan explains occupancy for a profile, with no driver") {
  const TempDir empty;
  const ScopedEnvironment no_drivers{"OCL_ICD_VENDORS", empty.path().c_str()};
  const Outcome outcome = run_tool(
      {"plan", "--profile", "a100", "--block", "256", "--registers", "48", "--local-mem", "49152"});
  CHECK(outcome.status == 0);
  // A quarter of 164 KiB, less the 1 KiB that the system takes.
  CHECK_CONTAINS(outcome.out, "3 blocks", "37.5%, limited by local memory",
                 "4 blocks (50%) with at most 40960 bytes", "40 registers and");

  const auto plan =
      plan_json({"--profile", "a100", "--grid", "405", "--block", "16,16", "--local-mem", "49152"});
  CHECK(plan["blocks_per_unit"] == 3);
  CHECK(plan["occupancy"] == 0.375);
  CHECK(plan["limiter"] == "local_memory");
  CHECK(plan["registers"].is_null());
  CHECK(plan["waves"] == 2);
  CHECK(plan["last_wave"] == 0.25);
}

TEST_CASE("weft plan shows the pieces of an awkward range") {
  const auto launches = plan_json({"--profile", "h100", "--items", "16777213"})["launches"];
  REQUIRE(launches.size() == 2);
  CHECK(launches[1]["offset"] == launches[0]["global"]);
  CHECK(launches[0]["global"][0].get<int>() + launches[1]["global"][0].get<int>() == 16777213);
}

TEST_CASE("weft plan reads a kernel's required block and local memory from its file") {
  const TempDir folder;
  const std::string file = folder.write("tile.cl", R"(
    __attribute__((reqd_work_group_size(8, 4, 1))) kernel void tile(global float* x) {
      local float t[1024];
      t[(int)x[get_global_id(0)]] = 1;
      barrier(CLK_LOCAL_MEM_FENCE);
      x[get_global_id(0)] = t[get_local_id(1)];
    })");
  const auto plan = plan_json({file, "--cache-dir", folder / "cache", "--at-least", "100,10"});
  CHECK(plan["block"] == nlohmann::json{8, 4});
  CHECK(plan["launches"][0]["global"] == nlohmann::json{104, 12});
  CHECK(plan["local_memory_bytes"] > 4000);
}

TEST_CASE("weft plan advises only what would help") {
  const auto with_registers = [](const char* count) {
    return run_tool({"plan", "--profile", "h100", "--block", "1024", "--registers", count}).out;
  };
  CHECK_CONTAINS(with_registers("255"), "try a smaller one");
  CHECK_CONTAINS(with_registers("256"), "no block can launch");

  const TempDir folder;
  const std::string file =
      folder.write("k.cl", "kernel void k() { barrier(CLK_LOCAL_MEM_FENCE); }");
  CHECK_CONTAINS(run_tool({"plan", file, "--profile", "h100", "--items", "1000003"}).out,
                 "1, small", "--at-least");
}

TEST_CASE("weft plan refuses an illegal launch and a wrong command line") {
  const Outcome large = run_tool({"plan", "--profile", "h100", "--block", "32,64"});
  CHECK(large.status == 1);
  CHECK_CONTAINS(large.err, "allows 1024", "try block 32x32");
  CHECK_CONTAINS(run_tool({"plan", "--profile", "h100", "--items", "99999999999999"}).err,
                 "Items{99999999999999}", "groups along x");
  const Outcome unknown = run_tool({"plan", "--profile", "z80"});
  CHECK(unknown.status == 2);
  CHECK_CONTAINS(unknown.err, "'z80'", "a100");
  CHECK(run_tool({"plan", "--profile", "h100", "--grid", "4"}).status == 2);
  CHECK(run_tool({"plan", "--profile", "h100", "--block", "0"}).status == 2);
}

}  // namespace weft::test
