cmake_minimum_required(VERSION 3.22)
project(weft VERSION 0.2.0 LANGUAGES C CXX
        DESCRIPTION "An OpenCL host framework with a JIT kernel cache")

include(CMakeDependentOption)
option(WEFT_SPIRV "Take SPIR-V modules, which needs SPIRV-Tools" ON)
option(WEFT_BUILD_TOOL "Build the weft command-line tool" ${PROJECT_IS_TOP_LEVEL})
cmake_dependent_option(WEFT_BUILD_TESTS "Build the tests and the examples" ${PROJECT_IS_TOP_LEVEL}
  WEFT_SPIRV OFF)
option(WEFT_INSTALL "Add the rules for installing" ${PROJECT_IS_TOP_LEVEL})
option(WEFT_BUILD_PEERS "Build the benchmarks against other libraries" OFF)
option(WEFT_BUILD_PYTHON "Build the Python package, which needs nanobind" OFF)
option(WEFT_UNITY_BUILD "Compile each layer as one file, which is several times faster" ON)
option(WEFT_WERROR "Treat compiler warnings as errors" OFF)
option(WEFT_FUZZ "Link tests/fuzz with libFuzzer (needs Clang)" OFF)
set(WEFT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
endif()

if(MINGW)
  enable_language(RC)
endif()

include(cmake/dependencies.cmake)
include(cmake/targets.cmake)
include(cmake/library.cmake)
include(cmake/kernels.cmake)
include(cmake/spirv.cmake)

if(WEFT_BUILD_TOOL AND WEFT_SPIRV)
  include(cmake/layer.cmake)
endif()

if(WEFT_BUILD_TOOL)
  weft_glob(tool_sources tools/cli/*.cpp)
  add_executable(weft_tool ${tool_sources})
  weft_configure(weft_tool)
  weft_configure_program(weft_tool)
  # It spends its time in the library and the driver, and builds much faster so.
  target_compile_options(weft_tool PRIVATE $<$<CONFIG:Release>:-O1>)
  set_target_properties(weft_tool PROPERTIES
    OUTPUT_NAME weft RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_libraries(weft_tool PRIVATE
    weft::weft fmt::fmt nlohmann_json::nlohmann_json CLI11::CLI11)
  if(TARGET weft_layer)
    add_dependencies(weft_tool weft_layer)
  endif()
endif()

if(WEFT_BUILD_PYTHON)
  add_subdirectory(python)
endif()

if(WEFT_BUILD_TESTS OR WEFT_BUILD_PEERS)
  add_subdirectory(examples/llm)
endif()

# Before the tests, so that their one long compilation does not come last.
if(WEFT_BUILD_PEERS)
  add_subdirectory(tools/peers)
endif()

if(WEFT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tools/vendors)
  add_subdirectory(tests)
  if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT CMAKE_CROSSCOMPILING)
    add_test(NAME exports COMMAND ${PROJECT_SOURCE_DIR}/tools/exports.sh $<TARGET_FILE:weft_shared>)
  endif()
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/reference.cmake)
endif()

if(WEFT_INSTALL)
  include(cmake/install.cmake)
  if(PROJECT_IS_TOP_LEVEL)
    include(cmake/packages.cmake)
  endif()
endif()
