#include <algorithm>

#include <fmt/core.h>
#include <weft/version.hpp>

#include "base/hash.hpp"
#include "device/quirks.hpp"
#include "profile/probe.hpp"
#include "profile/roofs_file.hpp"
#include "runtime/context.hpp"

namespace weft {
namespace profile {
namespace {

void measure_launches(BenchContext& bench, const Program& program, roofline::Roofs& roofs) {
  const Kernel kernel = program.kernel("count_launch");
  const auto counter = bench.queue.upload(std::vector<Word>{0});
  Word launches = 0;
  const auto launch = [&] {
    bench.queue.launch(kernel, Grid{1}, Block{1}, counter);
    ++launches;
  };
  roofs.launch_interval_us = 1e6 * bench.median_seconds(launch);
  std::vector<double> latencies(201);
  for (double& latency : latencies) latency = 1e6 * bench.seconds(launch);
  roofs.launch_latency_us = median(std::move(latencies));
  check_words("launches", bench.queue.download(counter), [&](std::size_t) { return launches; });
}

roofline::Roofs measure_roofs(BenchContext& bench) {
  const auto append = [](auto& all, const auto& more) {
    all.insert(all.end(), more.begin(), more.end());
  };
  std::vector<Define> defines = compute_defines(bench);
  append(defines, memory_defines(bench));
  const Program program = bench.build("roofs.cl", std::move(defines));

  roofline::Roofs roofs{.device = bench.device().name, .driver = bench.device().driver_version};
  std::vector<Probe> probes = compute_probes(bench, program, roofs);
  append(probes, memory_probes(bench, program, roofs));
  append(probes, transfer_probes(bench, roofs));
  run_probes(bench, probes);
  probes.clear();
  measure_launches(bench, program, roofs);

  // A device that only imitates f16 works faster on it as f32.
  const double f32_gflops = roofs.compute.front().gflops;
  std::erase_if(roofs.compute, [&](const roofline::ComputeRoof& roof) {
    return roof.type == Scalar::f16 && roof.gflops < f32_gflops;
  });
  add_tensor_roofs(bench, roofs);
  return roofs;
}

/// Of all that Weft can see to change the roofs.
std::string roofs_key(const Queue& queue) {
  const DeviceInfo& device = queue.device().info();
  std::string parts = fmt::format("roofs {} {} {} {}", roofs_version, version(),
                                  device.compute_units, may_use_wgmma(queue));
  const auto add = [&](std::string_view part) {
    parts += fmt::format(" {}:{}", part.size(), part);
  };
  for (const std::string& part :
       {device.name, device.version, device.driver_version, device.platform.version}) {
    add(part);
  }
  for (const KeyPart& variable : device::code_environment(device::find_quirks(device.platform)))
    add(variable.name + '=' + variable.value);
  for (const char* file : {"roofs.cl", "mma.cl", "wgmma.cl"}) add(profile_source(file).text);
  return base::digest(parts);
}

}  // namespace
}  // namespace profile

roofline::Roofs roofline::measure(const Queue& queue) {
  profile::BenchContext bench{queue};
  Roofs measured = profile::measure_roofs(bench);
  runtime::core_of(queue.context())
      ->cache.save_roofs(profile::roofs_key(queue), profile::encode_roofs(measured));
  return measured;
}

roofline::Roofs roofline::roofs(const Queue& queue) {
  const runtime::ContextCore& context = *runtime::core_of(queue.context());
  if (const auto text = context.cache.load_roofs(profile::roofs_key(queue))) {
    try {
      return profile::decode_roofs(*text);
    } catch (const FileError& error) {
      context.log.warn("measuring the device's roofs again: {}", error.what());
    }
  }
  return measure(queue);
}

}  // namespace weft
