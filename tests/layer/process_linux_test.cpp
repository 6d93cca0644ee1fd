// What `weft exec` passes on.
#include <csignal>

#include "fixture.hpp"

namespace weft::test {

TEST_CASE("a program keeps its arguments, its streams and its exit status") {
  const Bench bench;
  const std::string script = R"(read -r line; printf '%s|' "$line" "$@"; echo own >&2; exit 42)";
  const Outcome outcome =
      bench.run_here({"sh", "-c", R"(echo input | "$@")", "sh", built_program("weft"), "exec", "--",
                      "sh", "-c", script, "sh", "--json", "a $b;", "", "--", "[x,y]", "--help"});
  CHECK(outcome.status == 42);
  CHECK(outcome.out == "input|--json|a $b;||--|[x,y]|--help|");
  CHECK(outcome.err.starts_with("own\nweft: saw no OpenCL call"));
  CHECK(std::ranges::count(outcome.err, '\n') == 2);
}

TEST_CASE("a signal reaches the program, and its own ends the tool") {
  const Bench bench;
  const char* script =
      "trap 'exit 7' TERM; kill -TERM $PPID; for i in $(seq 100); do sleep .1; done";
  CHECK(bench.exec({"sh", "-c", script}).status == 7);
  const Outcome killed = bench.exec({"sh", "-c", "kill -USR1 $$"});
  CHECK(killed.status == 128 + SIGUSR1);
  CHECK_CONTAINS(killed.err, "weft: ");
}

TEST_CASE("a signal that was ignored stays so") {
  const Outcome outcome = Bench{}.run_here(
      {"nohup", built_program("weft"), "exec", "--", "sh", "-c", "kill -HUP $$; echo alive"});
  CHECK(outcome.out == "alive\n");
}

TEST_CASE("what cannot be run or traced is named") {
  const Bench bench;
  const Outcome absent = bench.exec({"no-such-program"});
  CHECK(absent.status == 127);
  CHECK_CONTAINS(absent.err, "cannot run 'no-such-program'");
  CHECK(bench.exec({}).status == 2);
  CHECK_CONTAINS(run_tool({"exec", "true"}).err, "write '--' before 'true'");

  bench.write("notes.txt", "precious");
  const Outcome refused = bench.exec({"touch", "ran"}, {"--trace", "notes.txt"});
  CHECK(refused.status == 1);
  CHECK_CONTAINS(refused.err, "notes.txt");
  CHECK(read_text(bench / "notes.txt") == "precious");
  CHECK_FALSE(exists(bench / "ran"));
}

}  // namespace weft::test
