# The target weft_reference: the public headers' comments as HTML, in reference/html/ of the build
# folder. A warning fails it.
find_package(Doxygen QUIET)
if(NOT DOXYGEN_FOUND)
  return()
endif()

set(DOXYGEN_PROJECT_NAME Weft)
set(DOXYGEN_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/reference)
set(DOXYGEN_STRIP_FROM_PATH ${PROJECT_SOURCE_DIR}/include)
set(DOXYGEN_STRIP_FROM_INC_PATH ${PROJECT_SOURCE_DIR}/include)
set(DOXYGEN_QUIET YES)
set(DOXYGEN_WARN_AS_ERROR FAIL_ON_WARNINGS)
set(DOXYGEN_HAVE_DOT NO)
set(DOXYGEN_JAVADOC_AUTOBRIEF YES)
# A declaration that its name explains has no comment, and is listed all the same.
set(DOXYGEN_EXTRACT_ALL YES)
set(DOXYGEN_EXCLUDE_SYMBOLS weft::detail)
set(DOXYGEN_MACRO_EXPANSION YES)
set(DOXYGEN_EXPAND_ONLY_PREDEF YES)
set(DOXYGEN_PREDEFINED WEFT_API= WEFT_C_API=
  "WEFT_UNARY(name)=Expression name(const Expression& x)\;"
  "WEFT_BINARY(name)=Expression name(const Expression& a, const Expression& b)\;")
# Doxygen 1.9 reads on past a qualified name in a requires-clause, and loses the function.
set(DOXYGEN_INPUT_FILTER "sed 's/^requires detail::.*>$//'")

doxygen_add_docs(weft_reference ${PROJECT_SOURCE_DIR}/include/weft
  COMMENT "Writing the API reference")
