#include "race.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <thread>

namespace peers {
namespace {

constexpr std::size_t sampled_entries = 2000;
constexpr std::size_t calls_in_turn = 6;
constexpr Milliseconds turn_length{250};

void check_result(const std::string& name, const Contender& contender, const Answer& answer) {
  const std::vector<std::size_t> indices = sample_indices(answer.count);
  contender.run();
  const std::vector<double> values = contender.read(indices);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const Answer::Entry right = answer.entry(indices[i]);
    if (std::abs(values.at(i) - right.value) <= right.tolerance) continue;
    throw std::runtime_error{fmt::format("{} is wrong: entry {} is {}, and should be {} +- {:.2g}",
                                         name, indices[i], values[i], right.value,
                                         right.tolerance)};
  }
  const std::string flaw = answer.flaw_of_sample ? answer.flaw_of_sample(values) : "";
  if (!flaw.empty()) throw std::runtime_error{fmt::format("{} is wrong: {}", name, flaw)};
  std::this_thread::sleep_for(contender.spin);
}

// A turn's first call pays for the last contender's caches and GPU context, so it does not count,
// unless it is so long that this cannot matter.
void take_turn(const Contender& contender, std::vector<Milliseconds>& times) {
  Milliseconds spent = contender.run();
  if (spent >= turn_length) times.push_back(spent);
  for (std::size_t call = 1; call < calls_in_turn && spent < turn_length; ++call) {
    times.push_back(contender.run());
    spent += times.back();
  }
  std::this_thread::sleep_for(contender.spin);
}

}  // namespace

std::vector<std::size_t> sample_indices(std::size_t count) {
  std::mt19937_64 random{count};
  std::vector<std::size_t> indices{0, count - 1};
  while (indices.size() < sampled_entries) indices.push_back(random() % count);
  return indices;
}

void Race::enter(const std::string& name, Contender contender, const Answer& answer) {
  check_result(name, contender, answer);
  enter_checked(name, std::move(contender));
}

void Race::enter_checked(const std::string& name, Contender contender) {
  contenders_[name] = std::move(contender);
}

std::map<std::string, Milliseconds> Race::run(unsigned rounds) const {
  std::map<std::string, std::vector<Milliseconds>> samples;
  for (unsigned round = 0; round < rounds; ++round) {
    for (const auto& [name, contender] : contenders_) take_turn(contender, samples[name]);
  }

  std::map<std::string, Milliseconds> medians;
  for (auto& [name, times] : samples) {
    std::sort(times.begin(), times.end());
    medians[name] = times[times.size() / 2];
  }
  return medians;
}

}  // namespace peers
