// Recording and replaying, apart from what is fused.
#include <atomic>
#include <future>
#include <sstream>
#include <thread>

#include <nlohmann/json.hpp>

#include "graph/workspace.hpp"

namespace weft::test {
namespace {

/// Launches that do not commute: each appends a digit to a number.
struct Digits {
  explicit Digits(Queue on = graph_queue()) : queue{std::move(on)} {}

  Event append(unsigned digit) { return queue.launch(kernel, Items{1}, number, digit); }
  Graph record(const std::vector<unsigned>& digits) {
    return queue.record([&] {
      for (const unsigned digit : digits) append(digit);
    });
  }
  unsigned value() {
    queue.finish();
    return queue.download(number).front();
  }

  Queue queue;
  Kernel kernel =
      queue.context()
          .build("kernel void append(global uint* x, uint digit) { *x = 10 * *x + digit; }")
          .kernel("append");
  Buffer<unsigned> number = queue.upload(std::vector{0U});
};

}  // namespace

TEST_CASE_FIXTURE(Digits, "recording runs nothing, and each replay runs it all in order") {
  const Graph graph = record({1, 2, 3});
  CHECK(value() == 0);
  queue.replay(graph);
  append(9);
  queue.replay(graph).wait();
  CHECK(value() == 1239123);
  CHECK(graph.commands() == 3);
  std::ostringstream text;
  text << graph;
  CHECK_CONTAINS(text.str(), "3 calls as 3 commands", "2 kernel 'append'");
}

TEST_CASE("fills, copies, transfers and host functions are replayed too") {
  Queue& queue = graph_queue();
  const HostMemory<int> from{2}, to{4};
  const Buffer<int> x{queue.context(), 4};
  int calls = 0;
  const Graph graph = queue.record([&] {
    const auto temporary = queue.allocate<int>(4);
    queue.fill(temporary, 7);
    queue.copy(from, temporary.slice(1, 2));
    queue.copy(temporary, x);
    queue.copy(x, to);
    queue.call([&] { ++calls; });
  });
  for (const int number : {1, 2}) {
    from[0] = from[1] = number;
    queue.replay(graph);
    queue.finish();
    CHECK(std::vector(to.begin(), to.end()) == std::vector{7, number, number, 7});
    CHECK(calls == number);
  }
}

TEST_CASE("a graph keeps alive what its calls use, and the pool does not lend that out") {
  Queue& queue = graph_queue();
  const Buffer<float> y{queue.context(), 256};
  const Graph graph = [&] {
    const auto pooled = queue.allocate<float>(256);
    queue.fill(pooled, 2);
    auto uploaded = std::optional{queue.upload(std::vector(256, 3.0F))};
    return queue.record([&] {
      add(queue, pooled, *uploaded, y);
      uploaded.reset();
    });
  }();
  for (int i = 0; i < 4; ++i) queue.fill(queue.allocate<float>(256), -1);
  queue.replay(graph);
  CHECK(queue.download(y) == std::vector(256, 5.0F));
}

TEST_CASE("a buffer that was allocated in a recording and kept holds its result") {
  Queue& queue = graph_queue();
  const auto x = queue.upload(std::vector{1.0F, 2.0F});
  Buffer<float> kept;
  const Graph graph = queue.record([&] {
    kept = queue.allocate<float>(2);
    add(queue, x, x, kept);
    add(queue, kept, x, x);
  });
  queue.replay(graph);
  CHECK(queue.download(kept) == std::vector{2.0F, 4.0F});
  CHECK(queue.download(x) == std::vector{3.0F, 6.0F});
}

TEST_CASE_FIXTURE(Digits, "a call that would block is refused by name, and the queue goes on") {
  const auto x = queue.upload(std::vector{1.0F, 2.0F}), y = queue.upload(std::vector{0.0F});
  const auto index = queue.upload(std::vector{1});
  const auto refusal = [&](const std::function<void()>& call) {
    return error_of([&] {
      queue.record([&] {
        append(1);
        call();
      });
    });
  };
  CHECK_CONTAINS(refusal([&] { queue.download(x); }), "cannot record", "download");
  CHECK_CONTAINS(refusal([&] { queue.upload(std::vector{1}); }), "cannot record", "upload");
  CHECK_CONTAINS(refusal([&] { const auto mapped = queue.map(x); }), "cannot record", "map");
  CHECK_CONTAINS(refusal([&] { queue.finish(); }), "cannot record", "finish");
  CHECK_CONTAINS(refusal([&] { append(2).wait(); }), "Event::wait", "recorded call");
  CHECK_CONTAINS(refusal([&] { reduce<float>(queue, x); }), "cannot record", "reduce");
  CHECK_CONTAINS(refusal([&] { argmax(queue, x); }), "cannot record", "argmax");
  CHECK_CONTAINS(refusal([&] { gather(queue, x, index, y); }), "cannot record gather",
                 "check_indices");
  CHECK_CONTAINS(refusal([&] { add(queue, x, x, y); }), "add");
  CHECK_CONTAINS(refusal([&] { queue.launch(kernel, Items{1}, number); }), "append", "argument");
  CHECK_CONTAINS(error_of([&] { queue.record({}); }), "empty function");
  append(5);
  CHECK(value() == 5);
}

TEST_CASE_FIXTURE(Digits, "an exception leaves a recording, and nothing of it is kept") {
  CHECK(error_of<std::runtime_error>([&] {
          queue.record([&] {
            append(1);
            throw std::runtime_error{"stop"};
          });
        }) == "stop");
  queue.replay(record({2}));
  CHECK(value() == 2);
}

TEST_CASE_FIXTURE(Digits, "a graph may be empty, or replay another") {
  queue.replay(record({})).wait();
  const Graph inner = record({1, 2});
  queue.replay(queue.record([&] {
    queue.replay(inner);
    append(3);
    queue.replay(inner);
  }));
  CHECK(value() == 12312);
}

TEST_CASE_FIXTURE(Digits, "a graph replays on its context's other queues, one replay at a time") {
  const Graph graph = record({1, 2});
  Queue other{queue.context()};
  queue.replay(graph);
  other.replay(graph);
  queue.replay(graph);
  CHECK(value() == 121212);
  Queue foreign = make_queue();
  CHECK_CONTAINS(error_of([&] { foreign.replay(graph); }), "another context");
}

TEST_CASE("a graph keeps no queue alive, so dropping one waits for its replays") {
  std::atomic<int> calls = 0;
  std::optional<Digits> digits{std::in_place, Queue{graph_queue().context()}};
  const Graph graph = digits->queue.record([&] {
    digits->append(1);
    digits->queue.call([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds{50});
      ++calls;
    });
  });
  digits->queue.replay(graph);
  digits.reset();
  CHECK(calls == 1);
  Queue{graph_queue().context()}.replay(graph);
  CHECK(calls == 2);
}

