if(TARGET weft_tool)
  add_dependencies(test_workers weft_tool)
endif()
