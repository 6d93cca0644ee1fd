# Writes a C++ struct for each kernel of the suite, from the kernel's own signature, so that the
# host passes its arguments by name. Those of cl_kernels/ops/OP are in "kernels/OP.hpp" and
# weft::ops::OP::kernels, and those of cl_kernels/common in "kernels/common.hpp" and weft::kernels.
#
#   In the kernel                        In the struct
#   global T* x                          dispatch::Memory x
#   local T* x                           RawLocal x
#   ulong8 x                             dispatch::PerDimension x
#   Sizes x, a typedef of a struct       Sizes x, a struct with the same fields
#   any other x                          dispatch::Value x
#   the macro WALK_PARAMETERS            WalkParameters walk
#   the macro MATRIX_PARAMETERS(T, x)    MatrixParameters x; in it `name` is `data`, and
#                                        `name##_offset` is `offset`
#   the macro X_VARARGS, with its comma  std::vector<dispatch::Vararg> x
#
# Each member is dispatch::Required, so that none can be left out.

set(weft_field_types int uint long ulong)
set(weft_field_host_types std::int32_t std::uint32_t std::int64_t std::uint64_t)

# Sets `result` to a file's code as words, parentheses and commas, with nothing that CMake's lists
# would take for their own.
function(weft_read_kernel_code result file)
  file(READ ${file} code)
  string(REGEX REPLACE "//[^\n]*|\\\\\r?\n|\r" "" code "${code}")
  string(REPLACE ";" "@" code "${code}")
  string(REPLACE "[" "<" code "${code}")
  string(REPLACE "]" ">" code "${code}")
  set(${result} "\n${code}" PARENT_SCOPE)
endfunction()