TEST_CASE_FIXTURE(Digits,
                  "a replay on another queue waits for the last, and for nothing after it") {
  const Graph graph = record({1, 2});
  Queue other{queue.context()};
  other.replay(graph);
  queue.replay(graph);
  const UserEvent gate{queue.context()};
  queue.after({gate});
  CHECK_NOTHROW(other.replay(graph).wait(std::chrono::seconds{10}));
  gate.complete();
  other.finish();
  CHECK(value() == 121212);
}

TEST_CASE("a copy stays the driver's where a kernel may not use its buffers") {
  Queue& queue = graph_queue();
  constexpr std::size_t count = 256;
  const HostMemory<float> host{count + 1};
  std::ranges::fill(host, 1.0F);
  const auto unaligned = Buffer<float>::over(
      queue.context(),
      HostMemory<float>{host.span().subspan(1), std::make_shared<HostMemory<float>>(host)});
  const auto constants = queue.upload(std::vector(count, 0.0F), Access::read);
  const auto results = queue.upload(std::vector(count, 1.0F), Access::write);
  const auto y = queue.upload(std::vector(count, 1.0F));
  for (const auto& sides : {std::pair{unaligned, unaligned}, std::pair{results, constants}}) {
    const Graph graph = queue.record([&] {
      const auto before = queue.allocate<float>(count), after = queue.allocate<float>(count);
      queue.copy(sides.first, before);
      add(queue, before, y, after);
      queue.copy(after, sides.second);
    });
    CHECK(graph.commands() == 3);
    CHECK_CONTAINS(to_string(graph), "does not suit a kernel");
    queue.replay(graph);
    CHECK(queue.download(sides.second) == std::vector(count, 2.0F));
  }
}

