# PoCL offers as many devices as it is told to.
add_test(NAME several_devices COMMAND test_program "--test-case=*several devices*")
set_tests_properties(several_devices PROPERTIES ENVIRONMENT "POCL_DEVICES=pthread pthread")
