# A program that knows nothing of Weft.
add_executable(plain_opencl layer/plain_opencl.cpp)
weft_configure(plain_opencl)
target_compile_definitions(plain_opencl PRIVATE
  CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_2_APIS CL_USE_DEPRECATED_OPENCL_2_2_APIS)
target_link_libraries(plain_opencl PRIVATE OpenCL::OpenCL)
add_dependencies(test_layer plain_opencl weft_tool)

# The tests run other people's programs, into which an instrumented layer cannot be loaded.
if(WEFT_SANITIZE)
  set(runs_whole OFF)
endif()

set(links_spirv false)
if(WEFT_SPIRV_LINK_LIBRARY AND WEFT_SPIRV_OPT_LIBRARY)
  set(links_spirv true)
endif()
target_compile_definitions(test_layer PRIVATE WEFT_LINKS_SPIRV=${links_spirv})
