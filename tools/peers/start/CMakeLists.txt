# The programs that compare_embedding.cpp and compare_exec.cpp start, and what it takes to run the
# compiler.

add_executable(start_with_weft with_weft.cpp)
weft_configure(start_with_weft)
target_link_libraries(start_with_weft PRIVATE weft::weft)

add_executable(start_in_c in_c.c)
target_link_libraries(start_in_c PRIVATE OpenCL::OpenCL)

add_executable(launch_in_c launch_in_c.c)
target_link_libraries(launch_in_c PRIVATE OpenCL::OpenCL)

set_target_properties(start_with_weft start_in_c launch_in_c PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${modules})
add_dependencies(weft_peers start_with_weft start_in_c launch_in_c)
if(TARGET weft_tool)
  add_dependencies(weft_peers weft_tool)
endif()
target_compile_definitions(weft_peers PRIVATE
  WEFT_PEERS_COMPILER="${CMAKE_CXX_COMPILER}" WEFT_PEERS_HEADERS="${PROJECT_SOURCE_DIR}/include")
