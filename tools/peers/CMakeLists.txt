# weft-peers: Weft beside other libraries. CLBlast is linked if it is installed; the other peers are
# looked for at run time.

find_package(CLI11 QUIET)
weft_require(CLI11_FOUND libcli11-dev)

# The script goes into the program, so that a copy of that alone works on another machine.
file(READ pytorch.py script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS pytorch.py)
file(CONFIGURE OUTPUT pytorch_script.hpp @ONLY CONTENT [[
#pragma once
namespace peers {
constexpr const char* pytorch_script = R"python(@script@)python";
}
]])

weft_glob(peers_sources *.cpp)
list(FILTER peers_sources EXCLUDE REGEX "/(planner|spirv)/[^/]*$")  # Programs of their own.
add_executable(weft_peers ${peers_sources})
weft_configure(weft_peers)
set_target_properties(weft_peers PROPERTIES
  OUTPUT_NAME weft-peers RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(weft_peers PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(weft_peers PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(weft_peers PRIVATE
  weft::weft OpenCL::OpenCL fmt::fmt CLI11::CLI11 ${CMAKE_DL_LIBS})

find_library(WEFT_CLBLAST_LIBRARY clblast)
find_path(WEFT_CLBLAST_INCLUDE_DIR clblast_c.h)
if(WEFT_CLBLAST_LIBRARY AND WEFT_CLBLAST_INCLUDE_DIR)
  target_compile_definitions(weft_peers PRIVATE WEFT_PEERS_HAVE_CLBLAST)
  target_include_directories(weft_peers SYSTEM PRIVATE ${WEFT_CLBLAST_INCLUDE_DIR})
  target_link_libraries(weft_peers PRIVATE ${WEFT_CLBLAST_LIBRARY})
endif()

add_subdirectory(planner)
add_subdirectory(spirv)
