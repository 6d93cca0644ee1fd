#include "tuning/timing.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <vector>

namespace weft::tuning {
namespace {

constexpr double least_sample_ms = 3;
constexpr std::size_t max_sample_runs = 100;
/// Slow kernels get fewer rounds: at least this many, and then no more after this time.
constexpr std::size_t few_rounds = 5;
constexpr double long_timing_ms = 5000;
/// A smaller gain is not worth a change of values.
constexpr double winning_ratio = 0.985;

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

/// A sign test: by how many standard deviations the wins outnumber those of a fair coin.
double lead_of(const std::vector<double>& ratios) {
  const auto rounds = static_cast<double>(ratios.size());
  const auto wins = std::ranges::count_if(ratios, [](double ratio) { return ratio < 1; });
  return (2 * static_cast<double>(wins) - rounds) / std::sqrt(rounds);
}

bool is_plain(const std::vector<double>& ratios) {
  const double closest = std::ranges::min(ratios);
  return closest > 4 || (ratios.size() >= 3 && closest > 1.3) || lead_of(ratios) < -2 ||
         lead_of(ratios) > 2.6;
}

}  // namespace

double time_ms(const std::function<void()>& call) {
  using Clock = std::chrono::steady_clock;
  const auto start = Clock::now();
  call();
  const auto taken = std::max(Clock::now() - start, Clock::duration{1});
  return std::chrono::duration<double, std::milli>{taken}.count();
}

double sample_ms(const Timer& timer) {
  std::vector<double> times;
  for (double spent = 0; spent < least_sample_ms && times.size() < max_sample_runs;)
    spent += times.emplace_back(timer());
  return median_of(std::move(times));
}

PairedTiming time_in_pairs(const Timer& challenger, const Timer& holder, Rounds rounds) {
  std::vector<double> ratios;
  std::vector<double> times;
  double spent = 0;
  while (ratios.size() < rounds.most) {
    const bool holder_starts = ratios.size() % 2 == 0;
    const double first = sample_ms(holder_starts ? holder : challenger);
    const double second = sample_ms(holder_starts ? challenger : holder);
    times.push_back(holder_starts ? second : first);
    ratios.push_back(holder_starts ? second / first : first / second);
    spent += first + second;
    if (ratios.size() >= rounds.least && is_plain(ratios)) break;
    if (ratios.size() >= few_rounds && spent > long_timing_ms) break;
  }
  const double ratio = median_of(ratios);
  return {ratio, median_of(times), ratio < winning_ratio && lead_of(ratios) > 1.6};
}

}  // namespace weft::tuning
