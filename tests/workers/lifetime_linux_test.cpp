#include <fstream>

#include "base/worker_pool.hpp"
#include "support/posix/fork.hpp"
#include "support/process.hpp"
#include "workers/fixture.hpp"

namespace weft::test {
namespace {

/// As /proc gives it: 'Z' for a zombie, and nothing once it has been reaped.
char state_of(const std::string& id) {
  std::string line;
  std::getline(std::ifstream{"/proc/" + id + "/stat"}, line);
  return line.empty() ? '\0' : line.at(line.rfind(')') + 2);
}

/// Prints its worker's id, and dies.
const Role dying_parent{"dying parent", [](const std::vector<std::string>&) {
                          WorkerFixture fixture;
                          const Queue queue = fixture.queue();
                          queue.context().build_async(filling_with(1)).get();
                          std::filesystem::remove_all(fixture.folder.path());
                          std::fputs(fixture.log.after("started worker ").at(0).c_str(), stdout);
                          std::fflush(stdout);
                          return std::raise(SIGKILL) == 0;
                        }};

}  // namespace

TEST_CASE_FIXTURE(WorkerFixture, "a worker is reaped when it has been idle, or with its context") {
  {
    const Queue own = queue();
    own.context().build_async(filling_with(1)).get();
    const std::string first = log.after("started worker ").at(0);
    CHECK(eventually([&] { return state_of(first) == '\0'; }));
    own.context().build_async(filling_with(2)).get();
  }
  CHECK(state_of(log.after("started worker ").at(1)) == '\0');
}

TEST_CASE("a worker does not outlive an application that is killed") {
  const Outcome outcome = run(dying_parent.command({}));
  REQUIRE(outcome.status == 128 + SIGKILL);
  REQUIRE_FALSE(outcome.out.empty());
  CHECK(eventually([&] { return state_of(outcome.out) == '\0' || state_of(outcome.out) == 'Z'; }));
}

TEST_CASE_FIXTURE(WorkerFixture, "a worker that is killed while idle costs no build") {
  Queue own = queue();
  own.context().build_async(filling_with(1)).get();
  const std::string id = log.after("started worker ").at(0);
  ::kill(std::stoi(id), SIGKILL);
  // Its threads are gone once it can be waited for.
  siginfo_t ended{};
  ::waitid(P_PID, static_cast<id_t>(std::stoi(id)), &ended, WEXITED | WNOWAIT);
  CHECK(filled_by(own, own.context().build_async(filling_with(2)).get()) == 2);
}

TEST_CASE_FIXTURE(WorkerFixture, "a forked child drops a context without touching its workers") {
  std::optional<Queue> own = queue();
  own->context().build_async(filling_with(1)).get();
  CHECK(Fork{[&] {
          own.reset();
          return true;
        }}.wait() == 0);
  CHECK(filled_by(*own, own->context().build_async(filling_with(2)).get()) == 2);
}

}  // namespace weft::test
