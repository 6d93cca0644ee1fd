#include <fmt/format.h>

#include <array>

#include <weft/ops/gemm.hpp>

#include "attention/attention_job.hpp"

namespace peers {
namespace {

/// In the order of jobs/attention.py.
constexpr std::array<std::string_view, 2> attention_back_ends{"PyTorch FlashAttention-2",
                                                              "PyTorch cuDNN"};

void race_back_ends(Session& session, const AttentionShape& shape, const Target& target = {},
                    std::string_view variant = {}) {
  const Answer answer = attention_answer<weft::Half>(shape);
  Race race;
  race.enter("Weft", weft_attention<weft::Half>(session.queue, shape, variant), answer);
  if (const auto pytorch = session.peers.find("PyTorch"); pytorch != session.peers.end()) {
    for (std::size_t i = 0; i < attention_back_ends.size(); ++i) {
      if (auto contender = pytorch->second->prepare(shape.job(i)))
        race.enter(std::string{attention_back_ends.at(i)}, std::move(*contender), answer);
    }
  }
  report(session, race, shape.name(variant.empty() ? "f16" : fmt::format("f16 {}", variant)),
         target);
}

// The peer is Weft's own SGEMM, whose time is scaled to attention's arithmetic.
void race_own_sgemm(Session& session, const AttentionShape& shape) {
  constexpr std::size_t size = 1024;
  weft::Queue& queue = session.queue;
  const DeviceData data{queue, GemmShape{size, size, size}};
  const auto square = [](const weft::RawBuffer& buffer) {
    return weft::View{buffer, {size, size}};
  };
  const auto product = [](std::size_t index) {
    double sum = 0;
    for (std::size_t i = 0; i < size; ++i) {
      sum += double{input_at(Operand::a, index / size * size + i)} *
             input_at(Operand::b, i * size + index % size);
    }
    return Answer::Entry{sum, size * 0x1p-22};
  };

  const Answer answer = attention_answer<float>(shape);
  Race race;
  race.enter("Weft", weft_attention<float>(queue, shape), answer);
  race.enter("Weft's SGEMM rate",
             data.contender(queue, [&queue, a = square(data.a), b = square(data.b),
                                    c = square(data.c)] { weft::gemm(queue, a, b, c); }),
             {size * size, product});
  session.invite(race, answer, shape.job(0));

  const auto times = race.run(session.rounds);
  const double share = static_cast<double>(2 * shape.q_count() * shape.keys) / (size * size * size);
  for (const auto& [peer, time] : times) {
    if (peer == "Weft") continue;
    const bool is_sgemm = peer.starts_with("Weft");
    print_row({shape.name("f32"), times.at("Weft"), peer, is_sgemm ? time * share : time,
               is_sgemm ? std::optional{0.5} : std::nullopt});
  }
}

}  // namespace

void compare_attention(Session& session) {
  if (!session.on_gpu()) return race_own_sgemm(session, {1, 8, 2048, 8, 2048, 64});
  const Target target{attention_back_ends[0], 1.25};
  race_back_ends(session, {4, 16, 4096, 16, 4096, 128}, target);
  race_back_ends(session, {4, 16, 4096, 16, 4096, 128, true}, target);
  race_back_ends(session, {4, 16, 4096, 16, 4096, 128}, {attention_back_ends[0], 0.9}, "mma");
  race_back_ends(session, {4, 16, 4096, 16, 4096, 64});
  race_back_ends(session, {8, 32, 1, 8, 8192, 128});
}

}  // namespace peers
