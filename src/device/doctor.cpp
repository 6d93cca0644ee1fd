#include <weft/doctor.hpp>

#include <algorithm>
#include <future>
#include <set>

#include <fmt/core.h>
#include <weft/cache.hpp>

#include "base/path.hpp"
#include "base/text.hpp"
#include "device/doctor_cache.hpp"
#include "device/doctor_keys.hpp"
#include "device/doctor_vendors.hpp"
#include "device/doctor_verdict.hpp"
#include "device/entry_points.hpp"
#include "device/loader.hpp"

namespace weft::device {
namespace {

void add_findings(Diagnosis& diagnosis, const std::vector<Finding>& findings) {
  diagnosis.findings.insert(diagnosis.findings.end(), findings.begin(), findings.end());
}

std::vector<Finding> find_unregistered(std::span<const TriedDriver> registered,
                                       const DriverRegistry& registry, const IcdLoader& loader,
                                       const DoctorOptions& options) {
  std::set<std::string> accounted_for;
  for (const std::string& library : registry.hidden_libraries) {
    accounted_for.insert(driver_family(library));
  }
  for (const TriedDriver& driver : registered) {
    // A stale .icd file does not count: the driver may be there under a newer name.
    if (driver.probe.load_fault != base::LoadFault::absent)
      accounted_for.insert(driver_family(driver.registration.library));
  }
  std::vector<Registration> candidates;
  for (const std::string& library : usual_driver_libraries()) {
    const Registration candidate{.library = library};
    if (!accounted_for.contains(driver_family(library)) && !SkipList{}.has(candidate))
      candidates.push_back(candidate);
  }

  std::vector<Finding> findings;
  for (const TriedDriver& driver : try_drivers(candidates, loader, ProbeDepth::kernels, options)) {
    if (driver.probe.load_fault == base::LoadFault::absent) continue;
    if (accounted_for.insert(driver_family(driver.registration.library)).second) {
      findings.push_back(diagnose_unregistered(driver, registry.folder));
    }
  }
  return findings;
}

/// The drivers that the loader has found in ways of its own.
std::vector<Registration> find_unlisted(const Probe& together,
                                        std::span<const TriedDriver> listed) {
  std::vector<Registration> unlisted;
  for (const ProbedDevice& device : together.devices()) {
    const auto shows_it = [&](const TriedDriver& driver) {
      return driver.probe.path == device.library || driver.probe.find(device);
    };
    if (std::ranges::none_of(listed, shows_it) &&
        std::ranges::count(unlisted, device.library, &Registration::library) == 0) {
      unlisted.push_back(unlisted_driver(device.library));
    }
  }
  return unlisted;
}

std::string describe_loader(const IcdLoader& loader, const DriverRegistry& registry) {
  if (loader.reads_keys) return "Khronos's loader loads the drivers that the registry names";
  return fmt::format("{} loads the drivers, with .icd files in {}",
                     loader.is_ocl_icd ? "ocl-icd" : "Khronos's loader",
                     base::to_text(registry.folder));
}

/// Gives the drivers as they behaved alone.
std::vector<TriedDriver> examine_drivers(const IcdLoader& loader, const DoctorOptions& options,
                                         Diagnosis& diagnosis) {
  DriverRegistry registry = read_registry(loader);
  diagnosis.findings.push_back({Finding::Level::ok, "loader", base::to_text(loader.library),
                                describe_loader(loader, registry)});
  add_findings(diagnosis, registry.findings);
  std::vector<Registration> wanted;
  for (const Registration& driver : registry.drivers) {
    if (SkipList{}.has(driver)) {
      diagnosis.findings.push_back(diagnose_left_out(driver));
      registry.hidden_libraries.push_back(driver.library);
    } else {
      wanted.push_back(driver);
    }
  }

  auto probing_all =
      std::async(std::launch::async, [&] { return probe_all_drivers(ProbeDepth::list, options); });
  std::vector<TriedDriver> drivers = try_drivers(wanted, loader, ProbeDepth::kernels, options);
  const Probe together = probing_all.get();
  if (loader.reads_keys) {
    std::ranges::move(
        try_drivers(find_unlisted(together, drivers), loader, ProbeDepth::kernels, options),
        std::back_inserter(drivers));
    if (registry.drivers.empty() && drivers.empty())
      diagnosis.findings.push_back(diagnose_no_key());
  }
  add_findings(diagnosis, diagnose_drivers(drivers));
  if (!loader.reads_keys)
    add_findings(diagnosis, find_unregistered(drivers, registry, loader, options));
  add_findings(diagnosis, diagnose_together(together, drivers, registry));
  return drivers;
}

/// For what stands in the loader's place: a driver, a simulator, Apple's framework or Wine's
/// bridge.
std::vector<TriedDriver> examine_sole_driver(const IcdLoader& loader, const DoctorOptions& options,
                                             Diagnosis& diagnosis) {
  const std::string library = base::to_text(loader.library);
  std::string nature = "this library is a driver itself, so no .icd file is read";
  std::string way_out = "to leave it out, take it off LD_PRELOAD and LD_LIBRARY_PATH";
  if (loader.is_wine) {
    nature = "Wine passes calls on to the host's drivers, so the registry is not read";
    way_out = "'weft doctor' on the host says more";
  } else if (base::is_windows) {
    nature = "this library is a driver itself, so the registry is not read";
    way_out = "to leave it out, remove it from the program's folder";
  } else if (base::is_macos) {
    way_out = "Apple's drivers come with macOS; for others, link Khronos's loader";
  }
  diagnosis.findings.push_back({Finding::Level::note, "loader", library, nature});
  std::vector<TriedDriver> drivers{
      {{library, library, way_out}, probe_all_drivers(ProbeDepth::kernels, options)}};
  add_findings(diagnosis, diagnose_drivers(drivers));
  if (drivers[0].probe.finished)
    add_findings(diagnosis, diagnose_together(drivers[0].probe, drivers));
  return drivers;
}

Finding examine_cache(const CacheOptions& options) {
  const Cache cache{options};
  const std::string folder = cache.directory().empty() ? "cache" : base::to_text(cache.directory());
  if (!cache.enabled()) {
    return {Finding::Level::note, "cache", folder, "the cache is off, so every run compiles",
            "to use it: unset WEFT_CACHE"};
  }
  if (const std::string problem = cache.problem(); !problem.empty()) {
    const std::size_t advice = std::min(problem.find('\n'), problem.size());
    return {Finding::Level::warning, "cache", folder, problem.substr(0, advice),
            std::string{base::trim(problem.substr(advice))}};
  }
  return {Finding::Level::ok, "cache", folder,
          fmt::format("the cache is usable, up to {}", base::format_bytes(cache.max_bytes()))};
}

}  // namespace
}  // namespace weft::device

weft::Diagnosis weft::diagnose(const DoctorOptions& options) {
  device::check_options(options);
  if (const device::MissingLoader& missing = device::missing_loader()) {
    return {{{Finding::Level::error, "no-loader", "loader", missing.problem, missing.advice},
             device::examine_cache(options.cache)}};
  }
  const device::IcdLoader loader = device::own_loader();
  Diagnosis diagnosis;
  const std::vector<device::TriedDriver> drivers =
      loader.loads_drivers ? device::examine_drivers(loader, options, diagnosis)
                           : device::examine_sole_driver(loader, options, diagnosis);

  std::vector<device::ProbedDevice> seen;
  for (const device::TriedDriver& driver : drivers) {
    std::ranges::copy(driver.probe.devices(), std::back_inserter(seen));
    auto damage = device::examine_driver_cache(driver, loader, options);
    if (damage) diagnosis.findings.push_back(std::move(*damage));
  }
  if (!loader.is_wine) device::add_findings(diagnosis, device::check_hardware(seen));
  diagnosis.findings.push_back(device::examine_cache(options.cache));
  diagnosis.has_working_device = std::ranges::any_of(seen, &device::ProbedDevice::works);
  return diagnosis;
}
