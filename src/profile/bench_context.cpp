#include "profile/bench_context.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>

#include <fmt/core.h>

#include "base/embedded.hpp"
#include "device/quirks.hpp"
#include "dispatch/operation.hpp"
#include "program/source_frontend.hpp"

namespace weft::profile {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

/// Drivers report the cache of one core complex, or of one compute unit, so the units count too.
std::size_t bytes_beyond_caches(const DeviceInfo& device) {
  const std::size_t wanted =
      std::clamp(std::max(8 * device.cache_bytes, 16 * mebibyte * device.compute_units),
                 256 * mebibyte, 1024 * mebibyte);
  return std::bit_floor(
      std::min({wanted, device.max_allocation_bytes, device.global_memory_bytes / 4}));
}

}  // namespace

BenchContext::BenchContext(const Queue& callers)
    : queue{callers.context(), callers.device()},
      is_cpu{dispatch::needs_cpu({}, device()).empty()},
      is_simulator{device::find_quirks(device().platform).is_simulator},
      large_bytes{is_simulator ? mebibyte / 32 : bytes_beyond_caches(device())} {}

Source profile_source(std::string_view file) {
  const std::string path = fmt::format("weft/profile/{}", file);
  return {std::string{base::embedded_file(path).value()}, path};
}

Program BenchContext::build(std::string_view file, std::vector<Define> defines) const {
  const BuildOptions options{.defines = std::move(defines), .flags = {"-w"}};
  return program::build(
      context(), program::SourceFrontend{profile_source(file), options, program::TypeProbe::skip});
}

std::size_t BenchContext::group_for(const Kernel& kernel, std::size_t wanted) const {
  return std::bit_floor(std::min(
      {wanted, kernel.limits(queue.device()).max_group_items, device().max_group_extent[0]}));
}

GridBlock BenchContext::one_wave(const Kernel& kernel) const {
  if (is_cpu) return {Grid{device().compute_units}, Block{1}};
  // They hide memory's latency, and leave each work-item 64 registers on most GPUs.
  constexpr std::size_t groups_per_unit = 4;
  return {Grid{groups_per_unit * device().compute_units}, Block{group_for(kernel)}};
}

double BenchContext::seconds(const Action& enqueue) {
  const auto start = std::chrono::steady_clock::now();
  enqueue();
  queue.finish();
  return std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count();
}

double BenchContext::median_seconds(const Action& enqueue) {
  constexpr double warm_up_seconds = 0.005;
  constexpr double batch_seconds = 0.001;
  constexpr double budget_seconds = 0.02;
  constexpr std::size_t fewest_batches = 5;

  queue.finish();
  double last = seconds(enqueue);
  for (double spent = last; spent < warm_up_seconds; spent += last) last = seconds(enqueue);
  const double calls = std::ceil(batch_seconds / last);

  std::vector<double> times;
  for (double spent = 0; times.size() < fewest_batches || spent < budget_seconds;) {
    const double batch = seconds([&] {
      for (int call = 0; call < calls; ++call) enqueue();
    });
    times.push_back(batch / calls);
    spent += batch;
  }
  return median(std::move(times));
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

void check_words(std::string_view what, std::span<const Word> words,
                 const std::function<Word(std::size_t)>& expected) {
  const auto check = [&](std::size_t index) {
    if (words[index] == expected(index)) return;
    throw Error{fmt::format("cannot measure {}: word {} of the result is {}, not {}", what, index,
                            words[index], expected(index)),
                "the driver may compile it wrongly; try 'weft selftest'"};
  };
  constexpr std::size_t samples = 1000;
  const std::size_t step = words.size() / samples | 1;  // Odd, so that it meets every component.
  for (std::size_t index = 0; index < words.size(); index += step) check(index);
  check(words.size() - 1);
}

}  // namespace weft::profile
