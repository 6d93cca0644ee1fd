# Everything comes from the system: configuring downloads nothing.

# Stops with advice where find_package or find_path came back empty.
function(weft_require found package)
  if(NOT ${found})
    message(FATAL_ERROR "Weft needs ${package}. Run tools/setup.sh, or install that package.")
  endif()
endfunction()

find_package(Threads REQUIRED)

# The system's loader first: CUDA's toolkit carries one of its own, with older headers.
find_path(WEFT_CLHPP_INCLUDE_DIR CL/opencl.hpp)
weft_require(WEFT_CLHPP_INCLUDE_DIR opencl-clhpp-headers)
find_package(OpenCL QUIET)
weft_require(OpenCL_FOUND ocl-icd-opencl-dev)

find_package(fmt QUIET)
weft_require(fmt_FOUND libfmt-dev)
find_package(spdlog QUIET)
weft_require(spdlog_FOUND libspdlog-dev)
find_package(nlohmann_json QUIET)
weft_require(nlohmann_json_FOUND nlohmann-json3-dev)
find_package(SPIRV-Tools QUIET)
weft_require(SPIRV-Tools_FOUND spirv-tools)
find_path(WEFT_SPIRV_INCLUDE_DIR spirv/unified1/spirv.hpp11)
weft_require(WEFT_SPIRV_INCLUDE_DIR spirv-headers)
find_path(WEFT_XXHASH_INCLUDE_DIR xxhash.h)
find_library(WEFT_XXHASH_LIBRARY xxhash)
weft_require(WEFT_XXHASH_LIBRARY libxxhash-dev)

if(WEFT_BUILD_TOOL)
  find_package(CLI11 QUIET)
  weft_require(CLI11_FOUND libcli11-dev)
endif()
if(WEFT_BUILD_TESTS)
  find_package(doctest QUIET)
  weft_require(doctest_FOUND doctest-dev)
endif()