# Sets `result` to the scope that defines a list or a struct: this one or common. Else it is empty.
function(weft_find_scope result scope name)
  set(${result} "" PARENT_SCOPE)
  foreach(candidate common ${scope})
    if(DEFINED weft_body_${candidate}_${name})
      set(${result} ${candidate} PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

# Adds a struct to a scope's header, unless the same is there. The rest are its members.
function(weft_write_struct scope name last_line)
  list(JOIN ARGN "@\n  " members)
  string(REPLACE "@" ";" text "struct ${name} {\n  ${members}@\n\n  ${last_line}\n}@\n\n")
  get_property(header GLOBAL PROPERTY weft_header_${scope})
  string(FIND "${header}" "${text}" found)
  if(found EQUAL -1)
    set_property(GLOBAL APPEND_STRING PROPERTY weft_header_${scope} "${text}")
  endif()
endfunction()

function(weft_write_record scope name)
  set(members "")
  string(REGEX MATCHALL "[^@]+@" declarations "${weft_body_${scope}_${name}}")
  foreach(declaration IN LISTS declarations)
    string(REGEX MATCHALL "[A-Za-z0-9_<>]+" fields "${declaration}")
    list(POP_FRONT fields type)
    list(FIND weft_field_types ${type} index)
    weft_find_scope(owner ${scope} ${type})
    if(owner)
      weft_write_record(${owner} ${type})
    elseif(index EQUAL -1)
      message(FATAL_ERROR "${name} is passed by value, so it cannot hold a ${type}.")
    else()
      list(GET weft_field_host_types ${index} host_type)
      set(type dispatch::Field<${host_type}>)
    endif()
    foreach(field IN LISTS fields)
      if(field MATCHES "(.+)<(.+)>")
        list(APPEND members "std::array<${host_type}, ${CMAKE_MATCH_2}> ${CMAKE_MATCH_1}")
      else()
        list(APPEND members "${type} ${field}")
      endif()
    endforeach()
  endforeach()
  weft_write_struct(${scope} ${name} "static constexpr bool is_record = true@" ${members})
endfunction()

# Sets `result` to the struct for a macro such as WEFT_WALK_PARAMETERS, and writes it.
function(weft_write_list result scope macro)
  string(REGEX MATCHALL "[A-Z0-9]+" words "${macro}")
  list(REMOVE_ITEM words WEFT)
  set(name "")
  foreach(word IN LISTS words)
    string(REGEX MATCH "(.)(.*)" word ${word})
    string(TOLOWER "${CMAKE_MATCH_2}" rest)
    string(APPEND name ${CMAKE_MATCH_1}${rest})
  endforeach()
  weft_find_scope(owner ${scope} ${macro})
  string(REPLACE "name##_" "" parameters "${weft_body_${owner}_${macro}}")
  string(REGEX REPLACE "([ *])name *(,|$)" "\\1data\\2" parameters "${parameters}")
  weft_write_parameters(${owner} ${name} "${parameters}" "")
  set(${result} ${name} PARENT_SCOPE)
endfunction()

function(weft_write_parameters scope name parameters extra_line)
  string(REGEX REPLACE "\\([A-Z][A-Z_]*\\)" "" parameters "${parameters}")
  string(REGEX REPLACE "\\(([^()]*, *)?([a-z_]+)\\)" " \\2" parameters "${parameters}")
  string(REGEX REPLACE "\\([^()]*\\)" "" parameters "${parameters}")
  string(REPLACE "_VARARGS" "_VARARGS," parameters "${parameters}")
  string(REPLACE "," ";" parameters "${parameters}")
  set(members "")
  set(names "")
  foreach(parameter IN LISTS parameters)
    string(REGEX MATCHALL "[A-Za-z0-9_]+" words "${parameter}")
    list(GET words 0 first)
    list(GET words -1 member)
    string(REGEX REPLACE "^WEFT_|_(PARAMETERS|VARARGS)$" "" member ${member})
    string(TOLOWER ${member} member)
    weft_find_scope(owner ${scope} ${first})
    if(first MATCHES "_VARARGS$")
      set(type std::vector<dispatch::Vararg>)
    elseif(first MATCHES "_PARAMETERS$")
      weft_write_list(type ${scope} ${first})
    elseif("global" IN_LIST words)
      set(type dispatch::Memory)
    elseif("local" IN_LIST words)
      set(type RawLocal)
    elseif(first STREQUAL ulong8)
      set(type dispatch::PerDimension)
    elseif(owner)
      weft_write_record(${owner} ${first})
      set(type ${first})
    else()
      set(type dispatch::Value)
    endif()
    if(type MATCHES "::|RawLocal")
      set(type dispatch::Required<${type}>)
    endif()
    list(APPEND members "${type} ${member}")
    list(APPEND names ${member})
  endforeach()
  list(JOIN names ", " names)
  weft_write_struct(${scope} ${name}
    "${extra_line}auto parameters() const { return std::tie(${names})@ }" ${members})
endfunction()

# The further arguments are the operations' names.
function(weft_write_kernel_structs folder)
  foreach(scope common ${ARGN})
    file(GLOB_RECURSE files CONFIGURE_DEPENDS cl_kernels/${scope}/*.cl cl_kernels/ops/${scope}/*.cl)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
    set(code "")
    foreach(file IN LISTS files)
      weft_read_kernel_code(text ${file})
      string(APPEND code "${text}")
    endforeach()

    set(list_pattern "\n#define ([A-Z_]+_PARAMETERS)(\\([^)]*\\))? ([^\n]*)")
    string(REGEX MATCHALL "${list_pattern}" lists "${code}")
    foreach(list IN LISTS lists)
      string(REGEX MATCH "${list_pattern}" list "${list}")
      set(weft_body_${scope}_${CMAKE_MATCH_1} "${CMAKE_MATCH_3}")
    endforeach()

    set(struct_pattern "typedef struct {([^{}]*)} ([A-Za-z]+)")
    string(REGEX MATCHALL "${struct_pattern}" structs "${code}")
    foreach(struct IN LISTS structs)
      string(REGEX MATCH "${struct_pattern}" struct "${struct}")
      set(weft_body_${scope}_${CMAKE_MATCH_2} "${CMAKE_MATCH_1}")
    endforeach()

    set(kernel_pattern "\nkernel ([^{]*[ \n])?void[ \n]+([a-z0-9_]+)\\(([^{]*)\\) {")
    string(REGEX MATCHALL "${kernel_pattern}" kernels "${code}")
    foreach(kernel IN LISTS kernels)
      string(REGEX MATCH "${kernel_pattern}" kernel "${kernel}")
      weft_write_parameters(${scope} ${CMAKE_MATCH_2} "${CMAKE_MATCH_3}"
        "static constexpr std::string_view kernel_name = \"${CMAKE_MATCH_2}\"@\n  ")
    endforeach()
  endforeach()

  foreach(scope common ${ARGN})
    get_property(structs GLOBAL PROPERTY weft_header_${scope})
    set(include dispatch/parameters.hpp)
    set(namespace weft::kernels)
    if(NOT scope STREQUAL common)
      set(include kernels/common.hpp)
      set(namespace weft::ops::${scope}::kernels)
      string(PREPEND structs "using namespace weft::kernels;\n\n")
    endif()
    file(CONFIGURE OUTPUT ${folder}/kernels/${scope}.hpp @ONLY CONTENT
[[// Generated by cmake/kernel_parameters.cmake.
#pragma once

#include "@include@"

namespace @namespace@ {

@structs@}  // namespace @namespace@
]])
  endforeach()
endfunction()
