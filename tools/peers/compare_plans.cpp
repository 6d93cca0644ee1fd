// The host's time for calls whose offsets or lengths keep changing, against one call repeated.

#include <weft/ops/attention.hpp>
#include <weft/ops/copy.hpp>

#include "comparison.hpp"
#include "device_data.hpp"

namespace peers {
namespace {

constexpr std::size_t calls = 200;

/// Times only the enqueueing of `call(0)` to `call(calls - 1)`, which write `output`.
template <class Call>
Contender enqueueing(weft::Queue& queue, const weft::Buffer<float>& output, Call call) {
  const auto enqueue = timed([call] {
    for (std::size_t i = 0; i < calls; ++i) call(i);
  });
  Contender contender = on_queue(queue, output, [] {});
  contender.run = [&queue, enqueue] {
    const Milliseconds time = enqueue();
    queue.finish();
    return time;
  };
  return contender;
}

void compare_offsets(const Session& session) {
  constexpr std::size_t length = 1024, slots = 1 << 14;
  weft::Queue& queue = session.queue;
  const DeviceData data{queue, length, 1, length * slots};
  const Answer first_slot{length, [](std::size_t i) {
                            return Answer::Entry{input_at(Operand::a, i), 0};
                          }};
  std::size_t slot = 0;
  Race race;
  const auto enter = [&](const char* name, std::size_t step) {
    const auto call = [&, step](std::size_t) {
      weft::copy(queue, weft::View{data.a},
                 weft::View{data.c}.slice(0, step * slot % slots * length, length));
      slot += step;
    };
    race.enter(name, enqueueing(queue, data.c, call), first_slot);
  };
  enter("new", 1);
  enter("same", 0);
  const auto times = race.run(session.rounds);
  print_row(
      {"200 copies to new offsets", times.at("new"), "to the same", times.at("same"), 1 / 1.2});
}

void compare_lengths(const Session& session) {
  constexpr std::size_t heads = 2, head_dim = 64, most_keys = 1 << 13;
  weft::Queue& queue = session.queue;
  // All values are 1, and so is any weighted mean of them.
  const DeviceData data{queue, heads * head_dim, heads * most_keys * head_dim, heads * head_dim};
  const auto ones = queue.upload(std::vector(data.b.size(), 1.0F));
  const Answer mean{data.c.size(), [](std::size_t) { return Answer::Entry{1, 1e-4}; }};
  const weft::Shape query{1, heads, 1, head_dim}, cache{1, heads, most_keys, head_dim};
  std::size_t keys = 1024;
  Race race;
  const auto enter = [&](const char* name, std::size_t growth) {
    const auto call = [&, growth](std::size_t) {
      // By the time that a length comes again, its plan has been evicted.
      keys = keys + growth > most_keys ? 1024 : keys + growth;
      weft::attention(queue, weft::View{data.a, query}, weft::View{data.b, cache}.slice(2, 0, keys),
                      weft::View{ones, cache}.slice(2, 0, keys), weft::View{data.c, query});
    };
    race.enter(name, enqueueing(queue, data.c, call), mean);
  };
  enter("new", 1);
  enter("same", 0);
  const auto times = race.run(session.rounds);
  print_row({"200 attentions over new lengths", times.at("new"), "over the same", times.at("same"),
             1 / 1.5});
}

}  // namespace

void compare_plans(Session& session) {
  compare_offsets(session);
  compare_lengths(session);
}

}  // namespace peers
