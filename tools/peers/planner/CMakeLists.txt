# weft-planner-sweep times planned groups beside all others. weft-cuda-occupancy compares the
# occupancy model with CUDA's calculator, and is built if CUDA's headers are found.

add_executable(weft_planner_sweep sweep.cpp)
weft_configure(weft_planner_sweep)
set_target_properties(weft_planner_sweep PROPERTIES
  OUTPUT_NAME weft-planner-sweep RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(weft_planner_sweep PRIVATE weft::weft fmt::fmt)

find_path(WEFT_CUDA_INCLUDE_DIR cuda_occupancy.h HINTS ENV CUDA_PATH /usr/local/cuda
          PATH_SUFFIXES include)
if(WEFT_CUDA_INCLUDE_DIR)
  add_executable(weft_cuda_occupancy cuda_occupancy.cpp)
  weft_configure(weft_cuda_occupancy)
  set_target_properties(weft_cuda_occupancy PROPERTIES
    OUTPUT_NAME weft-cuda-occupancy RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  # After the system's folders, as CUDA has OpenCL headers of its own.
  target_compile_options(weft_cuda_occupancy PRIVATE -idirafter${WEFT_CUDA_INCLUDE_DIR})
  target_link_libraries(weft_cuda_occupancy PRIVATE weft_static)
endif()
