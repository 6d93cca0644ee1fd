#include "workers/fixture.hpp"

namespace weft::test {

TEST_CASE_FIXTURE(WorkerFixture, "prepare builds what the calls need, and runs nothing") {
  Queue on = queue();
  const auto x = on.upload(std::vector(4096, 1.0F)), y = on.upload(std::vector(4096, 0.0F));
  const auto calls = [&] {
    for (const std::size_t count : {5U, 4096U}) {
      const auto doubled = on.allocate<float>(count);
      add(on, x.slice(0, count), x.slice(0, count), doubled);
      softmax(on, doubled, y.slice(0, count));
    }
    on.fill(x, 7);
    on.finish();
  };
  std::vector<BuildProgress> reports;
  on.prepare(calls, [&](const BuildProgress& progress) { reports.push_back(progress); });
  CHECK(on.download(x) == std::vector(4096, 1.0F));
  CHECK(on.download(y) == std::vector(4096, 0.0F));
  REQUIRE(reports.size() >= 3);
  for (std::size_t i = 0; i < reports.size(); ++i) {
    CHECK(reports[i].done == i);
    CHECK(reports[i].total == reports.size() - 1);
  }

  const std::size_t builds = log.count("(cache miss");
  CHECK(builds >= 2);
  calls();
  CHECK(log.count("(cache miss") == builds);
  CHECK(on.download(y) == std::vector(4096, 1.0F / 4096));
}

TEST_CASE("prepare refuses a call that would give the host a result, and passes on a mistake") {
  Queue queue = make_queue();
  const auto x = queue.upload(std::vector{1.0F, 2.0F});
  CHECK_CONTAINS(error_of([&] { queue.prepare([&] { queue.download(x); }); }), "cannot prepare",
                 "download");
  CHECK_CONTAINS(error_of([&] { queue.prepare([&] { add(queue, x, x, x.slice(0, 1)); }); }), "add");
  CHECK(queue.download(x) == std::vector{1.0F, 2.0F});
}

TEST_CASE("record reports its builds, and an exception from the observer leaves the queue usable") {
  Queue queue = make_queue();
  const auto x = queue.upload(std::vector{1.0F, 2.0F});
  const auto calls = [&] { add(queue, x, x, x); };
  const auto cancel = [](const BuildProgress&) { throw std::runtime_error{"cancelled"}; };
  CHECK(error_of<std::runtime_error>([&] { queue.record(calls, {.on_progress = cancel}); }) ==
        "cancelled");
  BuildProgress last;
  queue.replay(queue.record(calls, {.on_progress = [&](const BuildProgress& now) { last = now; }}));
  CHECK((last.done == 1 && last.total == 1));
  CHECK(queue.download(x) == std::vector{2.0F, 4.0F});
}

}  // namespace weft::test
