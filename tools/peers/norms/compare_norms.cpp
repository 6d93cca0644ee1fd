// Softmax and the norms of `a`, beside a copy of it. A weight is `b`, and a bias `c`. Peers get the
// jobs "softmax" and "layer_norm", which take {rows, columns} of floats.
#include <fmt/format.h>

#include <array>
#include <cmath>
#include <map>

#include <weft/ops/copy.hpp>
#include <weft/ops/norm.hpp>
#include <weft/ops/softmax.hpp>

#include "comparison.hpp"
#include "device_data.hpp"

namespace peers {
namespace {

enum class Rule { softmax, layer_norm, rms_norm, given_batch, whole_batch };

/// x is `outer` x `middle` x `inner`. A set of a batch norm has one middle index, and a row has one
/// outer index.
struct NormJob {
  Rule rule;
  std::size_t outer, middle, inner;

  bool is_by_channel() const { return rule == Rule::given_batch || rule == Rule::whole_batch; }
  std::size_t count() const { return outer * middle * inner; }
};

/// An operand's number, as T holds it.
template <class T>
double stored_input(Operand operand, std::size_t index) {
  return static_cast<float>(T{input_at(operand, index)});
}

template <class T>
Answer norm_answer(const NormJob& job) {
  using Sums = std::array<double, 3>;
  const auto sums_of = [job](std::size_t set) {
    const std::size_t outers = job.is_by_channel() ? job.outer : 1;
    const std::size_t length = job.is_by_channel() ? job.inner : job.middle;
    Sums sums{};
    for (std::size_t outer = 0; outer < outers; ++outer) {
      for (std::size_t i = 0; i < length; ++i) {
        const double x = stored_input<T>(Operand::a, (outer * job.middle + set) * length + i);
        sums[0] += job.rule == Rule::softmax ? std::exp(x) : x;
        sums[1] += x * x;
        sums[2] += 1;
      }
    }
    return sums;
  };
  const auto entry = [=,
                      known = std::make_shared<std::map<std::size_t, Sums>>()](std::size_t index) {
    const double roundoff = std::is_same_v<T, float>        ? 2e-6
                            : std::is_same_v<T, weft::Half> ? 0x1p-11
                                                            : 0x1p-8;
    const std::size_t middle = index / job.inner % job.middle;
    const std::size_t set = job.is_by_channel() ? middle : index / job.middle;
    if (!known->contains(set)) (*known)[set] = sums_of(set);
    const auto [sum, square_sum, count] = known->at(set);
    const double x = stored_input<T>(Operand::a, index);
    if (job.rule == Rule::softmax) {
      const double least = std::is_same_v<T, weft::Half> ? 0x1p-24 : 0;
      return Answer::Entry{std::exp(x) / sum, std::exp(x) / sum * roundoff + least};
    }
    const bool is_given = job.rule == Rule::given_batch;
    const double mean = is_given ? 0.25 : job.rule == Rule::rms_norm ? 0 : sum / count;
    const double variance = is_given ? 0.25 : square_sum / count - mean * mean;
    const double bias = job.rule == Rule::rms_norm ? 0 : stored_input<T>(Operand::c, middle);
    const double value =
        (x - mean) / std::sqrt(variance + 1e-5) * stored_input<T>(Operand::b, middle) + bias;
    return Answer::Entry{value, 4e-6 + (std::is_same_v<T, float> ? 0 : std::abs(value) * roundoff)};
  };
  return {job.count(), entry};
}

template <class T>
void race_norm(Session& session, const NormJob& job, const std::string& name,
               std::optional<double> target) {
  weft::Queue& queue = session.queue;
  const auto upload = [&](Operand operand, std::size_t count) {
    return generated<T>(queue, count, [operand](std::size_t i) { return input_at(operand, i); });
  };
  const auto filled = [&](std::size_t count, float number) {
    weft::Buffer<T> buffer = queue.allocate<T>(count);
    queue.fill(buffer, T{number});
    return buffer;
  };
  const weft::Buffer<T> in = upload(Operand::a, job.count()), out = filled(job.count(), NAN);
  const weft::Shape shape = job.is_by_channel() ? weft::Shape{job.outer, job.middle, job.inner}
                                                : weft::Shape{job.outer, job.middle};
  const weft::View x{in, shape}, y{out, shape};
  const weft::View mean = filled(job.middle, 0.25F), variance = filled(job.middle, 0.25F);
  weft::NormOptions options{.weight = upload(Operand::b, job.middle)};
  if (job.rule != Rule::rms_norm) options.bias = upload(Operand::c, job.middle);
  const auto normalize = [&] {
    switch (job.rule) {
      case Rule::softmax: return weft::softmax(queue, x, y);
      case Rule::layer_norm: return weft::layer_norm(queue, x, y, options);
      case Rule::rms_norm: return weft::rms_norm(queue, x, y, options);
      case Rule::given_batch:
        return weft::batch_norm(queue, x, weft::Statistics::given, mean, variance, y, options);
      default:
        return weft::batch_norm(queue, x, weft::Statistics::of_batch, mean, variance, y, options);
    }
  };

  const Answer answer = norm_answer<T>(job);
  Race race;
  race.enter("Weft", on_queue(queue, out, normalize), answer);
  race.enter("a device copy", on_queue(queue, out, [&] { weft::copy(queue, x, y); }),
             {job.count(), [](std::size_t index) {
                return Answer::Entry{stored_input<T>(Operand::a, index), 0};
              }});
  if (std::is_same_v<T, float> && session.on_gpu() && job.rule <= Rule::layer_norm)
    session.invite(race, answer, {name, {job.outer, job.middle}});
  const std::string sizes = fmt::format("{}x{}", job.outer, job.middle) +
                            (job.inner > 1 ? fmt::format("x{}", job.inner) : "");
  report(session, race, fmt::format("{} {} {}", name, to_string(weft::type_of<T>().scalar), sizes),
         target ? Target{"a device copy", *target} : Target{});
}

constexpr double gpu_target = 0.9, cpu_target = 0.7;

void race_rows(Session& session, Rule rule, const std::string& name) {
  if (session.on_gpu()) {
    const NormJob job{rule, 65'536, 4096, 1};
    race_norm<float>(session, job, name, gpu_target);
    race_norm<weft::Half>(session, job, name, gpu_target);
    race_norm<weft::BFloat16>(session, job, name, {});
    return;
  }
  constexpr std::size_t count = 1 << 24;
  for (const std::size_t length : {32U, 197U, 4096U, 128'256U})
    race_norm<float>(session, {rule, count / length, length, 1}, name, cpu_target);
  race_norm<weft::Half>(session, {rule, 2 * count / 4096, 4096, 1}, name, {});
  race_norm<weft::BFloat16>(session, {rule, 2 * count / 4096, 4096, 1}, name, {});
}

}  // namespace

void compare_softmax(Session& session) {
  race_rows(session, Rule::softmax, "softmax");
}

void compare_layer_norm(Session& session) {
  race_rows(session, Rule::layer_norm, "layer_norm");
}

void compare_rms_norm(Session& session) {
  race_rows(session, Rule::rms_norm, "rms_norm");
}

/// Images of 256 channels, which in NHWC are rows of as many.
void compare_batch_norm(Session& session) {
  constexpr std::size_t channels = 256, pixels = std::size_t{56} * 56;
  const std::size_t batch = session.on_gpu() ? 128 : 20;
  const auto target = session.on_gpu() ? std::nullopt : std::optional{cpu_target};
  for (const Rule rule : {Rule::given_batch, Rule::whole_batch}) {
    const std::string name = rule == Rule::given_batch ? "batch_norm" : "with statistics";
    race_norm<float>(session, {rule, batch, channels, pixels}, name, target);
    race_norm<float>(session, {rule, batch * pixels, channels, 1}, name + " NHWC", target);
    race_norm<weft::Half>(session, {rule, 2 * batch * pixels, channels, 1}, name + " NHWC", {});
  }
}

}  // namespace peers
