#include "layer/session.hpp"

#include "exec/tally.hpp"
#include "program/record.hpp"

namespace weft::layer {
namespace {

/// One for the process, so that trouble with the cache costs one warning.
struct SharedStore {
  base::Logger log{};
  cache::Store store{{}, log};
};

Context wrap_devices(cl_context context, std::span<const cl_device_id> handles) {
  static const auto* const shared = new SharedStore;
  std::vector<Device> devices;
  for (cl_device_id handle : handles) devices.push_back(Device::retain(handle));
  auto state = std::make_shared<runtime::ContextState>();
  state->core = std::make_shared<runtime::ContextCore>(
      cl::Context{context, true}, std::move(devices), ContextOptions{.log = {LogLevel::off}});
  state->core->log = shared->log;
  state->core->cache = shared->store;
  return Context{std::move(state)};
}

}  // namespace

Session::Session(cl_context context, std::span<const cl_device_id> devices)
    : devices_{devices.begin(), devices.end()}, context_{wrap_devices(context, devices)} {}

std::optional<Session> Session::open(cl_context context, std::span<const cl_device_id> devices) {
  try {
    return Session{context, devices};
  } catch (const Error& error) {
    base::Logger{}.warn("leaving a build to the driver: {}", error.what());
    return std::nullopt;
  }
}

cl::Program Session::load(std::span<const std::string> binaries, bool is_executable,
                          const char* options) const {
  std::vector<std::size_t> sizes;
  std::vector<const unsigned char*> starts;
  for (const std::string& binary : binaries) {
    if (binary.empty()) return {};
    sizes.push_back(binary.size());
    starts.push_back(reinterpret_cast<const unsigned char*>(binary.data()));
  }
  const auto count = static_cast<cl_uint>(devices_.size());
  cl_int status = CL_SUCCESS;
  cl::Program program{clCreateProgramWithBinary(core().handle.get(), count, devices_.data(),
                                                sizes.data(), starts.data(), nullptr, &status)};
  if (status == CL_SUCCESS && is_executable)
    status = clBuildProgram(program.get(), count, devices_.data(), options, nullptr, nullptr);
  return status == CL_SUCCESS ? program : cl::Program{};
}

void Session::publish(BuildRecord record, std::string_view source) const {
  record.duration = std::chrono::steady_clock::now() - start_;
  program::publish_record(core(), record, start_, source);
  add_to_tally(record);
}

void add_to_tally(const BuildRecord& record) {
  using enum tally::Mark;
  tally::add(!record.ok                          ? failure
             : record.cache == CacheResult::hit  ? hit
             : record.cache == CacheResult::miss ? miss
                                                 : uncached);
}

std::vector<cl_device_id> devices_of(cl_program program) {
  return ask(clGetProgramInfo, program, CL_PROGRAM_DEVICES).values<cl_device_id>();
}

std::vector<cl_device_id> devices_of(cl_context context) {
  return ask(clGetContextInfo, context, CL_CONTEXT_DEVICES).values<cl_device_id>();
}

cl_program_binary_type binary_type_of(cl_program program, cl_device_id device) {
  return ask(clGetProgramBuildInfo, program, device, CL_PROGRAM_BINARY_TYPE)
      .value<cl_program_binary_type>();
}

}  // namespace weft::layer
