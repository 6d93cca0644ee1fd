# weft-peers: Weft beside other libraries. CLBlast, VkFFT and Boost.Compute are built in if they are
# installed; the other peers are looked for at run time. To run it elsewhere, take weft-peers.d too.

option(WEFT_PEERS_CUDA "Build the jobs of CUB and cuSPARSE, which needs nvcc" OFF)

find_package(CLI11 QUIET)
weft_require(CLI11_FOUND libcli11-dev)

set(modules ${PROJECT_BINARY_DIR}/weft-peers.d)
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/python python/*.py)
foreach(script IN LISTS scripts)
  configure_file(python/${script} ${modules}/${script} COPYONLY)
endforeach()

weft_glob(peers_sources *.cpp)
list(FILTER peers_sources EXCLUDE REGEX "/(first_token|nvcc|planner|spirv|start)/[^/]*$")  # Programs of their own.

set(comparisons "")
foreach(source IN LISTS peers_sources)
  file(STRINGS ${source} lines REGEX "^void compare_[a-z0-9_]+\\(Session& session\\)")
  foreach(line IN LISTS lines)
    string(REGEX REPLACE "^void compare_([a-z0-9_]+).*" "PEERS_COMPARISON(\\1)\n" line "${line}")
    string(APPEND comparisons "${line}")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT comparisons.inc CONTENT "${comparisons}")

add_executable(weft_peers ${peers_sources})
weft_configure(weft_peers)
set_target_properties(weft_peers PROPERTIES
  OUTPUT_NAME weft-peers RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(weft_peers PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(weft_peers PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(weft_peers PRIVATE
  weft_llm weft::weft OpenCL::OpenCL fmt::fmt CLI11::CLI11 Threads::Threads ${CMAKE_DL_LIBS})

find_library(WEFT_CLBLAST_LIBRARY clblast)
find_path(WEFT_CLBLAST_INCLUDE_DIR clblast_c.h)
if(WEFT_CLBLAST_LIBRARY AND WEFT_CLBLAST_INCLUDE_DIR)
  target_compile_definitions(weft_peers PRIVATE WEFT_PEERS_HAVE_CLBLAST)
  target_include_directories(weft_peers SYSTEM PRIVATE ${WEFT_CLBLAST_INCLUDE_DIR})
  target_link_libraries(weft_peers PRIVATE ${WEFT_CLBLAST_LIBRARY})
endif()

# VkFFT is one very long header, whose host code only writes kernels.
find_path(WEFT_VKFFT_INCLUDE_DIR vkFFT.h)
if(WEFT_VKFFT_INCLUDE_DIR)
  target_include_directories(weft_peers SYSTEM PRIVATE ${WEFT_VKFFT_INCLUDE_DIR})
  set_source_files_properties(fft/vkfft.cpp PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS "-O0;-w" COMPILE_DEFINITIONS WEFT_PEERS_HAVE_VKFFT)
endif()

find_path(WEFT_BOOST_INCLUDE_DIR boost/compute.hpp)
if(WEFT_BOOST_INCLUDE_DIR)
  target_compile_definitions(weft_peers PRIVATE WEFT_PEERS_HAVE_BOOST)
  target_include_directories(weft_peers SYSTEM PRIVATE ${WEFT_BOOST_INCLUDE_DIR})
endif()

if(WEFT_SPIRV AND WEFT_SPIRV_COMPILER_FOUND)
  target_compile_definitions(weft_peers PRIVATE WEFT_PEERS_HAVE_CLANG)
  weft_embed_spirv(weft_peers cpp/templates.clcpp)
  weft_embed_kernels(weft_peers cpp/plain.cl cpp/sizes.h NAME cpp_kernels BASE_DIR cpp)
endif()

if(WEFT_PEERS_CUDA)
  set(CMAKE_CUDA_ARCHITECTURES native CACHE STRING "The GPUs to compile for")
  enable_language(CUDA)
  find_package(CUDAToolkit REQUIRED)
  file(GLOB cuda_jobs CONFIGURE_DEPENDS cuda/*.cu)
  foreach(source IN LISTS cuda_jobs)
    cmake_path(GET source STEM name)
    add_library(${name} MODULE ${source})
    set_target_properties(${name} PROPERTIES
      PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${modules} CUDA_RUNTIME_LIBRARY Shared)
    target_compile_options(${name} PRIVATE -std=c++20 --extended-lambda)
    target_link_libraries(${name} PRIVATE $<$<STREQUAL:${name},cusparse_spmv>:CUDA::cusparse>)
    add_dependencies(weft_peers ${name})
  endforeach()
endif()

add_subdirectory(first_token)
add_subdirectory(planner)
add_subdirectory(spirv)
add_subdirectory(start)
