# The library. `weft_internal` adds what its own sources and the tests need to see inside it.

weft_glob(library_sources src/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "/src/layer/[^/]*$")  # See layer.cmake.
if(WEFT_SPIRV)
  list(FILTER library_sources EXCLUDE REGEX "/src/program/without_spirv.cpp$")
else()
  list(FILTER library_sources EXCLUDE REGEX "/src/(spirv/[^/]*|program/(spirv_frontend|cpp_frontend|clang).cpp)$")
endif()
set(generated ${PROJECT_BINARY_DIR}/generated)

file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS cl_kernels/*.cl cl_kernels/*.json)
file(GLOB_RECURSE translator_files CONFIGURE_DEPENDS src/source/* src/spirv/*)
add_custom_command(
  OUTPUT ${generated}/embedded_files.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=${generated}/embedded_files.cpp
          -P ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
  DEPENDS ${kernel_files} ${translator_files} ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
  COMMENT "Embedding cl_kernels"
  VERBATIM)

# A library takes only a worker that was built from the same code.
file(GLOB_RECURSE worker_files CONFIGURE_DEPENDS
  src/base/* src/cache/* src/device/* src/program/* tools/worker/*)
list(APPEND worker_files ${translator_files} ${kernel_files})
list(FILTER worker_files EXCLUDE REGEX "/cl_kernels/ops/")
list(JOIN worker_files "\n" worker_file_lines)
file(CONFIGURE OUTPUT ${generated}/worker_files.txt CONTENT "${worker_file_lines}" @ONLY)
include(GNUInstallDirs)
file(RELATIVE_PATH library_to_worker ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
add_custom_command(
  OUTPUT ${generated}/identity.cpp
  COMMAND ${CMAKE_COMMAND} -DFILES=${generated}/worker_files.txt
          -DSETTINGS=${PROJECT_VERSION}-${WEFT_SPIRV} -DBUILT=${PROJECT_BINARY_DIR}
          -DINSTALLED=${CMAKE_INSTALL_FULL_BINDIR} -DFROM_LIBRARY=${library_to_worker}
          -DOUTPUT=${generated}/identity.cpp -P ${CMAKE_CURRENT_LIST_DIR}/identity.cmake
  DEPENDS ${worker_files} ${generated}/worker_files.txt ${CMAKE_CURRENT_LIST_DIR}/identity.cmake
  COMMENT "Identifying this build"
  VERBATIM)

# Where `exec` looks for the layer.
set(layer_prefix lib)
set(layer_destination ${CMAKE_INSTALL_LIBDIR})
file(RELATIVE_PATH tool_to_layer ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
if(WIN32)
  set(layer_prefix "")
  set(layer_destination ${CMAKE_INSTALL_BINDIR})
  set(tool_to_layer .)
endif()
file(CONFIGURE OUTPUT ${generated}/layer_location.hpp CONTENT "#pragma once
namespace weft::layer_location {
inline constexpr const char* name = \"${layer_prefix}weft_layer${CMAKE_SHARED_MODULE_SUFFIX}\";
inline constexpr const char* from_tool = R\"path(${tool_to_layer})path\";
}
")

# Each folder of src/ops but common is an operation, and defines ops::<folder>_operation.
# Its namesake in src/verify defines verify::<folder>::contract.
file(GLOB operation_folders CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src/ops src/ops/*)
list(REMOVE_ITEM operation_folders common)
set(weft_operations "")
set(operation_list "")
foreach(name IN LISTS operation_folders)
  if(IS_DIRECTORY ${PROJECT_SOURCE_DIR}/src/ops/${name})
    list(APPEND weft_operations ${name})
    string(APPEND operation_list "WEFT_OPERATION(${name})\n")
  endif()
endforeach()
file(CONFIGURE OUTPUT ${generated}/operations.inc CONTENT "${operation_list}")

include(${CMAKE_CURRENT_LIST_DIR}/kernel_parameters.cmake)
weft_write_kernel_structs(${generated} ${weft_operations})

if(APPLE)
  # Older releases of CLHPP ask for Apple's header there, but Weft is compiled with Khronos's.
  file(CONFIGURE OUTPUT ${generated}/OpenCL/opencl.h CONTENT "#include <CL/opencl.h>\n")
endif()

add_library(weft_internal INTERFACE)
target_include_directories(weft_internal INTERFACE include src ${generated})
target_include_directories(weft_internal SYSTEM INTERFACE ${weft_dependency_headers})
target_compile_definitions(weft_internal INTERFACE
  WEFT_VERSION="${PROJECT_VERSION}" CL_TARGET_OPENCL_VERSION=300
  CL_USE_DEPRECATED_OPENCL_1_1_APIS CL_USE_DEPRECATED_OPENCL_1_2_APIS)
target_link_libraries(weft_internal INTERFACE weft::dependencies)

function(weft_add_objects target)
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${library_sources}
    ${generated}/embedded_files.cpp ${generated}/identity.cpp)
  weft_configure(${target})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(${target} PRIVATE weft_internal)
  if(NOT MSVC)
    # -O3 makes it a tenth larger, and no faster.
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O2>)
    # GCC's cold halves of functions, with their own unwind tables, and its padding add a twentieth.
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:\
-fno-reorder-blocks-and-partition;-fno-align-functions;-fno-align-jumps>")
  endif()
  if(NOT WIN32)
    # A layer is one object file, so only sections let the linker drop what a program never calls.
    target_compile_options(${target} PRIVATE -ffunction-sections -fdata-sections)
  endif()
endfunction()

weft_add_objects(weft_objects)
set(shared_objects weft_objects)
if(WIN32)
  # Objects that export would make every program that links them statically export Weft too.
  set(shared_objects weft_dll_objects)
  weft_add_objects(weft_dll_objects)
  target_compile_definitions(weft_dll_objects PRIVATE WEFT_BUILDING_DLL)
endif()

# What a C++ compiler links unasked, and a C compiler must be told.
set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(REMOVE_ITEM cxx_runtime ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
list(REMOVE_DUPLICATES cxx_runtime)

# Makes a library of the objects. The further arguments are add_library's.
function(weft_add_library target)
  add_library(${target} ${ARGN})
  weft_configure(${target})
  add_dependencies(${target} weft_worker)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME weft EXPORT_NAME weft)
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  # CMake refuses a C++ feature in a project that has enabled only C.
  target_compile_features(${target} INTERFACE $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_20>)
  target_link_libraries(${target} PRIVATE weft::dependencies)

  get_target_property(type ${target} TYPE)
  if(type STREQUAL STATIC_LIBRARY)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:weft_objects>)
    target_link_libraries(${target} PRIVATE ${cxx_runtime})
    if(APPLE)
      target_link_options(${target} INTERFACE LINKER:-dead_strip)
    elseif(NOT WIN32)
      target_link_options(${target} INTERFACE LINKER:--gc-sections)
    endif()
    return()
  endif()
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${shared_objects}>)
  set_target_properties(${target} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 1)
  if(MINGW)
    set_target_properties(${target} PROPERTIES PREFIX "")
  elseif(MSVC)
    # The static library is weft.lib.
    set_target_properties(${target} PROPERTIES ARCHIVE_OUTPUT_NAME weft_dll)
  elseif(NOT APPLE)
    set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
    set_target_properties(${target} PROPERTIES LINK_DEPENDS ${script})
    target_link_options(${target} PRIVATE LINKER:--version-script=${script})
  endif()
endfunction()

weft_add_library(weft)
add_library(weft::weft ALIAS weft)

# Shared whatever BUILD_SHARED_LIBS says, for other languages and for the installed package.
if(PROJECT_IS_TOP_LEVEL OR WEFT_BUILD_TESTS)
  weft_add_library(weft_shared SHARED)
  set_target_properties(weft_shared PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/shared
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/shared
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/shared)
endif()

# Always static, so that the tests reach internal symbols in a shared build too.
add_library(weft_static STATIC EXCLUDE_FROM_ALL $<TARGET_OBJECTS:weft_objects>)
weft_configure(weft_static)
target_link_libraries(weft_static PUBLIC weft_internal)

# The program that compiles for the library. The expression keeps generators with several
# configurations from adding a folder for each.
add_executable(weft_worker tools/worker/main.cpp)
add_executable(weft::worker ALIAS weft_worker)
weft_configure(weft_worker)
weft_configure_program(weft_worker)
set_target_properties(weft_worker PROPERTIES OUTPUT_NAME weft-worker EXPORT_NAME worker
  RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}>)
target_link_libraries(weft_worker PRIVATE weft_static)
if(APPLE)
  target_link_options(weft_worker PRIVATE LINKER:-dead_strip)
elseif(NOT WIN32)
  target_link_options(weft_worker PRIVATE LINKER:--gc-sections)
endif()
