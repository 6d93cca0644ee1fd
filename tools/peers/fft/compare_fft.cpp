#include <fmt/format.h>

#include <algorithm>
#include <complex>
#include <numbers>

#include <weft/ops/fft.hpp>

#include "comparison.hpp"
#include "fft/fft_data.hpp"

namespace peers {
namespace {

/// One result by the definition, for the part of the input at `first` and the axes from `axis` on.
std::complex<double> fourier_sum(const FftJob& job, std::size_t axis, std::size_t first,
                                 std::size_t points, std::size_t result) {
  const std::size_t length = job.lengths[axis], stride = points / length;
  const std::size_t frequency = result / stride % length;
  const std::complex<double> turn = std::polar(
      1.0, -2 * std::numbers::pi * static_cast<double>(frequency) / static_cast<double>(length));
  std::complex<double> sum;
  for (std::size_t j = length; j-- > 0;) {
    const std::size_t at = first + j * stride;
    sum = sum * turn + (stride > 1 ? fourier_sum(job, axis + 1, at, stride, result)
                                   : std::complex<double>{input_at(Operand::a, 2 * at),
                                                          input_at(Operand::a, 2 * at + 1)});
  }
  return sum;
}

/// Each result costs the host a whole sum, so only a few are checked. They stand for the output.
class FftSample {
 public:
  explicit FftSample(const FftJob& job) {
    const std::size_t points = job.points(), total = job.batch * points;
    const std::size_t count = std::clamp<std::size_t>((1 << 23) / points, 2, 64);
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t result = i == 0 ? total - 1 : bits_at(Operand::b, i) % total;
      const auto sum = fourier_sum(job, 0, result - result % points, points, result % points);
      places_.insert(places_.end(), {2 * result, 2 * result + 1});
      values_.insert(values_.end(), {sum.real(), sum.imag()});
    }
    tolerance_ = 1e-5 * std::sqrt(static_cast<double>(points));
  }

  void enter(Race& race, const std::string& name, Contender contender) const {
    contender.read = [this, read = contender.read](Indices indices) {
      return pick(read(places_), indices);
    };
    race.enter(name, std::move(contender), {values_.size(), [this](std::size_t index) {
                                              return Answer::Entry{values_[index], tolerance_};
                                            }});
  }

 private:
  std::vector<std::size_t> places_;
  std::vector<double> values_;
  double tolerance_;
};

using FftTargets = std::map<std::string, double>;

std::optional<double> fft_target(const FftTargets& targets, const std::string& peer) {
  return targets.contains(peer) ? std::optional{targets.at(peer)} : std::nullopt;
}

/// Prints a row for each peer, and gives all the times.
std::map<std::string, Milliseconds> race_fft(Session& session, FftData& data,
                                             const std::vector<std::size_t>& lengths,
                                             const FftTargets& targets) {
  FftJob job{1, lengths};
  job.batch = (std::size_t{1} << (session.on_gpu() ? 26 : 24)) / job.points();
  Job asked{"fft", lengths};
  asked.sizes.insert(asked.sizes.begin(), job.batch);

  data.prepare(session.queue, job);
  const weft::Shape shape = weft::Shape{asked.sizes}.with(asked.sizes.size(), 2);
  const weft::View x{data.x, shape}, y{data.y, shape};
  weft::FftOptions options;
  for (std::size_t i = 0; i < lengths.size(); ++i) options.axes = options.axes.with(i, i + 1);

  const FftSample sample{job};
  Race race;
  sample.enter(race, "Weft",
               on_queue(session.queue, data.y, [&] { weft::fft(session.queue, x, y, options); }));
  for (const auto& [name, peer] : session.peers) {
    if (auto contender = peer->prepare(asked)) sample.enter(race, name, std::move(*contender));
  }
  const std::string title = fmt::format("fft {}, {} of them", fmt::join(lengths, "x"), job.batch);
  auto times = race.run(session.rounds);
  for (const auto& [name, time] : times) {
    if (name != "Weft") print_row({title, times.at("Weft"), name, time, fft_target(targets, name)});
  }
  if (times.size() == 1) fmt::print("{:<40}no peer here has it\n", title);
  return times;
}

}  // namespace

void compare_fft(Session& session) {
  std::vector<std::vector<std::size_t>> powers;
  for (std::size_t length = 256; length <= 1 << 20; length *= 2) powers.push_back({length});
  powers.insert(powers.end(), {{4096, 4096}, {256, 256, 256}});

  FftData data;
  std::map<std::string, GeometricMean> means;
  for (const auto& lengths : powers) {
    const auto times = race_fft(session, data, lengths, {{"SciPy", 0.8}});
    for (const auto& [name, time] : times) {
      if (name != "Weft") means[name].add(times.at("Weft"), time);
    }
  }
  for (const auto& [name, mean] : means) {
    print_row(mean.row("fft, their geometric mean", name,
                       fft_target({{"cuFFT", 0.85}, {"VkFFT", 1}}, name)));
  }
  for (const std::size_t length : {1000U, 1920U, 10007U})
    race_fft(session, data, {length}, {{"cuFFT", 0.6}, {"SciPy", 0.8}});
}

}  // namespace peers
