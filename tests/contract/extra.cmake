# A test for each operation, so that they run side by side.
set(runs_whole OFF)
foreach(operation IN LISTS weft_operations)
  add_test(NAME contract_${operation} COMMAND test_contract --subcase=${operation})
  set_tests_properties(contract_${operation} PROPERTIES TIMEOUT 900)
endforeach()

# The portable variants on other drivers, which tools/drivers.sh runs: ctest -C drivers -L drivers.
find_program(WEFT_OCLGRIND oclgrind)
if(WEFT_OCLGRIND)
  set(simulate ${WEFT_OCLGRIND} --data-races --check-api --max-wgsize 256 --local-mem-size 16384)
  set(reports "Invalid (read|write)|data race|divergence|Unaligned|Oclgrind - |OCLGRIND FATAL")
  foreach(operation IN LISTS weft_operations)
    add_test(NAME oclgrind_${operation} CONFIGURATIONS drivers
             COMMAND ${simulate} $<TARGET_FILE:test_contract> --subcase=${operation})
    set_tests_properties(oclgrind_${operation} PROPERTIES
      LABELS drivers ENVIRONMENT "WEFT_DEVICE=oclgrind;WEFT_TEST_VARIANT=portable"
      FAIL_REGULAR_EXPRESSION ${reports})
  endforeach()
  if(TARGET weft_tool)
    file(CONFIGURE OUTPUT overrun.cl CONTENT "kernel void k(global int* x) { x[0] = x[1 << 28]; }")
    add_test(NAME oclgrind_reports_an_overrun CONFIGURATIONS drivers
             COMMAND ${simulate} $<TARGET_FILE:weft_tool> run ${CMAKE_CURRENT_BINARY_DIR}/overrun.cl k
                     --cache-dir ${CMAKE_CURRENT_BINARY_DIR}/oclgrind-cache --device oclgrind
                     --items 1 x=zeros:1)
    set_tests_properties(oclgrind_reports_an_overrun PROPERTIES
      LABELS drivers PASS_REGULAR_EXPRESSION ${reports})
  endif()
endif()

find_file(WEFT_RUSTICL rusticl.icd PATHS /etc/OpenCL/vendors NO_DEFAULT_PATH)
if(WEFT_RUSTICL)
  function(weft_test_on_rusticl name)
    add_test(NAME rusticl_${name} CONFIGURATIONS drivers COMMAND ${ARGN})
    set_tests_properties(rusticl_${name} PROPERTIES LABELS drivers ENVIRONMENT
      "RUSTICL_ENABLE=llvmpipe;LP_CL=1;WEFT_DEVICE=rusticl;WEFT_TEST_VARIANT=portable;WEFT_TEST_SMALL=1")
  endfunction()
  foreach(operation IN LISTS weft_operations)
    weft_test_on_rusticl(${operation} test_contract --subcase=${operation})
  endforeach()
  weft_test_on_rusticl(finish test_runtime "--test-case=*flushed before*,host functions run*")
  weft_test_on_rusticl(lowering test_differential "--test-case=*random kernels")
  weft_test_on_rusticl(constants test_cuda "--test-case=constant words*")
  # Cases that need more rounds of a loop than llvmpipe runs.
  weft_test_on_rusticl(long_searches test_sparse "--test-case=*bad column*,*narrow frontier*")
  weft_test_on_rusticl(long_loops test_sums "--test-case=*more rounds*")
  weft_test_on_rusticl(long_filters test_movement "--test-case=*too large for*")
endif()
