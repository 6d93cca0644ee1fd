# A project of its own, since it needs nvcc. From the root of the checkout:
#   cmake -S tools/peers/nvcc -B build-nvcc && cmake --build build-nvcc && build-nvcc/compare .
cmake_minimum_required(VERSION 3.25.2)
set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type")
set(CMAKE_CUDA_ARCHITECTURES native CACHE STRING "The GPUs to compile for")
project(weft_against_nvcc LANGUAGES CXX CUDA)

add_subdirectory(../../.. weft)
add_executable(compare compare.cu)
target_compile_features(compare PRIVATE cuda_std_20)
target_link_libraries(compare PRIVATE weft::weft)
