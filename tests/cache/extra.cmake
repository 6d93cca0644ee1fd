if(TARGET weft_tool)
  add_dependencies(test_cache weft_tool)
endif()
