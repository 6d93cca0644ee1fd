#include "program/traits.hpp"

#include <string>

#include "support/support.hpp"

namespace weft::test {
namespace {

using program::Awareness;

/// The traits of a kernel `k` with this body, after these declarations.
program::KernelTraits traits_of(const std::string& body, const std::string& before = {}) {
  return program::read_traits(
      before + "\nkernel void k(global int* a, int w, int h) {\n" + body + "\n}\n", "k");
}

void check_awareness(Awareness expected, const std::string& body, const std::string& before = {}) {
  CAPTURE(before);
  CAPTURE(body);
  CHECK(traits_of(body, before).awareness == expected);
}

}  // namespace

TEST_CASE("a kernel that reads only its global id can run in pieces, whatever its neighbours do") {
  for (const char* before : {
           "// barrier\n/* get_group_id */ constant char s[] = \"get_local_id\";",
           "kernel void other(local int* t) { barrier(1); t[get_local_id(0)] = 0; }",
           "int unused(void);\nint unused(void) { return get_group_id(0); }",
           "#define GROUP get_group_id(0)\n#define JOIN(a, b) a##b",
           "__attribute__((reqd_work_group_size(8, 1, 1))) kernel void other() { barrier(1); }",
           "#define KERNEL kernel\n#if A\nKERNEL void b() { barrier(1); }\n#endif",
       }) {
    check_awareness(Awareness::global_id, "a[get_global_id(0)] = 1;", before);
  }
  check_awareness(Awareness::global_id, "V(int) v = get_global_id(0);", "#define V(t) t##4");
}

TEST_CASE("sizes and group ids are found wherever the compiler would find them") {
  check_awareness(Awareness::geometry, "a[0] = get_global_size(0);");
  check_awareness(Awareness::geometry, "a[0] = get_gro\\\nup_id(0);");
  check_awareness(Awareness::geometry, "a[0] = JOIN(get_num, _groups)(0);",
                  "#define JOIN(a, b) a##b");
  for (const char* before : {
           "int g(void) { return get_local_id(0); }\nint f(void) { return g(); }",
           "#define f() G\n#define G get_group_id(0)",
           "#if X\nint f() { return 0; }\n#else\nint f() { return get_global_offset(0); }\n#endif",
           "#if X\nint e()\n#else\nint f()\n#endif\n{ return get_group_id(0); }",
           "int g2() { return get_group_id(0); }\n#define N(x) g##x\nint f() { return N(2)(); }",
           "#define ALL int f() { return get_group_id(0); }\nALL void g() {}",
           ("typedef struct { int x; } T;\nstruct S { int y; };\nconstant int c[] = {1};\n"
            "int f() { return get_local_size(0); }"),
       }) {
    check_awareness(Awareness::geometry, "a[0] = f();", before);
  }
}

TEST_CASE("what cannot be told apart counts as used") {
  for (const char* before : {
           "#define NAME f\nint NAME() { barrier(1); }",
           "#define MAKE(n, x) int n() { x; }\nMAKE(f, barrier(1))\nvoid g() {}",
           "#define HEAD int f()\nHEAD { barrier(1); }\nvoid g() {}",
           "typedef int T;\nT (f)(void) { barrier(1); }",
           "#define NEXT } int f() {\nvoid g() { NEXT barrier(1); }",
           "void g() {\n#if X\n} int f() {\n#endif\nbarrier(1); }",
           "int f(void) __asm__(\"_Z12get_group_idj\");",
           "int f() <% int x; barrier(1); %>",
           "#include <unseen.h>",
       }) {
    CAPTURE(before);
    CHECK(traits_of("a[0] = f();", before).awareness != Awareness::global_id);
  }
  CHECK(program::read_traits("", "k").awareness == Awareness::group);
}

TEST_CASE("a kernel that may reach what the text does not show needs one launch") {
  check_awareness(Awareness::group, "a[0] = gr\\u00f6\\u00dfe();",
                  "size_t größe(void) { return get_global_size(0); }");
  check_awareness(Awareness::group, "a[0] = größe();",
                  "size_t gr\\U000000f6ße(void) { return get_global_size(0); }");
  for (const char* before : {
           "size_t f(void);",
           "extern size_t _global_offset_x;\n#define f() _global_offset_x",
           "#define f() __builtin_r600_read_tgid_x()",
           "#define f() __some_drivers_own()",
           "#define J(a, b) a##b\n#define f() J(_, _nvvm_read_ptx_sreg_ctaid_x)()",
           "#if X\nint f() { return 0; }\n#else\nint f() __attribute__((alias(\"g\")));\n#endif",
       }) {
    check_awareness(Awareness::group, "a[0] = f();", before);
  }
  check_awareness(Awareness::global_id, "__global int* __restrict b = a; b[twice(w)] = __LINE__;",
                  "int twice(int x);\nint twice(int x) { return 2 * x; }");
}

TEST_CASE("a kernel whose work-items may cooperate needs one launch") {
  for (const char* body : {"barrier(1);", "local int t[4];", "a[0] = sub_group_reduce_add(1);",
                           "a[0] = work_group_all(1);", "a[0] = get_sub_group_size();",
                           "asm(\"mov.u32 %0, %ctaid.x;\" : \"=r\"(w));"}) {
    check_awareness(Awareness::group, body);
  }
  check_awareness(Awareness::group, "J(work_, group_all)(1);", "#define J(a, b) a##b");
}

TEST_CASE(
    "a program with variables of its own, or its own work-item functions, has no remainder "
    "kernel") {
  for (const char* before : {"global int count;", "int count = 0;", "struct S { int x; } s;",
                             "int next() { static global int n; return ++n; }",
                             "#define get_local_size(d) 64", "#ifndef get_global_id\n#endif"}) {
    check_awareness(Awareness::group, "a[0] = get_global_size(0);", before);
  }
}

TEST_CASE("a subscript that scales the first id and not the second is strided") {
  const auto strided = [](const std::string& access) {
    return traits_of("int x = get_global_id(0), y = (int)get_global_id(1);" + access).strided;
  };
  CHECK(strided("a[x * h + y] = a[y * w + x];"));
  CHECK(strided("int i = y + h * (x + 1); a[i] = 0;"));
  CHECK(strided("for (int k = 0; k < w; ++k) h += a[get_global_id(0) * 1024 + k];"));
  CHECK_FALSE(strided("a[y * w + x] = x * h;"));
  CHECK_FALSE(strided("a[(y * w + x) * h] = 0;"));
  CHECK_FALSE(strided("a[3 * x] = a[a[x] * w];"));
}

TEST_CASE("private arrays are told from local ones, small ones and subscripts") {
  CHECK(traits_of("float sums[64]; a[0] = 0;").private_arrays);
  CHECK(traits_of("float sums[8][8]; a[0] = 0;").private_arrays);
  CHECK_FALSE(traits_of("local float tile[64]; int few[3]; a[0] = 0;").private_arrays);
  CHECK_FALSE(traits_of("if (w) a[w] = 0; else a[h] = 1; a[0] = 0;").private_arrays);
}

}  // namespace weft::test
