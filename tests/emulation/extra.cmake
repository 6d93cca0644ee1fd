# The kernels that it loads call back into the program, and its inner loops are worth optimising.
weft_glob(emulator_sources emulation/*.cpp)
list(FILTER emulator_sources EXCLUDE REGEX "_test.cpp$")
add_library(weft_emulator STATIC ${emulator_sources})
weft_configure(weft_emulator)
target_compile_options(weft_emulator PRIVATE -O1)
target_link_libraries(weft_emulator PUBLIC weft_test_support)
target_link_options(weft_emulator INTERFACE -rdynamic)
target_link_libraries(test_emulation PRIVATE weft_emulator)

# A test for each target, so that they run side by side.
set(runs_whole OFF)
add_test(NAME emulation COMMAND test_emulation --source-file-exclude=*/contract_linux_test.cpp)
foreach(gpu sm_75 sm_80 gfx90a gfx942 gfx1100 gfx1201 dg2 bmg)
  add_test(NAME emulation_${gpu}
           COMMAND test_emulation --source-file=*/contract_linux_test.cpp --subcase=${gpu}/*)
  set_tests_properties(emulation_${gpu} PROPERTIES TIMEOUT 900)
endforeach()
