# Everything comes from the system: configuring downloads nothing.

# Stops with advice where find_package or find_path came back empty.
function(weft_require found package)
  if(NOT ${found})
    message(FATAL_ERROR "Weft needs ${package}. Run tools/setup.sh, or install that package.")
  endif()
endfunction()

# The library's dependencies are found as files, not as packages: a parent project may have targets
# such as fmt::fmt or spdlog::spdlog of its own, in other versions.
function(weft_find_headers name header package)
  find_path(WEFT_${name}_INCLUDE_DIR ${header} ${ARGN})
  weft_require(WEFT_${name}_INCLUDE_DIR ${package})
  set(weft_dependency_headers ${weft_dependency_headers} ${WEFT_${name}_INCLUDE_DIR} PARENT_SCOPE)
endfunction()

set(weft_dependency_headers "")
weft_find_headers(CLHPP CL/opencl.hpp opencl-clhpp-headers)
weft_find_headers(OPENCL CL/opencl.h ocl-icd-opencl-dev)
weft_find_headers(FMT fmt/core.h libfmt-dev)
weft_find_headers(SPDLOG spdlog/logger.h libspdlog-dev)
weft_find_headers(JSON nlohmann/json.hpp nlohmann-json3-dev)
weft_find_headers(SPIRV_TOOLS spirv-tools/libspirv.h spirv-tools)
weft_find_headers(SPIRV spirv/unified1/spirv.hpp11 spirv-headers)
weft_find_headers(UTFCPP utf8/checked.h libutfcpp-dev PATH_SUFFIXES utf8cpp)
weft_find_headers(XXHASH xxhash.h libxxhash-dev)

include(${CMAKE_CURRENT_LIST_DIR}/link_dependencies.cmake)
if(weft_missing_packages)
  weft_require(FALSE "${weft_missing_packages}")
endif()

if(WEFT_BUILD_TOOL OR WEFT_BUILD_TESTS OR WEFT_BUILD_PEERS)
  find_package(Threads REQUIRED)
  find_package(OpenCL REQUIRED)
  find_package(fmt REQUIRED)
  find_package(nlohmann_json REQUIRED)
endif()
if(WEFT_BUILD_TOOL)
  find_package(CLI11 QUIET)
  weft_require(CLI11_FOUND libcli11-dev)
endif()
if(WEFT_BUILD_TESTS)
  find_package(doctest QUIET)
  weft_require(doctest_FOUND doctest-dev)
endif()
