# Each folder becomes one doctest program, test_<folder>. A folder's extra.cmake may add to it,
# or clear `runs_whole` and add tests of its own.

# Tests spend their time in drivers, so optimising them would only slow the build.
add_compile_options(-O0)

weft_glob(support_sources support/*.cpp)
list(FILTER support_sources EXCLUDE REGEX "/replay.cpp$")
add_library(weft_test_support STATIC ${support_sources})
weft_configure(weft_test_support)
add_dependencies(weft_test_support weft_worker)
target_include_directories(weft_test_support PUBLIC .)
target_link_libraries(weft_test_support PUBLIC weft_static doctest::doctest)
target_compile_definitions(weft_test_support PUBLIC
  DOCTEST_CONFIG_SUPER_FAST_ASSERTS DOCTEST_CONFIG_USE_STD_HEADERS)
target_compile_definitions(weft_test_support PRIVATE
  WEFT_SOURCE_DIR="${PROJECT_SOURCE_DIR}" WEFT_BINARY_DIR="${PROJECT_BINARY_DIR}")

# Parsing these is half of the time that a test takes to compile.
file(CONFIGURE OUTPUT headers.cpp CONTENT "")
add_library(weft_test_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/headers.cpp)
weft_configure(weft_test_headers)
target_link_libraries(weft_test_headers PRIVATE weft_test_support)
target_precompile_headers(weft_test_headers PRIVATE
  <algorithm> <cmath> <random> <thread> <fmt/core.h> <weft/weft.hpp> support/support.hpp)

file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM folders CMakeLists.txt support fuzz)
if(WIN32)
  # These run compilers.
  list(REMOVE_ITEM folders amd differential examples)
endif()
if(NOT TARGET weft_layer)
  list(REMOVE_ITEM folders layer)
endif()
foreach(folder IN LISTS folders)
  weft_glob(sources ${folder}/*_test.cpp)
  if(NOT sources)
    continue()
  endif()
  add_executable(test_${folder} ${sources})
  weft_configure(test_${folder})
  weft_configure_program(test_${folder})
  target_link_libraries(test_${folder} PRIVATE weft_test_support)
  target_precompile_headers(test_${folder} REUSE_FROM weft_test_headers)
  set(runs_whole ON)
  include(${folder}/extra.cmake OPTIONAL)
  if(runs_whole)
    add_test(NAME ${folder} COMMAND test_${folder})
    set_tests_properties(${folder} PROPERTIES TIMEOUT 900)
  endif()
endforeach()

# The longest start first, so that no core idles at the end.
foreach(name differential tuning cuda fusion interop)
  if(TEST ${name})
    set_tests_properties(${name} PROPERTIES COST 100)
  endif()
endforeach()

file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.cpp)
foreach(source IN LISTS examples)
  cmake_path(GET source STEM name)
  if(NOT TARGET example_${name})
    add_executable(example_${name} ${source})
    weft_configure(example_${name})
    # Applications compile the public headers under stricter flags than Weft's own.
    target_compile_options(example_${name} PRIVATE -Wshadow -Wpedantic -Wold-style-cast)
    target_link_libraries(example_${name} PRIVATE weft::weft)
  endif()
endforeach()

# Without WEFT_FUZZ, a fuzz target replays its folder of fuzz/corpus as an ordinary test.
add_library(weft_fuzz_replay STATIC support/replay.cpp)
weft_configure(weft_fuzz_replay)
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/*.cpp)
foreach(source IN LISTS fuzzers)
  cmake_path(GET source STEM name)
  add_executable(fuzz_${name} ${source})
  weft_configure(fuzz_${name})
  target_link_libraries(fuzz_${name} PRIVATE weft_static)
  if(WEFT_FUZZ)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_link_libraries(fuzz_${name} PRIVATE weft_fuzz_replay)
    add_test(NAME fuzz_${name} COMMAND fuzz_${name} ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/corpus/${name})
  endif()
endforeach()
target_sources(fuzz_npy PRIVATE
  ${PROJECT_SOURCE_DIR}/tools/cli/npy.cpp ${PROJECT_SOURCE_DIR}/tools/cli/output_file.cpp)
target_include_directories(fuzz_npy PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_sources(fuzz_layer_input PRIVATE
  ${PROJECT_SOURCE_DIR}/src/layer/answers.cpp ${PROJECT_SOURCE_DIR}/src/layer/subject.cpp)
target_link_libraries(fuzz_safetensors PRIVATE weft_llm weft_static)
