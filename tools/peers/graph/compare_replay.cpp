// The host's time to enqueue a replay. The wait for the device that follows is not timed.
#include <fmt/format.h>

#include <cmath>

#include <weft/weft.hpp>

#include "comparison.hpp"
#include "raw_opencl.hpp"

namespace peers {
namespace {

template <class Enqueue>
Contender host_side(weft::Queue& queue, const weft::Buffer<float>& output, const Enqueue& enqueue) {
  Contender contender = on_queue(queue, output, enqueue);
  contender.run = [&queue, time = timed(enqueue)] {
    const Milliseconds spent = time();
    queue.finish();
    return spent;
  };
  return contender;
}

void compare_replayed_launches(Session& session) {
  constexpr int launches = 200;
  weft::Queue& queue = session.queue;
  const weft::Program program = queue.context().build({small_add_source, "peers_add.cl"});
  const weft::Kernel kernel = program.kernel("add");
  const SmallAdd own{queue}, raw{queue};
  const weft::Graph graph = queue.record([&] {
    for (int i = 0; i < launches; ++i) {
      queue.launch(kernel, weft::Items{small_add_count}, own.data.a, own.data.b, own.data.c,
                   small_add_count);
    }
  });
  const RawKernel raw_kernel = create_small_add(program.native());
  raw.enqueue(raw_kernel.get());
  const auto launch_raw = [&] {
    const std::size_t items = small_add_count;
    for (int i = 0; i < launches; ++i) {
      require_success("clEnqueueNDRangeKernel",
                      clEnqueueNDRangeKernel(raw.queue, raw_kernel.get(), 1, nullptr, &items,
                                             &items, 0, nullptr, nullptr));
    }
  };

  Race race;
  const Answer answer = sum_answer(small_add_count);
  race.enter("Weft", host_side(queue, own.data.c, [&] { queue.replay(graph); }), answer);
  race.enter("C", host_side(queue, raw.data.c, launch_raw), answer);
  const auto times = race.run(session.rounds);
  print_row({fmt::format("replay {} launches, host", launches), times.at("Weft"),
             "raw, with arguments set", times.at("C"), 1 / 1.1});
}

/// Residual blocks of a small perceptron, on one row: x += relu(rms_norm(x) * w) * w / 8.
struct Perceptron {
  static constexpr std::size_t width = 64, blocks = 20, calls = 5 * blocks + 1;

  void operator()() const {
    const weft::View weights = weft::View{data.b, {width, width}}.transposed();
    const weft::View x{data.c, {1, width}};
    const auto temporary = [&] { return weft::View{queue.allocate<float>(width), {1, width}}; };
    queue.copy(data.a, data.c);
    for (std::size_t i = 0; i < blocks; ++i) {
      const weft::View normalized = temporary(), sums = temporary(), hidden = temporary();
      weft::rms_norm(queue, x, normalized);
      weft::gemm(queue, normalized, weights, sums);
      weft::evaluate(queue, maximum(sums, 0), hidden);
      weft::gemm(queue, hidden, weights, sums);
      weft::evaluate(queue, x + sums / 8, x);
    }
  }

  static Answer answer() {
    using Vector = std::array<double, width>;
    const auto product = [](const Vector& row) {
      Vector sums{};
      for (std::size_t i = 0; i < width * width; ++i)
        sums.at(i / width) += row.at(i % width) * input_at(Operand::b, i);
      return sums;
    };
    Vector x{};
    for (std::size_t i = 0; i < width; ++i) x.at(i) = input_at(Operand::a, i);
    for (std::size_t block = 0; block < blocks; ++block) {
      double squares = 0;
      for (const double value : x) squares += value * value;
      Vector hidden = product(x);
      for (double& value : hidden) value = std::max(value, 0.0) / std::sqrt(squares / width + 1e-5);
      const Vector sums = product(hidden);
      for (std::size_t i = 0; i < width; ++i) x.at(i) += sums.at(i) / 8;
    }
    return {width, [x](std::size_t i) { return Answer::Entry{x.at(i), 1e-2}; }};
  }

  weft::Queue& queue;
  DeviceData data{queue, width, width* width, width};
};

void compare_replayed_chain(Session& session) {
  weft::Queue& queue = session.queue;
  Race race;
  const Answer answer = Perceptron::answer();
  const Perceptron plain{queue};
  race.enter("plain", host_side(queue, plain.data.c, plain), answer);
  for (const bool fuse : {true, false}) {
    const Perceptron calls{queue};
    const auto replay = [&queue, graph = queue.record(calls, {.fuse = fuse})] {
      queue.replay(graph);
    };
    race.enter(fuse ? "fused" : "unfused", host_side(queue, calls.data.c, replay), answer);
  }
  const auto times = race.run(session.rounds);
  const std::string job = fmt::format("replay {} small calls, host", Perceptron::calls);
  print_row({job, times.at("fused"), "making them", times.at("plain"), 2.0});
  print_row({job + ", unfused", times.at("unfused"), "making them", times.at("plain")});
}

}  // namespace

void compare_replay(Session& session) {
  compare_replayed_launches(session);
  compare_replayed_chain(session);
}

}  // namespace peers
