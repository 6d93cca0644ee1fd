#include <fmt/format.h>

#include <cmath>
#include <limits>

#include <weft/ops/gemm.hpp>

#include "comparison.hpp"
#include "device_data.hpp"

namespace peers {

// Rounding errors of random sign stay far below this tolerance, and those of TF32 exceed it.
Answer product_answer(const GemmShape& shape) {
  const auto entry = [shape](std::size_t index) {
    double sum = 0;
    double magnitude = 0;
    for (std::size_t i = 0; i < shape.k; ++i) {
      const double term = double{input_at(Operand::a, index / shape.n * shape.k + i)} *
                          input_at(Operand::b, i * shape.n + index % shape.n);
      sum += term;
      magnitude += std::abs(term);
    }
    return Answer::Entry{sum, 16 * std::numeric_limits<float>::epsilon() * magnitude};
  };
  return {shape.m * shape.n, entry};
}

namespace {

Contender weft_gemm(weft::Queue& queue, const GemmShape& shape, std::string_view variant = {}) {
  const DeviceData data{queue, shape};
  return data.contender(queue, [&queue, variant, a = weft::View{data.a, {shape.m, shape.k}},
                                b = weft::View{data.b, {shape.k, shape.n}},
                                c = weft::View{data.c, {shape.m, shape.n}}] {
    weft::gemm(queue, a, b, c, {.variant = variant});
  });
}

std::string gemm_name(const GemmShape& shape) {
  return fmt::format("gemm {}x{}x{}", shape.m, shape.n, shape.k);
}

/// A size to race, and the peer that sets a target for it.
struct GemmCase {
  GemmShape shape;
  std::string_view rival{};
  double target = 0;
  /// Whether the portable variant, which other makers' GPUs get, must keep up with CLBlast.
  bool with_portable = false;
};

void race_peers(Session& session, const GemmCase& job) {
  const Answer answer = product_answer(job.shape);
  Race race;
  race.enter("Weft", weft_gemm(session.queue, job.shape), answer);
  if (job.with_portable) {
    race.enter("portable", weft_gemm(session.queue, job.shape, "portable"), answer);
  }
  session.invite(race, answer, {"gemm", {job.shape.m, job.shape.n, job.shape.k}});

  const auto times = race.run(session.rounds);
  for (const auto& [peer, time] : times) {
    if (peer == "Weft" || peer == "portable") continue;
    print_row({gemm_name(job.shape), times.at("Weft"), peer, time,
               peer == job.rival ? std::optional{job.target} : std::nullopt});
    if (job.with_portable && peer == "CLBlast") {
      print_row({gemm_name(job.shape) + " portable", times.at("portable"), peer, time, 1.0});
    }
  }
}

// The peer is Weft itself at a round size, whose time is scaled to the odd size's work.
void race_round_size(Session& session, const GemmShape& odd, const GemmShape& round) {
  Race race;
  race.enter("Weft", weft_gemm(session.queue, odd), product_answer(odd));
  race.enter("Weft at the round size", weft_gemm(session.queue, round), product_answer(round));
  const auto times = race.run(session.rounds);
  const double share =
      static_cast<double>(odd.m * odd.n * odd.k) / static_cast<double>(round.m * round.n * round.k);
  print_row({gemm_name(odd), times.at("Weft"), fmt::format("Weft at the rate of {}", round.m),
             times.at("Weft at the round size") * share, 0.75});
}

constexpr GemmShape cube(std::size_t size) {
  return {size, size, size};
}

}  // namespace

void compare_gemm(Session& session) {
  if (session.on_gpu()) {
    constexpr GemmShape odd{4000, 4001, 3999};
    race_peers(session, {.shape = cube(512)});
    race_peers(session, {.shape = cube(1024)});
    race_peers(session, {.shape = cube(2048)});
    race_peers(session,
               {.shape = cube(4096), .rival = "cuBLAS", .target = 0.85, .with_portable = true});
    race_peers(session, {.shape = odd});
    race_round_size(session, odd, cube(4096));
  } else {
    constexpr GemmShape odd{1000, 1001, 999};
    race_peers(session, {.shape = cube(1024), .rival = "OpenBLAS", .target = 0.9});
    race_peers(session, {.shape = cube(2048), .rival = "OpenBLAS", .target = 0.9});
    race_peers(session, {.shape = odd});
    race_round_size(session, odd, cube(1024));
  }
}

}  // namespace peers
