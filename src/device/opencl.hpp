// The one place that includes OpenCL-CLHPP, and the check that follows every driver call.
#pragma once

#include <string>
#include <string_view>

#define CL_HPP_TARGET_OPENCL_VERSION 300
// Weft needs 1.2, but Debian's header does not compile with that as the minimum.
#define CL_HPP_MINIMUM_OPENCL_VERSION 110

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

/// Whether this process was forked from one that had used OpenCL. The drivers' threads are not
/// copied by a fork, so their calls would hang.
bool is_forked();
void check_not_forked();

}  // namespace weft::device
