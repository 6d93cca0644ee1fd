// The tables of calls: the layer's own hooks, and whatever comes after it. In this folder
// `clFinish` and the others call what comes after, as they do in the layer's copy of the library.
#pragma once

#include <array>
#include <exception>
#include <span>
#include <string_view>

#include "device/opencl.hpp"

namespace weft::layer {

/// OpenCL 3.0's `cl_icd_dispatch`, whose header cannot be used beside entry_points.hpp.
using Dispatch = std::array<void*, 149>;

constexpr std::size_t slot_of(std::string_view name) {
  constexpr std::pair<std::string_view, std::size_t> later[] = {
      {"clCreateCommandQueueWithProperties", 123},
      {"clEnqueueSVMMemcpy", 129},
      {"clCloneKernel", 137},
      {"clCreateProgramWithIL", 138},
      {"clSetProgramSpecializationConstant", 145}};
  for (const auto& [known, slot] : later) {
    if (known == name) return slot;
  }
  std::size_t slot = 0;
  while (device::entry_point_names.at(slot) != name) ++slot;
  return slot;
}

/// Takes the table that a loader gives a layer, which may be shorter than Dispatch.
void follow_loader(std::span<void* const> target);

/// For a loader that takes no layers: writes the hooks into the table of the platform's driver.
void patch_driver(cl_platform_id platform, const Dispatch& hooks);

/// What comes after the layer for a call on this object. Null if the driver lacks it.
void* next_call(const void* object, std::size_t slot);

/// The calls that skip the layer, for the library.
device::EntryPoints next_entry_points();

inline const void* dispatched_on(const void* object, const auto&...) {
  return object;
}

inline const void* dispatched_on(cl_uint count, const cl_event* events) {
  return count > 0 && events != nullptr ? events[0] : nullptr;
}

template <class Pointer, std::size_t Slot>
struct Next;

template <class Result, class... Parameters, std::size_t Slot>
struct Next<Result(CL_API_CALL*)(Parameters...), Slot> {
  static Result CL_API_CALL call(Parameters... arguments) {
    void* const next = next_call(dispatched_on(arguments...), Slot);
    if (next == nullptr) return device::refuse_call<Result>(arguments...);
    return reinterpret_cast<decltype(&call)>(next)(arguments...);
  }
};

void warn_of_failed_hook(const std::exception& error);

/// Keeps Weft's exceptions out of the program.
template <auto Hook>
struct Guarded;

template <class Result, class... Parameters, Result (*Hook)(Parameters...)>
struct Guarded<Hook> {
  static Result CL_API_CALL call(Parameters... arguments) {
    try {
      return Hook(arguments...);
    } catch (const std::exception& error) {
      warn_of_failed_hook(error);
      return device::refuse_call<Result>(arguments...);
    }
  }
};

// Each fills in its own file's.
void add_program_hooks(Dispatch& hooks);
void add_build_hooks(Dispatch& hooks);
void add_kernel_hooks(Dispatch& hooks);
void add_device_hooks(Dispatch& hooks);
void add_trace_hooks(Dispatch& hooks);

}  // namespace weft::layer

/// What comes after the layer, also for a call that entry_points.hpp lacks.
#define WEFT_NEXT(name) weft::layer::Next<decltype(&(name)), weft::layer::slot_of(#name)>::call

/// The cast checks the hook's signature.
#define WEFT_HOOK(hooks, name, ...)                                        \
  (std::get<weft::layer::slot_of(#name)>(hooks) = reinterpret_cast<void*>( \
       static_cast<decltype(&(name))>(&weft::layer::Guarded<__VA_ARGS__>::call)))
