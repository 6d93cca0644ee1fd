// Both ends of a probe. The child reports facts as it learns them, each a name and a value that
// end in null bytes, and announces each step before it takes it.
#include "device/doctor_probe.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <future>

#include <fmt/core.h>
#include <weft/device.hpp>

#include "base/embedded.hpp"
#include "base/path.hpp"
#include "base/shared_library.hpp"
#include "base/text.hpp"
#include "device/device.hpp"
#include "device/identity.hpp"
#include "device/loader.hpp"
#include "device/lone_driver.hpp"
#include "device/workarounds.hpp"

namespace weft::device {
namespace {

constexpr std::size_t test_items = 64;
/// A request is "DEPTH:SCOPE:SUBJECT". The subject is a library, or for all drivers a selector.
constexpr std::array<std::string_view, 3> depth_words{"list", "context", "kernels"};
constexpr std::string_view all_drivers = "all";
constexpr std::string_view bound_lazily = "lazy";
constexpr std::string_view bound_at_once = "now";
constexpr std::string_view past_loader = "direct";
constexpr std::array probe_scopes{all_drivers, bound_lazily, bound_at_once, past_loader};

void tell(std::string_view fact, std::string_view value = {}) {
  constexpr std::size_t longest = 4096;
  base::report_to_parent(fmt::format("{0}{2}{1}{2}", fact, value.substr(0, longest), '\0'));
}

void tell_step(std::string_view doing, const Device& device) {
  tell("step", fmt::format("{} on '{}'", doing, device.info().name));
}

std::string library_of(const Device& device) {
  return base::to_text(base::library_holding(driver_address(device.state()->platform)));
}

std::optional<base::SharedLibrary> load_driver(const std::string& name, bool binds_now) {
  tell("step", "loading");
  try {
    const base::SharedLibrary library{name, {.binds_now = binds_now, .searches_everywhere = true}};
    tell("path", base::to_text(library.path()));
    if (library.exports("clGetExtensionFunctionAddress")) return library;
  } catch (const base::LoadError& error) {
    tell("load error", error.what());
    tell("load fault", std::string(1, static_cast<char>('0' + static_cast<int>(error.fault))));
  }
  return std::nullopt;
}

std::vector<Device> list_devices() {
  std::vector<Device> found;
  for (const Platform& platform : platforms()) {
    tell("platform", platform.info.name);
    tell("platform failure", platform.problem);
    if (SkipList{}.has(platform)) tell("left out");
    for (const Device& device : platform.devices) {
      tell("device", device.info().name);
      tell("device library", library_of(device));
      if (device.info().type == DeviceType::gpu) {
        tell("gpu",
             std::to_string(cl::Device{device.native(), true}.getInfo<CL_DEVICE_VENDOR_ID>()));
      }
      found.push_back(device);
    }
  }
  tell("listed");
  return found;
}

/// A way in which a known compiler goes wrong, and the kernel of reflect/doctor.cl that shows it.
struct CompilerFault {
  const char* kernel;
  std::size_t group_items;
  std::string_view effect;
};
constexpr CompilerFault compiler_faults[] = {
    {"keeps_order", 32, "a work-item's own loads and stores may change places"},
    {"keeps_value", 2, "a value that was loaded before a barrier may be loaded again after it"},
    {"runs_once", 1, "a group that is one work-item wide may run parts of a kernel twice"}};

void checked(cl_int status, const char* call) {
  check(status, call, "testing it");
}

/// What is wrong with the kernel's output, if anything.
std::string check_test_kernel(const cl::CommandQueue& queue, const cl::Program& program,
                              const cl::Buffer& out, const char* name, const cl::NDRange& group) {
  cl_int status = CL_SUCCESS;
  cl::Kernel kernel{program, name, &status};
  checked(status, "clCreateKernel");
  checked(kernel.setArg(0, out), "clSetKernelArg");
  checked(kernel.setArg(1, cl_uint{3}), "clSetKernelArg");
  checked(queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange{test_items}, group),
          "clEnqueueNDRangeKernel");
  std::array<cl_uint, test_items> values{};
  checked(queue.enqueueReadBuffer(out, CL_TRUE, 0, sizeof values, values.data()),
          "clEnqueueReadBuffer");
  for (cl_uint i = 0; i < values.size(); ++i) {
    if (values[i] != 3 * i + 1)
      return fmt::format("element {} is {}, not {}", i, values[i], 3 * i + 1);
  }
  return {};
}

/// Goes to the driver directly, so that neither Weft's cache nor its runtime can be the cause. The
/// workarounds are in place, as they are for any program.
void run_test_kernels(const Device& device) {
  const DeviceState& state = *device.state();
  const cl::Device& handle = state.handle;
  cl_int status = CL_SUCCESS;

  tell_step("making a context", device);
  avoid_compiler_faults(state);
  const cl::Context context{handle, nullptr, nullptr, nullptr, &status};
  checked(status, "clCreateContext");
  const cl::CommandQueue queue{clCreateCommandQueue(context.get(), handle.get(), 0, &status)};
  checked(status, "clCreateCommandQueue");

  tell_step("building a kernel", device);
  if (!device.info().has_compiler)
    throw Error{"its driver has no compiler, so it runs only programs that are in the cache"};
  const std::string source = text_for_compiler(
      state, std::string{base::embedded_file("weft/reflect/doctor.cl").value_or("")});
  const cl::Program program{context, source, false, &status};
  checked(status, "clCreateProgramWithSource");
  const std::string flags = driver_cache_salt(state.quirks, compiler_settings(state));
  status = clBuildProgram(program.get(), 0, nullptr, flags.c_str(), nullptr, nullptr);
  if (status != CL_SUCCESS) tell("log", program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(handle));
  checked(status, "clBuildProgram");

  tell_step("running a kernel", device);
  const cl::Buffer out{context, CL_MEM_READ_WRITE, 3 * test_items * sizeof(cl_uint), nullptr,
                       &status};
  checked(status, "clCreateBuffer");
  const std::string wrong = check_test_kernel(queue, program, out, "plain", cl::NullRange);
  if (!wrong.empty()) throw Error{"it computes wrongly: " + wrong};
  for (const auto& [kernel, group_items, effect] : compiler_faults) {
    if (group_items > device.info().max_group_items) continue;
    avoid_group_faults(state, Extent{group_items}, true);
    if (!check_test_kernel(queue, program, out, kernel, cl::NDRange{group_items}).empty())
      tell("compiler fault", effect);
  }
}

void test_devices(const std::vector<Device>& all) {
  for (const Device& device : all) {
    tell("next test");
    try {
      run_test_kernels(device);
      tell("works");
    } catch (const Error& error) {
      tell("failure", error.what());
    }
  }
}

void try_selector(const std::string& selector, ProbeDepth depth) {
  try {
    const Device device = select_device(selector);
    tell("selected", device.info().name);
    tell("selected library", library_of(device));
    if (depth != ProbeDepth::context) return;
    tell_step("making a context", device);
    const cl::Context context{device.state()->handle};
  } catch (const NoDeviceError& error) {
    tell("selection error", error.what());
  }
}

ProbedDevice* nth_device(Probe& probe, std::size_t index) {
  for (ProbedPlatform& platform : probe.platforms) {
    if (index < platform.devices.size()) return &platform.devices[index];
    index -= platform.devices.size();
  }
  return nullptr;
}

/// A driver can scribble on the child, so facts in an impossible order are passed over.
Probe read_probe(base::ChildResult child) {
  Probe probe{.child = std::move(child)};
  std::string_view rest = probe.child.report;
  const auto next_field = [&] {
    const std::string_view field = rest.substr(0, rest.find('\0'));
    rest.remove_prefix(std::min(field.size() + 1, rest.size()));
    return field;
  };
  std::size_t tests = 0;
  while (!rest.empty()) {
    const std::string_view fact = next_field();
    const std::string value{next_field()};
    if (fact == "step") probe.step = value;
    if (fact == "path") probe.path = value;
    if (fact == "load error") probe.load_error = value;
    if (fact == "load fault") probe.load_fault = static_cast<base::LoadFault>(value[0] - '0');
    if (fact == "is driver") probe.is_driver = true;
    if (fact == "listed") probe.listed = true;
    if (fact == "finished") probe.finished = true;
    if (fact == "selected") probe.selected.name = value;
    if (fact == "selected library") probe.selected.library = value;
    if (fact == "selection error") probe.selection_error = value;
    if (fact == "platform") probe.platforms.push_back({value});
    if (fact == "next test") ++tests;
    if (probe.platforms.empty()) continue;

    ProbedPlatform& platform = probe.platforms.back();
    if (fact == "platform failure") platform.failure = value;
    if (fact == "device") platform.devices.push_back({value});
    if (fact == "left out") platform.is_left_out = true;
    if (fact == "device library" && !platform.devices.empty())
      platform.devices.back().library = value;
    if (fact == "gpu" && !platform.devices.empty()) {
      std::from_chars(value.data(), value.data() + value.size(),
                      platform.devices.back().gpu_vendor);
    }
    if (ProbedDevice* tested = nth_device(probe, tests - 1)) {
      if (fact == "works") tested->works = true;
      if (fact == "failure") tested->failure = value;
      if (fact == "log") tested->log = value;
      if (fact == "compiler fault") tested->compiler_faults.push_back(value);
    }
  }
  return probe;
}

Probe start_probe(ProbeDepth depth, std::string_view scope, const std::string& subject,
                  std::vector<std::string> environment, const DoctorOptions& options) {
  std::vector<std::string> arguments = options.probe_command;
  // As one word, so that no library's name can pass for an option of the program's.
  arguments.push_back(
      fmt::format("{}:{}:{}", depth_words[static_cast<std::size_t>(depth)], scope, subject));
  Probe probe =
      read_probe(base::run_child({arguments, std::move(environment), options.time_limit}));
  if (probe.step.empty()) {
    const bool slow = probe.child.end == base::ChildResult::End::timed_out;
    throw Error{
        fmt::format("'{}' did not start a probe{} {}", base::join(options.probe_command, " "),
                    slow ? " in time" : "", base::trim(probe.child.output)),
        slow ? "allow it more time" : "it must pass its last argument to weft::run_probe"};
  }
  return probe;
}

void serve_probe(ProbeDepth depth, std::string_view scope, const std::string& subject) {
  const auto driver =
      scope == all_drivers ? std::nullopt : load_driver(subject, scope != bound_lazily);
  if (scope == all_drivers || driver) {
    tell("is driver");
    tell("step", "starting and listing devices");
    if (scope == past_loader) bypass_loader(*driver);
    const std::vector<Device> found = list_devices();
    if (scope == all_drivers) try_selector(subject, depth);
    if (depth == ProbeDepth::kernels) test_devices(found);
  }
  tell("step", "shutting down");
  tell("finished");
}

}  // namespace

