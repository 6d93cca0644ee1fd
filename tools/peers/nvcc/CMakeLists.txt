# A project of its own, since it needs nvcc. From the root of the checkout:
#   cmake -S tools/peers/nvcc -B build-nvcc && cmake --build build-nvcc
#   build-nvcc/compare . && build-nvcc/builtins build-nvcc/families
cmake_minimum_required(VERSION 3.25.2)
set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type")
set(CMAKE_CUDA_ARCHITECTURES native CACHE STRING "The GPUs to compile for")
project(weft_against_nvcc LANGUAGES CXX CUDA)

add_subdirectory(../../.. weft)
add_executable(compare compare.cu)
target_compile_features(compare PRIVATE cuda_std_20)
target_link_libraries(compare PRIVATE weft::weft)

find_package(CUDAToolkit 12.8 REQUIRED)
add_executable(builtins builtins.cpp)
target_compile_definitions(builtins PRIVATE NVCC="${CMAKE_CUDA_COMPILER}")
# The host's results are those of IEEE 754, in whichever rounding mode is set.
target_compile_options(builtins PRIVATE -frounding-math -ffp-contract=off)
target_include_directories(builtins PRIVATE ../../../tests)
target_link_libraries(builtins PRIVATE weft_static CUDA::cudart_static)
