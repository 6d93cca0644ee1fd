# The loader layer: src/layer, with what it needs of the library's objects.

weft_glob(layer_sources src/layer/*.cpp)
# It defines a function of OpenCL's, whose name is a macro in the others.
set_source_files_properties(src/layer/exports.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_library(weft_layer MODULE ${layer_sources})
weft_configure(weft_layer)
set_target_properties(weft_layer PROPERTIES PREFIX "${layer_prefix}"
  LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}>)

# SPIRV-Tools' linker is a library apart, which not every package has.
find_library(WEFT_SPIRV_LINK_LIBRARY SPIRV-Tools-link)
find_library(WEFT_SPIRV_OPT_LIBRARY SPIRV-Tools-opt)
if(WEFT_SPIRV_LINK_LIBRARY AND WEFT_SPIRV_OPT_LIBRARY)
  target_link_libraries(weft_layer PRIVATE ${WEFT_SPIRV_LINK_LIBRARY} ${WEFT_SPIRV_OPT_LIBRARY})
  target_compile_definitions(weft_layer PRIVATE WEFT_LINKS_SPIRV=true)
else()
  target_compile_definitions(weft_layer PRIVATE WEFT_LINKS_SPIRV=false)
endif()
target_link_libraries(weft_layer PRIVATE weft_static)

if(NOT MSVC)
  # It spends its time in the library and the driver, and builds much faster so.
  target_compile_options(weft_layer PRIVATE $<$<CONFIG:Release>:-O1>)
endif()

set(layer_exports clGetLayerInfo clInitLayer clInitLayerWithProperties clDeinitLayer
  clGetExtensionFunctionAddress)
if(WIN32)
  list(JOIN layer_exports "\n" lines)
  file(CONFIGURE OUTPUT ${generated}/layer.def CONTENT "EXPORTS\n${lines}\n")
  target_sources(weft_layer PRIVATE ${generated}/layer.def)
elseif(APPLE)
  target_link_options(weft_layer PRIVATE LINKER:-dead_strip)
else()
  file(CONFIGURE OUTPUT ${generated}/layer.map CONTENT "{ global: ${layer_exports}; local: *; };\n")
  target_link_options(weft_layer PRIVATE
    LINKER:--version-script=${generated}/layer.map LINKER:--gc-sections)
endif()
