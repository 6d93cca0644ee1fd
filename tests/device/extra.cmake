add_executable(first_use device/first_use.cpp)
weft_configure(first_use)
target_link_libraries(first_use PRIVATE weft_static)
add_dependencies(test_device first_use)