std::vector<ProbedDevice> Probe::devices() const {
  std::vector<ProbedDevice> all;
  for (const ProbedPlatform& platform : platforms) {
    all.insert(all.end(), platform.devices.begin(), platform.devices.end());
  }
  return all;
}

std::optional<ProbedDevice> Probe::find(const ProbedDevice& device) const {
  for (const ProbedDevice& own : devices()) {
    if (own.name == device.name && own.library == device.library) return own;
  }
  return std::nullopt;
}

void check_options(const DoctorOptions& options) {
  if (options.probe_command.empty() || options.time_limit.count() <= 0) {
    throw InvalidArgument{"the doctor needs a probe command and a time limit above zero"};
  }
}

Probe probe_driver(const std::string& library, const IcdLoader& loader, ProbeDepth depth,
                   const DoctorOptions& options, std::vector<std::string> environment) {
  if (loader.reads_keys)
    return start_probe(depth, past_loader, library, std::move(environment), options);
  // Either loader then loads this library alone: ocl-icd takes it from the first variable, and
  // Khronos's finds no folder there and takes it from the second.
  environment.push_back("OCL_ICD_VENDORS=" + library);
  environment.push_back("OCL_ICD_FILENAMES=" + library);
  return start_probe(depth, loader.is_ocl_icd ? bound_lazily : bound_at_once, library,
                     std::move(environment), options);
}

