if(TARGET weft_tool)
  add_dependencies(test_differential weft_tool)
endif()
