#include "run_profile.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "operations.hpp"
#include "output.hpp"
#include "roofs.hpp"

namespace weft::cli {
namespace {

/// Sorted, in milliseconds: on the device's clock, unless that gives nonsense.
std::vector<double> warm_launch_times(Queue& queue, const RepeatableLaunch& launch) {
  using Clock = std::chrono::steady_clock;
  constexpr auto budget = std::chrono::milliseconds{500};
  constexpr std::size_t fewest = 3, most = 200;
  constexpr double shortest_ms = 1e-4;

  std::vector<double> times;
  const auto deadline = Clock::now() + budget;
  while (times.size() < fewest || (times.size() < most && Clock::now() < deadline)) {
    restore_arguments(queue, launch.arguments);
    const auto start = Clock::now();
    const double device_ms = launch.run().timing().milliseconds();
    const double host_ms = std::chrono::duration<double, std::milli>{Clock::now() - start}.count();
    times.push_back(device_ms >= shortest_ms && device_ms <= host_ms ? device_ms : host_ms);
  }
  std::ranges::sort(times);
  return times;
}

std::optional<geometry::Occupancy> launch_occupancy(const Device& device,
                                                    const RepeatableLaunch& launch) {
  geometry::KernelLimits limits = launch.kernel.limits();
  if (const auto* blocks = std::get_if<GridBlock>(&launch.geometry))
    limits.local_memory_bytes += blocks->shared_bytes;
  for (const RunArgument& argument : launch.arguments) {
    if (argument.local)
      limits.local_memory_bytes += argument.local->count * argument.local->type.stride();
  }
  const Extent& group = launch.range.local;
  return geometry::occupancy(group[0] * group[1] * group[2], device.limits(), limits);
}

/// The launch's groups, over those that the device holds at once.
double launch_fill(const Device& device, const NDRange& range,
                   const std::optional<geometry::Occupancy>& occupancy) {
  double groups = 1;
  for (unsigned d = 0; d < 3; ++d)
    groups *= static_cast<double>(range.global[d]) / static_cast<double>(range.local[d]);
  const std::size_t per_unit = occupancy ? std::max<std::size_t>(occupancy->blocks_per_unit, 1) : 1;
  return groups / static_cast<double>(per_unit * device.info().compute_units);
}

Scalar arithmetic_type(const WorkOptions& work, const std::vector<RunArgument>& arguments) {
  if (work.dtype) return parse_dtype(*work.dtype);
  const auto holds_doubles = [](const RunArgument& argument) {
    return argument.buffer && argument.parameter.type.scalar == Scalar::f64;
  };
  return std::ranges::any_of(arguments, holds_doubles) ? Scalar::f64 : Scalar::f32;
}

/// A kernel that moves more bytes than its arguments hold meets some of them again in a cache.
double working_set(double bytes, const std::vector<RunArgument>& arguments) {
  double held = 0;
  for (const RunArgument& argument : arguments) {
    if (argument.is_memory()) held += static_cast<double>(argument.host.bytes.size());
  }
  return std::min(bytes, held);
}

std::string describe_occupancy(const RunProfile& profile) {
  if (!profile.occupancy) return "unknown, as the driver does not say what a compute unit holds";
  if (!profile.has_unit) return "1 group on each core";
  return fmt::format("{:.3g}%, with {} groups on each unit, limited by {}",
                     100 * profile.occupancy->fraction, profile.occupancy->blocks_per_unit,
                     to_string(profile.occupancy->limiter));
}

}  // namespace

void WorkOptions::add_to(Command& command) {
  command.option("--flops", flops, "N", "The launch's operations; with --bytes, gives a verdict")
      .option("--bytes", bytes, "N", "The bytes that it must read and write")
      .option("--dtype", dtype, "TYPE",
              "The type of its arithmetic (default: f64 if a buffer has that, else f32)");
}

bool WorkOptions::is_given() const {
  if (!flops && !bytes && !dtype) return false;
  if (!flops || !bytes) {
    throw UsageError{"a verdict needs both --flops and --bytes", "either may be 0, or like 2.5e9"};
  }
  for (const auto& [name, count] : {std::pair{"--flops", *flops}, {"--bytes", *bytes}}) {
    if (!std::isfinite(count) || count < 0)
      throw UsageError{fmt::format("{} must be 0 or more, not {}", name, count)};
  }
  if (*flops == 0 && *bytes == 0) throw UsageError{"--flops and --bytes cannot both be 0"};
  if (dtype) parse_dtype(*dtype);
  return true;
}

RunProfile profile_launch(Queue& queue, const RepeatableLaunch& launch, const WorkOptions& work) {
  const Device& device = queue.device();
  const std::vector<double> times = warm_launch_times(queue, launch);
  RunProfile profile{.repeats = times.size(),
                     .occupancy = launch_occupancy(device, launch),
                     .has_unit = device.limits().unit.has_value()};
  profile.point = {.flops = *work.flops,
                   .bytes = *work.bytes,
                   .type = arithmetic_type(work, launch.arguments),
                   .milliseconds = times[times.size() / 2],
                   .working_set_bytes = working_set(*work.bytes, launch.arguments),
                   .fill = launch_fill(device, launch.range, profile.occupancy)};
  if (const auto roofs = roofs_or_warning(queue))
    profile.verdict = roofline::judge(*roofs, profile.point);
  return profile;
}

Json run_profile_json(const RunProfile& profile) {
  const roofline::Point& point = profile.point;
  const auto& occupancy = profile.occupancy;
  Json fields{{"median_ms", point.milliseconds},
              {"repeats", profile.repeats},
              {"dtype", to_string(point.type)},
              {"gflops", point.flops / point.milliseconds / 1e6},
              {"gbytes_per_s", point.bytes / point.milliseconds / 1e6},
              {"blocks_per_unit", occupancy ? Json(occupancy->blocks_per_unit) : Json{}},
              {"occupancy", occupancy ? Json(occupancy->fraction) : Json{}},
              {"limiter", occupancy ? Json(to_string(occupancy->limiter)) : Json{}},
              {"fill", point.fill}};
  fields.update(verdict_json(profile.verdict));
  return fields;
}

void print_run_profile(const RunProfile& profile) {
  const roofline::Point& point = profile.point;
  print("time       {} ms, the median of {} warm launches\n", rough_number(point.milliseconds),
        profile.repeats);
  print("rate       {} GFLOP/s in {}, {} GB/s\n",
        rough_number(point.flops / point.milliseconds / 1e6), to_string(point.type),
        rough_number(point.bytes / point.milliseconds / 1e6));
  print("occupancy  {}\n", describe_occupancy(profile));
  if (!profile.verdict) return;
  print("intensity  {} FLOP/B; the roofs meet at {}\n", rough_number(profile.verdict->intensity),
        rough_number(profile.verdict->roof_gflops / profile.verdict->roof_gbytes_per_s));
  print("verdict    {}\n", profile.verdict->text);
}

}  // namespace weft::cli
