if(TARGET weft_tool)
  add_dependencies(test_spirv weft_tool)
endif()

if(WEFT_SPIRV_COMPILER_FOUND)
  weft_embed_spirv(test_spirv ${PROJECT_SOURCE_DIR}/spirv/group_sum.cl
    ${PROJECT_SOURCE_DIR}/spirv/moments.clcpp NAMESPACE compiled)
endif()

add_executable(example_spirv ${PROJECT_SOURCE_DIR}/examples/spirv/power.cpp)
weft_configure(example_spirv)
target_link_libraries(example_spirv PRIVATE weft::weft)
weft_embed_spirv(example_spirv ${PROJECT_SOURCE_DIR}/spirv/power.spvasm)
add_dependencies(test_spirv example_spirv)
