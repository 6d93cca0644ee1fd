// The one place that includes OpenCL-CLHPP, and the check that follows every driver call.
#pragma once

#include <string>
#include <string_view>

#define CL_HPP_TARGET_OPENCL_VERSION 300
// Weft needs 1.2, but Debian's header does not compile with that as the minimum.
#define CL_HPP_MINIMUM_OPENCL_VERSION 110

// For a driver of OpenCL 1.2, as CLHPP would define them.
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_1_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/opencl.h>

namespace weft::device {

/// Whether this process was forked from one that had used OpenCL. The drivers' threads are not
/// copied by a fork, so their calls would hang.
bool is_forked();
void check_not_forked();

/// A release may wait for those threads too, so a forked child's destructors leave the driver
/// alone.
template <class Handle>
cl_int release(cl_int(CL_API_CALL* call)(Handle), Handle handle) {
  return is_forked() ? CL_SUCCESS : call(handle);
}

}  // namespace weft::device

// This sends CLHPP's destructors that way.
#define clReleaseCommandQueue(handle) weft::device::release(clReleaseCommandQueue, handle)
#define clReleaseContext(handle) weft::device::release(clReleaseContext, handle)
#define clReleaseEvent(handle) weft::device::release(clReleaseEvent, handle)
#define clReleaseKernel(handle) weft::device::release(clReleaseKernel, handle)
#define clReleaseMemObject(handle) weft::device::release(clReleaseMemObject, handle)
#define clReleaseProgram(handle) weft::device::release(clReleaseProgram, handle)
#define clReleaseSampler(handle) weft::device::release(clReleaseSampler, handle)

// An application may use CLHPP with other settings. In a namespace of its own, this copy's inline
// functions cannot be merged with the application's by the linker.
#define cl weft_clhpp
#include <CL/opencl.hpp>
#undef cl

#include <weft/error.hpp>

namespace weft {
namespace cl = ::weft_clhpp;
}

namespace weft::device {

/// An OpenCL status in words, as "CL_OUT_OF_RESOURCES (the device ran out of resources...)".
std::string describe_status(cl_int status);

/// Throws DriverError: "`call` failed with <status in words> while `doing`".
[[noreturn]] void throw_driver_error(cl_int status, std::string_view call, std::string_view doing);

inline void check(cl_int status, std::string_view call, std::string_view doing) {
  if (status != CL_SUCCESS) throw_driver_error(status, call, doing);
}

/// Whether a failure means that memory ran out, so that freeing some might help.
bool is_out_of_memory(cl_int status);

}  // namespace weft::device
