#pragma once

#include "device/opencl.hpp"

namespace weft::layer {

/// The hook of clCreateProgramWithILKHR, which has no place in a table.
cl_program create_with_il_extension(cl_context context, const void* module, std::size_t bytes,
                                    cl_int* status);

}  // namespace weft::layer
