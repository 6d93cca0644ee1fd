# The program that compare_first_token.cpp starts.

add_executable(first_token cold_decoder.cpp)
weft_configure(first_token)
target_link_libraries(first_token PRIVATE weft_llm weft::weft fmt::fmt)
set_target_properties(first_token PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${modules})
add_dependencies(weft_peers first_token)
