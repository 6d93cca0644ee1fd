// clBuildProgram, clCompileProgram and clLinkProgram. A call with wrong arguments goes to the
// driver, to be refused in its own way. Any other returns once it is done and has called back.
#include <algorithm>

#include <fmt/core.h>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "layer/dispatch.hpp"
#include "layer/lowering.hpp"
#include "program/driver.hpp"

namespace weft::layer {
namespace {

using Notify = void(CL_CALLBACK*)(cl_program, void*);
using Origin = TrackedProgram::Origin;

bool has_closed() {
  const std::lock_guard lock{registry().mutex};
  return registry().has_closed;
}

/// The arguments that the three calls share.
struct Request {
  cl_uint device_count;
  const cl_device_id* device_list;
  const char* options;
  Notify notify;
  void* user_data;

  std::string options_text() const { return options != nullptr ? options : ""; }

  /// For those of the devices that it names. Nothing if the arguments are wrong.
  std::optional<Session> open_session(cl_context context,
                                      const std::vector<cl_device_id>& all) const {
    const bool is_malformed = (device_count == 0) != (device_list == nullptr) ||
                              (notify == nullptr && user_data != nullptr);
    if (is_malformed || all.empty() || has_closed()) return std::nullopt;
    std::vector<cl_device_id> chosen;
    for (cl_device_id device : std::span{device_list, device_count}) {
      if (std::ranges::count(all, device) == 0) return std::nullopt;
      if (std::ranges::count(chosen, device) == 0) chosen.push_back(device);
    }
    return Session::open(context, chosen.empty() ? all : chosen);
  }
};

/// The right to build a program, which one thread has at a time.
class BuildTurn {
 public:
  explicit BuildTurn(TrackedProgram& program) : program_{program} {
    const std::lock_guard lock{registry().mutex};
    is_held_ = !std::exchange(program.is_building, true);
    has_kernels_ = program.kernels > 0;
    constants_ = program.spec_constants;
  }
  BuildTurn(const BuildTurn&) = delete;
  BuildTurn& operator=(const BuildTurn&) = delete;
  ~BuildTurn() {
    const std::lock_guard lock{registry().mutex};
    if (is_held_) program_.is_building = false;
  }

  explicit operator bool() const { return is_held_; }
  bool has_kernels() const { return has_kernels_; }
  const SpecBytes& constants() const { return constants_; }

  void publish(Build build) const {
    auto shared = std::make_shared<const Build>(std::move(build));
    const std::lock_guard lock{registry().mutex};
    program_.build.swap(shared);
  }