std::vector<TriedDriver> try_drivers(const std::vector<Registration>& registrations,
                                     const IcdLoader& loader, ProbeDepth depth,
                                     const DoctorOptions& options) {
  constexpr std::size_t at_once = 8;
  std::vector<std::future<Probe>> probes;
  for (const Registration& registration : registrations) {
    if (probes.size() >= at_once) probes[probes.size() - at_once].wait();
    probes.push_back(std::async(std::launch::async, [&, library = registration.library] {
      return probe_driver(library, loader, depth, options);
    }));
  }
  std::vector<TriedDriver> tried(probes.size());
  for (std::size_t i = 0; i < tried.size(); ++i) tried[i] = {registrations[i], probes[i].get()};
  return tried;
}

Probe probe_all_drivers(ProbeDepth depth, const DoctorOptions& options) {
  return start_probe(depth, all_drivers, options.device, {}, options);
}

}  // namespace weft::device

void weft::run_probe(const std::string& request) {
  for (std::size_t depth = 0; depth < device::depth_words.size(); ++depth) {
    for (const auto scope : device::probe_scopes) {
      const std::string start = fmt::format("{}:{}:", device::depth_words[depth], scope);
      if (!request.starts_with(start) || !base::attach_to_parent()) continue;
      return device::serve_probe(static_cast<device::ProbeDepth>(depth), scope,
                                 request.substr(start.size()));
    }
  }
  throw InvalidArgument{"a probe is for the doctor alone to start", "try 'weft doctor'"};
}
