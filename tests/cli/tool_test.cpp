#include <sstream>

#include <nlohmann/json.hpp>

#include "support/support.hpp"

namespace weft::test {

TEST_CASE("every subcommand's help shows an example") {
  for (const std::string name :
       {"devices", "doctor", "build", "exec", "run", "log", "cache", "plan", "bench"}) {
    const Outcome outcome = run_tool({name, "--help"});
    CHECK(outcome.status == 0);
    CHECK_CONTAINS(outcome.out, "Examples:\n  weft " + name, "--device", "--cache-dir", "--json");
  }
  CHECK(run_tool({}).status == 2);
  CHECK(run_tool({"biuld"}).status == 2);
}

TEST_CASE("a device that is not there gives status 3 and the list") {
  const std::string name = nlohmann::json::parse(run_tool({"devices", "--json"}).out)[0]["name"];
  const Outcome outcome = run_tool({"bench", "--device", "abacus"});
  CHECK(outcome.status == 3);
  CHECK_CONTAINS(outcome.err, "'abacus'", name);
}

TEST_CASE("build gives an object a line, and goes on after a failure") {
  const TempDir dir;
  dir.write("inc/size.h", "#define SIZE (BASE + 1)\n");
  const std::string bad = dir.write(base::is_windows ? "bad '1'.cl" : "bad \"1\".cl",
                                    "\nkernel void k(global int* x) { x[0] = nope; }");
  const std::string good =
      dir.write("good.cl", "#include <size.h>\nkernel void k(global int* x) { x[0] = SIZE; }");
  const Outcome outcome =
      run_tool({"build", "--json", "-I", dir / "inc", bad, dir / "absent.cl", "-DBASE=2", good});
  CHECK(outcome.status == 1);

  std::vector<nlohmann::json> objects;
  std::istringstream lines{outcome.out};
  for (std::string line; std::getline(lines, line);) objects.push_back(nlohmann::json::parse(line));
  REQUIRE(objects.size() == 3);
  CHECK(objects[0]["ok"] == false);
  CHECK(objects[0]["diagnostics"][0]["file"] == bad);
  CHECK(objects[0]["diagnostics"][0]["line"] == 2);
  CHECK(objects[0]["diagnostics"][0]["column"] == 39);
  CHECK_CONTAINS(objects[1]["diagnostics"][0]["message"].get<std::string>(), no_such_file);
  CHECK(objects[2]["ok"] == true);
  CHECK(objects[2]["cache"] == "miss");
}

TEST_CASE("bench verifies each variant, with the one that users get first") {
  const auto rows = nlohmann::json::parse(
      run_tool({"bench", "gemm", "--shape", "64x64x64", "--repeats", "3", "--json"}).out);
  REQUIRE(rows.size() >= 2);
  CHECK(rows.back()["variant"] == "naive");
  for (const auto& row : rows) {
    CHECK(row["op"] == "gemm");
    CHECK(row["shape"] == "64x64x64");
    CHECK(row["dtype"] == "f32");
    CHECK(row["verified"] == true);
    CHECK(row["median_ms"].get<double>() > 0);
  }
}

TEST_CASE("bench explains what it cannot do") {
  const auto refusal = [](int status, std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "bench");
    const Outcome outcome = run_tool(arguments);
    CHECK(outcome.status == status);
    return outcome.err;
  };
  CHECK_CONTAINS(refusal(2, {"gem"}), "'gem'", "add, ", "gemm");
  CHECK_CONTAINS(refusal(2, {"gemm", "--shape", "64x64"}), "MxNxK");
  CHECK_CONTAINS(refusal(2, {"gemm", "--variant", "turbo"}), "'turbo'", "naive");
  CHECK_CONTAINS(refusal(2, {"gemm", "--dtype", "float"}), "'float'", "f32");
  CHECK_CONTAINS(refusal(2, {"add", "--set", "group=64"}), "--variant");
  CHECK_CONTAINS(refusal(1, {"gemm", "--shape", "9999999x9999999x1"}), "largest allocation");
  CHECK_CONTAINS(refusal(1, {"add", "--shape", "9", "--variant", "portable", "--set", "grop=64"}),
                 "'grop'", "group");
}

TEST_CASE("selftest names the cases that pass, and those that fail") {
  const std::vector<std::string> command{"selftest", "add",     "--variant",
                                         "portable", "--small", "--json"};
  const Outcome passing = run_tool(command);
  const auto report = nlohmann::json::parse(passing.out);
  CHECK(passing.status == 0);
  CHECK(report["ok"] == true);
  CHECK(report["passed"] == report["results"].size());
  CHECK(report["results"].at(0)["variant"] == "portable");
  CHECK(run_tool({"selftest", "--variant", "turbo"}).status == 2);

  SKIP_UNLESS(report["device"]["platform"] == "Portable Computing Language",
              "it needs PoCL to spoil a build");
  SKIP_UNLESS(shares_system_with_driver, "the driver is out of reach");
  const ScopedEnvironment spoiled{"POCL_EXTRA_BUILD_FLAGS", "-Dkernel=spoiled"};
  const Outcome failing = run_tool(command);
  CHECK(failing.status == 1);
  CHECK(nlohmann::json::parse(failing.out)["failed"] > 0);
  CHECK_CONTAINS(failing.err, "add (portable), ", "spoiled");
}

}  // namespace weft::test
