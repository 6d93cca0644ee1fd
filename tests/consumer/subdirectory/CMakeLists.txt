# A parent with settings and targets of its own, which Weft must neither take nor change.
cmake_minimum_required(VERSION 3.22)
project(app CXX)

add_compile_definitions(CL_HPP_ENABLE_EXCEPTIONS CL_HPP_TARGET_OPENCL_VERSION=120)
foreach(name fmt spdlog)
  add_library(${name} INTERFACE)
  add_library(${name}::${name} ALIAS ${name})
  target_link_libraries(${name} INTERFACE not_for_weft)
endforeach()

# Headers of its own, by both ways that reach every target below.
foreach(header included/fmt/core.h linked/CL/opencl.hpp)
  file(CONFIGURE OUTPUT ${header} CONTENT "#error this header is not for Weft\n")
endforeach()
include_directories(${PROJECT_BINARY_DIR}/included)
add_library(own_headers INTERFACE)
target_include_directories(own_headers INTERFACE ${PROJECT_BINARY_DIR}/linked)
link_libraries(own_headers)

function(read_settings result)
  get_cmake_property(names VARIABLES)
  list(FILTER names INCLUDE REGEX
    "^(BUILD_|CMAKE_(BUILD_TYPE|CXX_|POSITION|MODULE_PATH|.*(LINKER_FLAGS|OUTPUT_DIRECTORY|RPATH)))")
  list(REMOVE_DUPLICATES names)
  foreach(name IN LISTS names)
    string(APPEND settings "${name}=${${name}}\n")
  endforeach()
  foreach(name COMPILE_OPTIONS COMPILE_DEFINITIONS INCLUDE_DIRECTORIES LINK_OPTIONS)
    get_directory_property(value ${name})
    string(APPEND settings "${name}=${value}\n")
  endforeach()
  set(${result} "${settings}" PARENT_SCOPE)
endfunction()

read_settings(before)
# Built where FetchContent builds it, so that one compilation serves both routes.
add_subdirectory(${WEFT_SOURCE} _deps/weft-build)
read_settings(after)
if(NOT before STREQUAL after)
  message(FATAL_ERROR "Weft changed the parent's settings from\n${before}to\n${after}")
endif()

get_directory_property(targets DIRECTORY ${WEFT_SOURCE} BUILDSYSTEM_TARGETS)
get_directory_property(folders DIRECTORY ${WEFT_SOURCE} SUBDIRECTORIES)
list(REMOVE_ITEM targets weft weft_internal weft_objects weft_static weft_worker)
if(targets OR folders)
  message(FATAL_ERROR "Weft builds more than its library and its worker: ${targets} ${folders}")
endif()

add_executable(app main.cpp)
target_link_libraries(app PRIVATE weft::weft)
weft_embed_kernels(app kernels BASE_DIR kernels)