TEST_CASE("on an out-of-order queue a replay keeps its order, and that of the replays") {
  SKIP_UNLESS(select_device().info().has_out_of_order_queues, "no out-of-order queues");
  Digits digits{Queue{graph_queue().context(), {.out_of_order = true}}};
  const Graph graph = digits.queue.record([&] {
    const Event first = digits.append(1);
    digits.queue.after({first});
    digits.append(2);
    digits.append(3);
  });
  digits.queue.replay(graph);
  digits.queue.after({digits.queue.replay(graph)});
  digits.append(4);
  CHECK(digits.value() == 1231234);
}

TEST_CASE("a replay's event spans its commands") {
  Digits digits{Queue{graph_queue().context(), {.profiling = true}}};
  const Graph graph = digits.record({1, 2});
  const Event before = digits.append(3), replay = digits.queue.replay(graph),
              after = digits.append(4);
  CHECK(before.timing().ended <= replay.timing().started);
  CHECK(replay.timing().started < replay.timing().ended);
  CHECK(replay.timing().ended <= after.timing().started);
}

TEST_CASE("the trace shows each launch of a replay") {
  const TempDir folder;
  {
    Digits digits{Queue{
        Context{select_device(),
                {.cache = {.enabled = false}, .trace = TraceOptions{folder / "trace.json"}}}}};
    const Graph graph = digits.record({1, 2, 3});
    digits.queue.replay(graph);
    digits.queue.replay(graph);
    CHECK(digits.value() == 123123);
  }
  const nlohmann::json trace = nlohmann::json::parse(read_text(folder / "trace.json"));
  const auto& events = trace.is_array() ? trace : trace.at("traceEvents");
  CHECK(std::ranges::count_if(events, [](const nlohmann::json& event) {
          return event.value("name", "") == "append" && event.value("cat", "") == "kernel";
        }) == 6);
}

TEST_CASE_FIXTURE(Digits, "while one thread records, other threads' calls run") {
  const Graph graph = queue.record([&] {
    append(1);
    CHECK(std::async(std::launch::async, [&] { return append(7), value(); }).get() == 7);
  });
  queue.replay(graph);
  CHECK(value() == 71);
}

TEST_CASE("threads record at once, and share a graph and its temporaries") {
  Queue& queue = graph_queue();
  const auto ones = queue.upload(std::vector(64, 1.0F)), sums = queue.upload(std::vector(64, 0.0F));
  const auto record = [&] {
    return queue.record(
        [&] {
          const auto next = queue.allocate<float>(64);
          add(queue, sums, ones, next);
          queue.copy(next, sums);
        },
        {.fuse = false});
  };
  const Graph graph = record();
  std::vector<std::future<std::size_t>> threads;
  threads.reserve(4);
  for (int i = 0; i < 4; ++i) {
    threads.push_back(std::async(std::launch::async, [&, i] {
      Queue own = i % 2 == 0 ? queue : Queue{queue.context()};
      for (int round = 0; round < 25; ++round) own.replay(graph);
      own.finish();
      return record().commands();
    }));
  }
  for (auto& thread : threads) CHECK(thread.get() == 2);
  CHECK(queue.download(sums) == std::vector(64, 100.0F));
}

TEST_CASE("a replay through a command buffer keeps its order") {
  SKIP_UNLESS(std::ranges::count(select_device().info().extensions, "cl_khr_command_buffer") > 0,
              "the driver has no command buffers");
  const ScopedEnvironment on{"WEFT_COMMAND_BUFFERS", "on"};
  Digits digits{make_queue()};
  const Graph graph = digits.record({1, 2, 3});
  CHECK_CONTAINS(to_string(graph), "in a command buffer");
  digits.queue.replay(graph);
  digits.append(4);
  digits.queue.replay(graph).wait();
  Queue{digits.queue.context()}.replay(digits.record({5, 6})).wait();
  CHECK(digits.value() == 123412356);
}

TEST_CASE("a CUDA-style kernel's failed assertion is reported after a replay") {
  Queue queue = make_queue();
  const Kernel kernel =
      queue.context()
          .build(Source{"__global__ void check(const int* x) { assert(*x == 0); }", "check.cu",
                        Language::cuda})
          .kernel("check");
  const auto x = queue.upload(std::vector{0});
  const Graph graph = queue.record([&] { queue.launch(kernel, Grid{1}, Block{1}, x); });
  queue.replay(graph).wait();
  queue.fill(x, 1);
  CHECK_CONTAINS(error_of<KernelError>([&] { queue.replay(graph).wait(); }), "*x == 0");
}

}  // namespace weft::test
