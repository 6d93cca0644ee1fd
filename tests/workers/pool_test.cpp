#include <future>
#include <set>
#include <thread>

#include "base/worker_pool.hpp"
#include "support/process.hpp"
#include "workers/fixture.hpp"

namespace weft::test {
namespace {

std::string obey(std::string_view request) {
  if (request == "id") return std::to_string(base::process_id());
  if (request == "exit") {
    std::puts("last words");
    std::fflush(stdout);
    base::exit_at_once(3);
  }
  if (request == "hang") std::this_thread::sleep_for(std::chrono::hours{1});
  if (request.starts_with("meet ")) {
    // Answers once two have come to the folder.
    const Path folder{request.substr(5)};
    base::File::open_to_write(folder / std::to_string(base::process_id()));
    const bool met = eventually(
        [&] { return std::distance(std::filesystem::directory_iterator{folder}, {}) >= 2; });
    return met ? obey("id") : "alone";
  }
  return std::string{request};
}

const Role servant{"servant",
                   [](const std::vector<std::string>&) { return base::serve_parent(obey); }};

base::WorkerPool pool_of(base::WorkerPool::Options options, LogLines& log) {
  if (options.arguments.empty()) options.arguments = servant.command({});
  return {std::move(options), base::Logger{log.options()}};
}

}  // namespace

TEST_CASE("one worker answers request after request, of any bytes and larger than a pipe") {
  LogLines log;
  auto pool = pool_of({.max_workers = 4}, log);
  std::string large(1 << 20, '\0');
  for (std::size_t i = 0; i < large.size(); ++i) large[i] = static_cast<char>(i % 251);
  CHECK((pool.ask(large) == large));
  CHECK(pool.ask("") == "");
  const auto id = pool.ask("id", base::WorkerPool::Then::leave);
  CHECK(log.workers() == 1);
  CHECK(pool.ask("id") != id);
}

TEST_CASE("requests are answered side by side, by no more workers than are allowed") {
  LogLines log;
  const TempDir folder;
  auto pool = pool_of({.max_workers = 2, .idle_time = std::chrono::minutes{1}}, log);
  std::vector<std::future<std::optional<std::string>>> answers(6);
  for (auto& answer : answers)
    answer = std::async([&] { return pool.ask("meet " + std::string{folder.path()}); });
  std::set<std::string> ids;
  for (auto& answer : answers) ids.insert(answer.get().value());
  CHECK(ids.size() == 2);
  CHECK_FALSE(ids.contains("alone"));
}

TEST_CASE("a worker that ends or hangs fails its own request only") {
  LogLines log;
  auto pool = pool_of({}, log);
  try {
    pool.ask("exit");
    FAIL("it answered");
  } catch (const base::WorkerFailure& failure) {
    CHECK(failure.what() == std::string{"exited with status 3"});
    CHECK_CONTAINS(failure.output, "last words");
  }
  CHECK(pool.ask("hello") == "hello");

  auto impatient = pool_of({.patience = std::chrono::milliseconds{50}}, log);
  CHECK(error_of<base::WorkerFailure>([&] { impatient.ask("hang"); }) ==
        "gave no answer within 0.05 s");
}

TEST_CASE("a pool whose workers refuse or cannot start gives no answer, and stops trying") {
  LogLines log;
  auto refusing = pool_of({.greeting = "no such device"}, log);
  auto absent = pool_of({.arguments = {"/no/such/worker"}}, log);
  for (int i = 0; i < 2; ++i) {
    CHECK_FALSE(refusing.ask("hello"));
    CHECK_FALSE(absent.ask("hello"));
  }
  CHECK(log.count("did not start: no such device") == 1);
  CHECK(log.count("did not start: cannot run") == 1);
}

TEST_CASE("a worker that never reads its input raises no signal here") {
  LogLines log;
  auto pool = pool_of(
      {.arguments = {built_program("weft"), "--version"}, .greeting = std::string(1 << 20, 'x')},
      log);
  CHECK_FALSE(pool.ask("hello"));
  CHECK(log.count("did not start: it exited with status 0") == 1);
}

}  // namespace weft::test
