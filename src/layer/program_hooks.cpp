// A program's making, its references, and the questions about it.
#include "layer/program_hooks.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "cache/codec.hpp"
#include "layer/dispatch.hpp"
#include "layer/lowering.hpp"
#include "program/driver.hpp"

namespace weft::layer {
namespace {

/// Where lowering has renamed a kernel, the application gets the driver's binary within a cache
/// entry of this key, so that the names come back with it.
constexpr const char* renamed_binary_key = "renamed kernels";

cl_program create_with_source(cl_context context, cl_uint count, const char** strings,
                              const std::size_t* lengths, cl_int* status) {
  cl_program program = clCreateProgramWithSource(context, count, strings, lengths, status);
  std::string source;
  for (cl_uint i = 0; program != nullptr && i < count; ++i) {
    const bool has_length = lengths != nullptr && lengths[i] != 0;
    source += has_length ? std::string_view{strings[i], lengths[i]} : strings[i];
  }
  // Drivers stop at a zero byte or pass over it, and lengths often count a last one.
  source.erase(source.find_last_not_of('\0') + 1);
  return track(program, {.context = context, .content = std::move(source)});
}

cl_program create_with_binary(cl_context context, cl_uint count, const cl_device_id* devices,
                              const std::size_t* lengths, const unsigned char** binaries,
                              cl_int* statuses, cl_int* status) {
  if (lengths == nullptr || binaries == nullptr)
    return clCreateProgramWithBinary(context, count, devices, lengths, binaries, statuses, status);
  TrackedProgram tracked{.origin = TrackedProgram::Origin::binary, .context = context};
  std::vector sizes(lengths, lengths + count);
  std::vector starts(binaries, binaries + count);
  std::vector<cache::Entry> unwrapped(count);
  for (cl_uint i = 0; i < count && starts[i] != nullptr; ++i) {
    const std::string_view bytes{reinterpret_cast<const char*>(starts[i]), sizes[i]};
    tracked.content = base::digest(tracked.content + base::digest(bytes));
    if (!bytes.starts_with(cache::entry_format.magic)) continue;
    try {
      unwrapped[i] = cache::decode_entry(renamed_binary_key, bytes);
    } catch (const cache::FormatError&) {
      continue;  // The driver refuses it.
    }
    tracked.lowered_kernels = unwrapped[i].kernels;
    sizes[i] = unwrapped[i].binary.size();
    starts[i] = reinterpret_cast<const unsigned char*>(unwrapped[i].binary.data());
  }
  return track(clCreateProgramWithBinary(context, count, devices, sizes.data(), starts.data(),
                                         statuses, status),
               std::move(tracked));
}

cl_program create_from_module(decltype(&clCreateProgramWithIL) create, cl_context context,
                              const void* module, std::size_t bytes, cl_int* status) {
  const auto content = [&] { return std::string{static_cast<const char*>(module), bytes}; };
  if (std::ranges::none_of(devices_of(context), needs_lowering)) {
    cl_program program = create(context, module, bytes, status);
    if (program == nullptr) return nullptr;
    return track(program, {TrackedProgram::Origin::module, context, content()});
  }
  if (module == nullptr || !accept_module(context, content())) {
    if (status != nullptr) *status = CL_INVALID_VALUE;
    return nullptr;
  }
  const char* nothing = "\n";
  return track(clCreateProgramWithSource(context, 1, &nothing, nullptr, status),
               {TrackedProgram::Origin::lowered_module, context, content()});
}

cl_program create_with_il(cl_context context, const void* module, std::size_t bytes,
                          cl_int* status) {
  return create_from_module(clCreateProgramWithIL, context, module, bytes, status);
}

cl_int set_spec_constant(cl_program handle, cl_uint id, std::size_t bytes, const void* value) {
  const ProgramView program = view_of(handle);
  const bool lowers =
      program.tracked && program.tracked->origin == TrackedProgram::Origin::lowered_module;
  const cl_int status =
      !lowers            ? WEFT_NEXT(clSetProgramSpecializationConstant)(handle, id, bytes, value)
      : value == nullptr ? CL_INVALID_VALUE
                         : check_spec_constant(program.tracked->content, id, bytes);
  if (status != CL_SUCCESS || !program.tracked) return status;
  const std::lock_guard lock{registry().mutex};
  program.tracked->spec_constants[id].assign(static_cast<const char*>(value), bytes);
  return status;
}

/// False if the layer does not know the program.
bool count_reference(cl_program program, bool adds) {
  const std::lock_guard lock{registry().mutex};
  const auto found = registry().programs.find(program);
  if (found == registry().programs.end()) return false;
  std::size_t& references = found->second->references;
  references = adds ? references + 1 : std::max<std::size_t>(references, 1) - 1;
  return true;
}

cl_int retain_program(cl_program program) {
  return count_reference(program, true) ? CL_SUCCESS : clRetainProgram(program);
}

cl_int release_program(cl_program program) {
  if (!count_reference(program, false)) return WEFT_NEXT(clReleaseProgram)(program);
  release_if_unused(program);
  return CL_SUCCESS;
}

/// The application's, and whichever the driver counts besides the layer's one, as for kernels.
cl_uint references_to(const ProgramView& program) {
  const auto others_in = [](cl_program handle) {
    return ask(clGetProgramInfo, handle, CL_PROGRAM_REFERENCE_COUNT).value<cl_uint>() - 1;
  };
  const cl_uint others =
      others_in(program.handle) + (program.has_stand_in() ? others_in(program.built()) : 0);
  const std::lock_guard lock{registry().mutex};
  return others + static_cast<cl_uint>(program.tracked->references);
}

bool has_renamed_kernel(const Build& build) {
  return std::ranges::any_of(
      build.kernels, [](const Signature& kernel) { return symbol_of(kernel) != kernel.name; });
}

/// One for each of the program's devices, which may be more than the stand-in's.
std::vector<std::string> binaries_of(const ProgramView& program) {
  const Session session{program.tracked->context, devices_of(program.handle)};
  const cl::Program built{program.built(), true};
  std::vector<std::string> binaries(session.size());
  for (std::size_t i = 0; i < binaries.size(); ++i) {
    if (program.build->on(session.target(i).device.native()) == nullptr) continue;
    binaries[i] = program::fetch_binary(session.target(i), built);
    if (binaries[i].empty() || !has_renamed_kernel(*program.build)) continue;
    binaries[i] = cache::encode_entry(renamed_binary_key,
                                      {.binary = binaries[i], .kernels = program.build->kernels});
  }
  return binaries;
}

Answer sizes_of(const std::vector<std::string>& binaries) {
  std::vector<std::size_t> sizes(binaries.size());
  std::ranges::transform(binaries, sizes.begin(), [](const auto& one) { return one.size(); });
  return Answer::of_all(sizes);
}

cl_int give_binaries(const std::vector<std::string>& binaries, std::size_t room, void* value,
                     std::size_t* size) {
  const std::size_t needed = binaries.size() * sizeof(char*);
  if (value != nullptr && room < needed) return CL_INVALID_VALUE;
  for (std::size_t i = 0; value != nullptr && i < binaries.size(); ++i) {
    if (char* place = static_cast<char**>(value)[i]) binaries[i].copy(place, binaries[i].size());
  }
  if (size != nullptr) *size = needed;
  return CL_SUCCESS;
}

cl_int program_info(cl_program handle, cl_program_info name, std::size_t room, void* value,
                    std::size_t* size) {
  const ProgramView program = view_of(handle);
  if (!program.tracked) return clGetProgramInfo(handle, name, room, value, size);
  const bool is_module = program.tracked->origin == TrackedProgram::Origin::lowered_module;
  const bool has_own_binaries =
      program.has_stand_in() || (program.build && has_renamed_kernel(*program.build));
  const auto give = [&](const Answer& answer) { return answer.give(room, value, size); };
  switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT: return give(Answer::of(references_to(program)));
    case CL_PROGRAM_SOURCE:
      if (is_module ||
          (program.tracked->origin == TrackedProgram::Origin::link && program.has_stand_in()))
        return give(Answer::of_text(""));
      return clGetProgramInfo(handle, name, room, value, size);
    case CL_PROGRAM_IL:
      if (is_module) return give({program.tracked->content});
      [[fallthrough]];
    case CL_PROGRAM_CONTEXT:
    case CL_PROGRAM_NUM_DEVICES:
    case CL_PROGRAM_DEVICES: return clGetProgramInfo(handle, name, room, value, size);
    case CL_PROGRAM_BINARY_SIZES:
      if (has_own_binaries) return give(sizes_of(binaries_of(program)));
      break;
    case CL_PROGRAM_BINARIES:
      if (has_own_binaries) return give_binaries(binaries_of(program), room, value, size);
      break;
    default:
      if (const Answer* kept = program.build ? program.build->find({name}) : nullptr)
        return give(*kept);
  }
  return clGetProgramInfo(program.built(), name, room, value, size);
}

cl_int build_info(cl_program handle, cl_device_id device, cl_program_build_info name,
                  std::size_t room, void* value, std::size_t* size) {
  const ProgramView program = view_of(handle);
  if (!program.build) return clGetProgramBuildInfo(handle, device, name, room, value, size);
  const Build::OnDevice* own = program.build->on(device);
  if (own == nullptr) {
    // A driver may give one device's options for all.
    Answer answer = ask(clGetProgramBuildInfo, handle, device, name);
    erase_option(answer.bytes, program.build->added_option);
    return answer.give(room, value, size);
  }
  if (const Answer* kept = find_answer(own->transcript, {name}))
    return kept->give(room, value, size);
  return clGetProgramBuildInfo(program.built(), device, name, room, value, size);
}

/// Some drivers count a context's programs among its references, and so would count the stand-ins.
cl_int context_info(cl_context context, cl_context_info name, std::size_t room, void* value,
                    std::size_t* size) {
  cl_uint stand_ins = 0;
  if (name == CL_CONTEXT_REFERENCE_COUNT) {
    const std::lock_guard lock{registry().mutex};
    for (const auto& [handle, program] : registry().programs) {
      const bool has_one = program->build && program->build->stand_in.get() != nullptr;
      if (program->context == context && has_one) ++stand_ins;
    }
  }
  if (stand_ins == 0) return clGetContextInfo(context, name, room, value, size);
  const auto references = [&] { return ask(clGetContextInfo, context, name).value<cl_uint>(); };
  const cl_uint counted = references();
  const char* nothing = "\n";
  const cl::Program another{clCreateProgramWithSource(context, 1, &nothing, nullptr, nullptr)};
  const bool counts_programs = references() > counted && counted > stand_ins;
  return Answer::of(counts_programs ? counted - stand_ins : counted).give(room, value, size);
}

}  // namespace

