# The Python package. It is laid out in build/python/weftcl, where the tests import it, and is all
# that scikit-build-core installs.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module
  OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/weftcl)
weft_glob(sources src/*.cpp)
nanobind_add_module(weftcl STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN weftcl ${sources})
weft_configure(weftcl)
set_target_properties(weftcl PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY $<1:${package}>)
target_link_libraries(weftcl PRIVATE weft::weft)
if(NOT MSVC)
  target_compile_options(weftcl PRIVATE $<$<CONFIG:Release>:-O2>)
endif()
if(NOT WIN32 AND NOT APPLE)
  # Another module may hold another Weft.
  target_link_options(weftcl PRIVATE LINKER:--exclude-libs,ALL)
endif()

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/weftcl
  weftcl/*.py weftcl/*.pyi weftcl/*.cl weftcl/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/weftcl/${module} ${package}/${module}
    SYMBOLIC COPY_ON_ERROR)
endforeach()

if(NOT SKBUILD)
  return()
endif()

# All lies in one folder, with each library that a bare system lacks.
set(carried weftcl weft_worker weft_tool)
if(TARGET weft_layer)
  list(APPEND carried weft_layer)
endif()
set_target_properties(${carried} PROPERTIES
  INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
install(TARGETS ${carried} RUNTIME_DEPENDENCY_SET libraries DESTINATION weftcl)
install(RUNTIME_DEPENDENCY_SET libraries DESTINATION weftcl
  PRE_EXCLUDE_REGEXES "^(ld-|lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so)" "^/usr/lib/lib"
                      "^(api|ext)-ms-" "^python3"
  POST_EXCLUDE_REGEXES "[Ss]ystem32")

# The loader to fall back on, under the name that src/device/entry_points.cpp looks for.
find_library(WEFT_OPENCL_LOADER NAMES libOpenCL.so.1)
if(WEFT_OPENCL_LOADER)
  file(REAL_PATH ${WEFT_OPENCL_LOADER} loader)
  install(PROGRAMS ${loader} RENAME libweft_loader.so DESTINATION weftcl)
endif()
