#include <weft/doctor.hpp>

#include <algorithm>
#include <future>
#include <set>

#include <fmt/core.h>
#include <weft/cache.hpp>

#include "base/shared_library.hpp"
#include "base/text.hpp"
#include "device/doctor_vendors.hpp"
#include "device/doctor_verdict.hpp"
#include "device/opencl.hpp"

namespace weft::device {
namespace {

void add_findings(Diagnosis& diagnosis, const std::vector<Finding>& findings) {
  diagnosis.findings.insert(diagnosis.findings.end(), findings.begin(), findings.end());
}

/// Side by side, so that several drivers that hang cost the time of one.
std::vector<TriedDriver> try_drivers(const std::vector<Registration>& registrations,
                                     const IcdLoader& loader, const DoctorOptions& options) {
  constexpr std::size_t at_once = 8;
  std::vector<std::future<Probe>> probes;
  for (const Registration& registration : registrations) {
    if (probes.size() >= at_once) probes[probes.size() - at_once].wait();
    probes.push_back(std::async(std::launch::async, [&, library = registration.library] {
      return probe_driver(library, !loader.is_ocl_icd, options);
    }));
  }
  std::vector<TriedDriver> tried(probes.size());
  for (std::size_t i = 0; i < tried.size(); ++i) tried[i] = {registrations[i], probes[i].get()};
  return tried;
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
    if (!library_is_absent(driver))
      accounted_for.insert(driver_family(driver.registration.library));
  }
  std::vector<Registration> candidates;
  for (const std::string& library : usual_driver_libraries()) {
    if (!accounted_for.contains(driver_family(library))) candidates.push_back({.library = library});
  }

  std::vector<Finding> findings;
  for (const TriedDriver& driver : try_drivers(candidates, loader, options)) {
    if (library_is_absent(driver)) continue;
    if (accounted_for.insert(driver_family(driver.registration.library)).second) {
      findings.push_back(judge_unregistered(driver, registry.folder));
    }
  }
  return findings;
}

/// Gives the drivers as they behaved alone.
std::vector<TriedDriver> examine_drivers(const IcdLoader& loader, const DoctorOptions& options,
                                         Diagnosis& diagnosis) {
  const DriverRegistry registry = read_registry(loader);
  diagnosis.findings.push_back(
      {Finding::Level::ok, "loader", loader.library,
       fmt::format("{} loads the drivers, with .icd files in {}",
                   loader.is_ocl_icd ? "ocl-icd" : "Khronos's loader", registry.folder.string())});
  add_findings(diagnosis, registry.findings);

  auto together = std::async(std::launch::async, [&] { return probe_all_drivers(false, options); });
  std::vector<TriedDriver> drivers = try_drivers(registry.drivers, loader, options);
  add_findings(diagnosis, judge_drivers(drivers));
  add_findings(diagnosis, find_unregistered(drivers, registry, loader, options));
  add_findings(diagnosis, judge_together(together.get(), drivers, registry));
  return drivers;
}

/// For a driver or a simulator that is linked or preloaded in the loader's place.
std::vector<TriedDriver> examine_sole_driver(const std::filesystem::path& library,
                                             const DoctorOptions& options, Diagnosis& diagnosis) {
  diagnosis.findings.push_back({Finding::Level::note, "loader", library,
                                "this library is a driver itself, so no .icd file is read"});
  const Registration registration{library, library,
                                  "to leave it out, take it off LD_PRELOAD and LD_LIBRARY_PATH"};
  std::vector<TriedDriver> drivers{{registration, probe_all_drivers(true, options)}};
  add_findings(diagnosis, judge_drivers(drivers));
  if (drivers[0].probe.finished) add_findings(diagnosis, judge_together(drivers[0].probe, drivers));
  return drivers;
}

Finding examine_cache(const CacheOptions& options) {
  const Cache cache{options};
  const std::string folder = cache.directory().empty() ? "cache" : cache.directory().string();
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
  if (options.probe_command.empty() || options.time_limit.count() <= 0) {
    throw InvalidArgument{"the doctor needs a probe command and a time limit above zero"};
  }
  const device::IcdLoader loader =
      device::inspect_loader(base::library_holding(reinterpret_cast<void*>(&clGetPlatformIDs)));
  Diagnosis diagnosis;
  const std::vector<device::TriedDriver> drivers =
      loader.loads_drivers ? device::examine_drivers(loader, options, diagnosis)
                           : device::examine_sole_driver(loader.library, options, diagnosis);

  std::vector<device::ProbedDevice> seen;
  for (const device::TriedDriver& driver : drivers) {
    std::ranges::copy(driver.probe.devices(), std::back_inserter(seen));
  }
  device::add_findings(diagnosis, device::check_hardware(seen));
  diagnosis.findings.push_back(device::examine_cache(options.cache));
  diagnosis.has_working_device = std::ranges::any_of(seen, &device::ProbedDevice::works);
  return diagnosis;
}