cl_program create_with_il_extension(cl_context context, const void* module, std::size_t bytes,
                                    cl_int* status) {
  void* create = nullptr;
  if (const auto devices = devices_of(context); !devices.empty()) {
    create = clGetExtensionFunctionAddressForPlatform(
        ask(clGetDeviceInfo, devices.front(), CL_DEVICE_PLATFORM).value<cl_platform_id>(),
        "clCreateProgramWithILKHR");
  }
  if (create == nullptr) return create_with_il(context, module, bytes, status);
  return create_from_module(reinterpret_cast<decltype(&clCreateProgramWithIL)>(create), context,
                            module, bytes, status);
}

void add_program_hooks(Dispatch& hooks) {
  WEFT_HOOK(hooks, clCreateProgramWithSource, create_with_source);
  WEFT_HOOK(hooks, clCreateProgramWithBinary, create_with_binary);
  WEFT_HOOK(hooks, clCreateProgramWithIL, create_with_il);
  WEFT_HOOK(hooks, clSetProgramSpecializationConstant, set_spec_constant);
  WEFT_HOOK(hooks, clRetainProgram, retain_program);
  WEFT_HOOK(hooks, clReleaseProgram, release_program);
  WEFT_HOOK(hooks, clGetProgramInfo, program_info);
  WEFT_HOOK(hooks, clGetProgramBuildInfo, build_info);
  WEFT_HOOK(hooks, clGetContextInfo, context_info);
}

}  // namespace weft::layer
