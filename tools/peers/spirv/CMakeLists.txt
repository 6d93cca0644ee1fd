# weft-spirv-speed times lowered kernels beside their source. make_module.sh makes its module.

add_executable(weft_spirv_speed speed.cpp)
weft_configure(weft_spirv_speed)
set_target_properties(weft_spirv_speed PROPERTIES
  OUTPUT_NAME weft-spirv-speed RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(weft_spirv_speed PRIVATE weft::weft fmt::fmt)