 private:
  TrackedProgram& program_;
  SpecBytes constants_;
  bool is_held_ = false;
  bool has_kernels_ = false;
};

Subject describe_program(const TrackedProgram& program, const SpecBytes& constants,
                         const std::string& options, const std::vector<Header>& headers) {
  if (program.origin == Origin::source) return describe_source(program.content, options, headers);
  if (program.origin != Origin::module) {
    Subject subject = describe_opaque("<binary>", options, {{"binary", program.content}});
    subject.input.uncertain = "the program brought a binary of its own";
    return subject;
  }
  std::vector<KeyPart> parts{{"module", base::digest(program.content)}};
  for (const auto& [id, bytes] : constants)
    parts.push_back({fmt::format("constant {}", id), base::digest(bytes)});
  return describe_opaque("<module>", options, std::move(parts));
}

/// A build for some devices leaves the others as they were, and one program has to serve them all.
void keep_other_devices(const ProgramView& before, Build& build, const char* options) {
  if (!before.build) return;
  const cl::Program earlier{before.built(), true};
  const bool has_stand_in = build.stand_in.get() != nullptr;
  const cl::Program latest = has_stand_in ? build.stand_in : cl::Program{before.handle, true};
  const auto type = binary_type_of(latest.get(), build.devices.front().device);
  const bool are_one = earlier.get() == latest.get();

  std::vector<Build::OnDevice> all = build.devices;
  for (const Build::OnDevice& other : before.build->devices) {
    if (build.on(other.device) == nullptr && binary_type_of(earlier.get(), other.device) == type)
      all.push_back(other);
  }
  if (all.size() > build.devices.size() && !are_one) {
    std::vector<cl_device_id> devices(all.size());
    std::ranges::transform(all, devices.begin(), &Build::OnDevice::device);
    const Session session{before.tracked->context, devices};
    std::vector<std::string> binaries;
    for (std::size_t i = 0; i < all.size(); ++i) {
      const program::Target target = session.target(i);
      binaries.push_back(
          program::fetch_binary(target, i < build.devices.size() ? latest : earlier));
      program::unshare_folder(program::launch_cache_of(target.device), binaries.back());
    }
    cl::Program joined = session.load(binaries, type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE, options);
    if (joined.get() == nullptr) return;
    build.stand_in = std::move(joined);
  }
  build.devices = std::move(all);
}

using DriverCall = std::function<cl_int(const char* options, Notify notify, void* user_data)>;

/// Nothing if the call is the driver's alone.
std::optional<cl_int> try_step(Step::Kind kind, const ProgramView& program, const Request& request,
                               const std::vector<Header>& headers, const DriverCall& call_driver) {
  if (!program.tracked) return std::nullopt;
  TrackedProgram& tracked = *program.tracked;
  if (tracked.origin == Origin::link)
    return program.has_stand_in() ? std::optional{CL_INVALID_OPERATION} : std::nullopt;
  const auto session = request.open_session(tracked.context, devices_of(program.handle));
  if (!session) return std::nullopt;
  const BuildTurn turn{tracked};
  if (!turn) return CL_INVALID_OPERATION;
  // A program with kernels may not be built again, but only some drivers hold it to that.
  if (turn.has_kernels() && clBuildProgram(program.built(), 0, nullptr, request.options, nullptr,
                                           nullptr) == CL_INVALID_OPERATION) {
    return CL_INVALID_OPERATION;
  }

  const std::string options = request.options_text();
  const Step step{kind, request.options,
                  [&] { return describe_program(tracked, turn.constants(), options, headers); },
                  [&](const char* given) {
                    return DriverResult{call_driver(given, nullptr, nullptr), program.handle};
                  }};
  const auto lower = kind == Step::Kind::build ? build_module : compile_module;
  auto [driver, build] = tracked.origin == Origin::lowered_module
                             ? lower(*session, tracked.content, turn.constants(), options)
                             : run_step(*session, step);
  if (driver.status == CL_SUCCESS) {
    if (!tracked.lowered_kernels.empty()) build.set_lowered_kernels(tracked.lowered_kernels);
    keep_other_devices(program, build, request.options);
  }
  turn.publish(std::move(build));
  return driver.status;
}

cl_int build_or_compile(Step::Kind kind, cl_program program, const Request& request,
                        const std::vector<Header>& headers, const DriverCall& call_driver) {
  const std::optional<cl_int> status =
      try_step(kind, view_of(program), request, headers, call_driver);
  if (!status) return call_driver(request.options, request.notify, request.user_data);
  // Such a call has started no build.
  if (request.notify != nullptr && *status != CL_INVALID_OPERATION)
    request.notify(program, request.user_data);
  return *status;
}

cl_int build_program(cl_program program, cl_uint count, const cl_device_id* devices,
                     const char* options, Notify notify, void* user_data) {
  return build_or_compile(Step::Kind::build, program, {count, devices, options, notify, user_data},
                          {}, [&](const char* given, Notify callback, void* data) {
                            return clBuildProgram(program, count, devices, given, callback, data);
                          });
}

cl_int compile_program(cl_program program, cl_uint count, const cl_device_id* devices,
                       const char* options, cl_uint header_count, const cl_program* header_programs,
                       const char** header_names, Notify notify, void* user_data) {
  const auto call_driver = [&](const char* given, Notify callback, void* data) {
    return clCompileProgram(program, count, devices, given, header_count, header_programs,
                            header_names, callback, data);
  };
  const bool has_headers = header_count > 0;
  if (has_headers != (header_programs != nullptr) || has_headers != (header_names != nullptr))
    return call_driver(options, notify, user_data);
  std::vector<Header> headers;
  for (cl_uint i = 0; i < header_count; ++i) {
    const Answer text = ask(clGetProgramInfo, header_programs[i], CL_PROGRAM_SOURCE);
    if (text.error != 0 || header_names[i] == nullptr)
      return call_driver(options, notify, user_data);
    // Of two with one name, the first counts.
    if (std::ranges::count(headers, std::string_view{header_names[i]}, &Header::name) == 0)
      headers.push_back({header_names[i], text.text()});
  }
  return build_or_compile(Step::Kind::compile, program,
                          {count, devices, options, notify, user_data}, headers, call_driver);
}

/// Empty if it is not known for sure.
std::string identity_of(const ProgramView& input) {
  if (!input.tracked) return {};
  if (!input.build) return input.tracked->origin == Origin::binary ? input.tracked->content : "";
  const auto& devices = input.build->devices;
  if (std::ranges::count(devices, "", &Build::OnDevice::key) > 0) return {};
  return base::join(devices, " ", &Build::OnDevice::key);
}

Subject describe_link(std::span<const ProgramView> inputs, const std::string& options) {
  Subject subject = describe_opaque("<link>", options, {});
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    std::string identity = identity_of(inputs[i]);
    if (identity.empty())
      subject.input.uncertain = fmt::format("its input {} was not cacheable", i + 1);
    subject.input.key_parts.push_back({fmt::format("input {}", i + 1), std::move(identity)});
  }
  return subject;
}

bool is_lowered(const ProgramView& program) {
  return (program.tracked && program.tracked->origin == Origin::lowered_module) ||
         (program.build && !program.build->object.empty());
}

/// The handle of a link that no driver has made.
cl_program adopt_stand_in(cl_context context, Build& build) {
  cl::Program program = build.stand_in.get() != nullptr && build.kernels.empty()
                            ? std::move(build.stand_in)
                            : cl::Program{cl::Context{context, true}, "\n"};
  return std::exchange(program(), nullptr);
}

cl_program link_program(cl_context context, cl_uint count, const cl_device_id* device_list,
                        const char* options, cl_uint input_count, const cl_program* input_list,
                        Notify notify, void* user_data, cl_int* status) {
  std::vector<ProgramView> inputs;
  std::vector<cl_program> built;
  for (cl_uint i = 0; input_list != nullptr && i < input_count; ++i)
    built.push_back(inputs.emplace_back(view_of(input_list[i])).built());
  const auto call_driver = [&](const char* given, Notify callback, void* data, cl_int* result) {
    return clLinkProgram(context, count, device_list, given, input_count,
                         built.empty() ? input_list : built.data(), callback, data, result);
  };
  const Request request{count, device_list, options, notify, user_data};
  const auto is_known = [&](const ProgramView& input) {
    return input.tracked && input.tracked->context == context;
  };
  auto session = std::ranges::any_of(inputs, is_known)
                     ? request.open_session(context, devices_of(context))
                     : std::nullopt;
  if (!session) return call_driver(options, notify, user_data, status);

  const Step step{Step::Kind::link, options,
                  [&] { return describe_link(inputs, request.options_text()); },
                  [&](const char* given) {
                    DriverResult linked;
                    linked.program = call_driver(given, nullptr, nullptr, &linked.status);
                    return linked;
                  }};
  const bool lowers = std::ranges::any_of(inputs, is_lowered);
  StepResult result =
      lowers ? link_modules(*session, inputs, request.options_text()) : run_step(*session, step);
  session.reset();
  if (lowers || result.build.stand_in.get() != nullptr)
    result.driver.program = adopt_stand_in(context, result.build);
  cl_program linked = track(result.driver.program,
                            {.origin = Origin::link,
                             .context = context,
                             .build = std::make_shared<const Build>(std::move(result.build))});
  if (status != nullptr) *status = result.driver.status;
  if (notify != nullptr) notify(linked, user_data);
  return linked;
}

}  // namespace

void add_build_hooks(Dispatch& hooks) {
  WEFT_HOOK(hooks, clBuildProgram, build_program);
  WEFT_HOOK(hooks, clCompileProgram, compile_program);
  WEFT_HOOK(hooks, clLinkProgram, link_program);
}

}  // namespace weft::layer
