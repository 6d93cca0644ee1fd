#include "source/local_variables.hpp"

#include "support/support.hpp"

namespace weft::test {

TEST_CASE("a variable in local memory is told from a pointer to one") {
  for (const char* text : {"local float t[4];", "__local int n;", "local int *p, t[4];",
                           "local int* local p;", "#define SHARED local\n", "local T(x) t[4];"}) {
    CHECK_MESSAGE(source::may_declare_local_variable(text), text);
  }
  for (const char* text : {"void f(local int* p, int n) {}", "x = *(volatile local T*)(p);",
                           "local int* p = f(a, b);", "// local float t[4];", "get_local_id(0);"}) {
    CHECK_FALSE_MESSAGE(source::may_declare_local_variable(text), text);
  }
}

}  // namespace weft::test
