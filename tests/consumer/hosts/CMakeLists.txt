# Applications that are hard on a library. run.sh writes the folder of awkward files.
cmake_minimum_required(VERSION 3.22)
project(hosts C CXX)

find_package(weft REQUIRED COMPONENTS ${LINKAGE})
add_compile_options(-Wall -Wextra -Wpedantic -Werror)

add_library(job OBJECT job.cpp)
set_target_properties(job PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(job PUBLIC weft::weft)

foreach(name own_libraries statics no_driver awkward_files)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE job)
endforeach()

foreach(name only_launch only_transpose)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE weft::weft)
endforeach()

target_link_libraries(own_libraries PRIVATE OpenCL fmt)

weft_embed_kernels(awkward_files "noyaux [à part]" NAME awkward BASE_DIR "noyaux [à part]")
weft_embed_spirv(awkward_files "noyaux [à part]/power two.spv")

add_library(plugin MODULE plugin.cpp)
target_link_libraries(plugin PRIVATE job)
target_link_options(plugin PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/plugin.map)

add_executable(plugin_host plugin_host.c)
target_link_libraries(plugin_host PRIVATE ${CMAKE_DL_LIBS})
