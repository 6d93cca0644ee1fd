#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <span>
#include <string>

#include <weft/ops/random.hpp>

#include "comparison.hpp"
#include "device_data.hpp"

namespace peers {
namespace {

/// Each of the first four moments must be within five standard errors of the normal distribution's.
std::string why_not_normal(std::span<const double> sample) {
  struct Moment {
    int power;
    double mean, variance;
  };
  const auto count = static_cast<double>(sample.size());
  for (const Moment& moment :
       {Moment{1, 0, 1}, Moment{2, 1, 2}, Moment{3, 0, 15}, Moment{4, 3, 96}}) {
    double mean = 0;
    for (const double number : sample) mean += std::pow(number, moment.power) / count;
    if (std::abs(mean - moment.mean) > 5 * std::sqrt(moment.variance / count))
      return fmt::format("moment {} is {:.3g}, and should be {}", moment.power, mean, moment.mean);
  }
  return {};
}

}  // namespace

// The job is {n}: to draw so many normal floats. Each library has a sequence of its own.
void compare_random(Session& session) {
  const std::size_t count = std::size_t{1} << (session.on_gpu() ? 28 : 24);
  weft::Queue& queue = session.queue;
  const Answer answer{count, [](std::size_t) { return Answer::Entry{0, 8}; }, why_not_normal};
  const DeviceData data{queue, 0, 0, count};
  const auto draw = [&] {
    weft::random(queue, data.c, {.distribution = weft::Distribution::normal});
  };

  Race race;
  race.enter("Weft", data.contender(queue, draw), answer);
  session.invite(race, answer, {"random", {count}});
  report(session, race, fmt::format("2^{} normal floats", std::countr_zero(count)),
         session.on_gpu() ? Target{"PyTorch", 1} : Target{});
}

}  // namespace peers
