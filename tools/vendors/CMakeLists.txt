# weft-vendor-plans is the part of tools/vendors.sh that plans.

weft_glob(sources *.cpp)
add_executable(weft_vendor_plans ${sources})
weft_configure(weft_vendor_plans)
target_compile_options(weft_vendor_plans PRIVATE $<$<CONFIG:Release>:-O0>)
set_target_properties(weft_vendor_plans PROPERTIES
  OUTPUT_NAME weft-vendor-plans RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(weft_vendor_plans PRIVATE weft_static nlohmann_json::nlohmann_json)
