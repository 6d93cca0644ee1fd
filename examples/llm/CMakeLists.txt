# The decoder, which the tests and weft-peers use too, and its program. Each links its own Weft.

find_package(CLI11 QUIET)
weft_require(CLI11_FOUND libcli11-dev)

# It spends its time in the library and the driver, and builds much faster so.
add_compile_options($<$<CONFIG:Release>:-O1>)

weft_glob(llm_sources *.cpp)
list(FILTER llm_sources EXCLUDE REGEX "/main.cpp$")
add_library(weft_llm STATIC ${llm_sources})
weft_configure(weft_llm)
target_include_directories(weft_llm PUBLIC .. ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(weft_llm PRIVATE fmt::fmt nlohmann_json::nlohmann_json)

add_executable(example_llm main.cpp)
weft_configure(example_llm)
weft_configure_program(example_llm)
set_target_properties(example_llm PROPERTIES
  OUTPUT_NAME weft-llm RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(example_llm PRIVATE weft_llm weft::weft fmt::fmt CLI11::CLI11)
