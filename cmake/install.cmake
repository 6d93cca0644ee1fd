# The installed tree. Its files find each other by relative paths, so it can be moved.

include(CMakePackageConfigHelpers)

set(staged ${PROJECT_BINARY_DIR}/package)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/weft)

# Either library is weft::weft to its users, so each has an export set of its own.
function(weft_install_library target linkage)
  install(TARGETS ${target} EXPORT weft_${linkage} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT weft_${linkage} NAMESPACE weft:: DESTINATION ${package_dir})
  set(linkages ${linkages} ${linkage} PARENT_SCOPE)
endfunction()

set(linkages "")
set(linkage static)
if(BUILD_SHARED_LIBS)
  set(linkage shared)
endif()
weft_install_library(weft ${linkage})
if(linkage STREQUAL "static" AND TARGET weft_shared)
  weft_install_library(weft_shared shared)
endif()
install(TARGETS weft_worker EXPORT weft_worker)
install(EXPORT weft_worker NAMESPACE weft:: DESTINATION ${package_dir})
install(DIRECTORY include/weft TYPE INCLUDE FILES_MATCHING PATTERN *.h PATTERN *.hpp)

configure_file(cmake/weft-config.cmake.in ${staged}/weft-config.cmake @ONLY)
write_basic_package_version_file(${staged}/weft-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${staged}/weft-config.cmake ${staged}/weft-config-version.cmake
              cmake/link_dependencies.cmake cmake/kernels.cmake cmake/spirv.cmake
        DESTINATION ${package_dir})

file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" pc_to_prefix ${pc_to_prefix})
file(RELATIVE_PATH prefix_to_headers ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(private_libraries ${weft_link_names} ${weft_system_libraries} ${cxx_runtime})
list(TRANSFORM private_libraries PREPEND -l)
list(JOIN private_libraries " " private_libraries)
configure_file(cmake/weft.pc.in ${staged}/weft.pc @ONLY)
install(FILES ${staged}/weft.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(NOT TARGET weft_tool)
  return()
endif()

install(TARGETS weft_tool)
if(TARGET weft_layer)
  install(TARGETS weft_layer LIBRARY DESTINATION ${layer_destination})
endif()
if(linkage STREQUAL "shared")
  file(RELATIVE_PATH tool_to_library ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_property(TARGET weft_tool APPEND PROPERTY INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/${tool_to_library})
elseif(TARGET weft_shared AND NOT WIN32)
  # Building the tool alone, as tools/demo.sh does, leaves all that there is to install.
  add_dependencies(weft_tool weft_shared)
endif()

if(UNIX AND NOT CMAKE_CROSSCOMPILING AND NOT WEFT_SANITIZE)
  add_custom_command(TARGET weft_tool POST_BUILD
    COMMAND weft_tool --man-page > ${staged}/weft.1
    COMMAND weft_tool --bash-completion > ${staged}/weft.bash
    BYPRODUCTS ${staged}/weft.1 ${staged}/weft.bash
    VERBATIM)
  install(FILES ${staged}/weft.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${staged}/weft.bash RENAME weft
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()
