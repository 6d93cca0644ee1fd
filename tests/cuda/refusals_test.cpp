#include <algorithm>

#include <fmt/core.h>

#include "source/cuda/translate.hpp"
#include "support/support.hpp"

namespace weft::source::cuda {
namespace {

/// "LINE: MESSAGE" for the first diagnostic of that severity.
std::string first_of(Diagnostic::Severity severity, std::string_view text,
                     const Target& target = {}) {
  const Translation translation = translate(text, target);
  const auto found = std::ranges::find(translation.diagnostics, severity, &Diagnostic::severity);
  if (found == translation.diagnostics.end()) return "none";
  CHECK(translation.ok() == (severity != Diagnostic::Severity::error));
  return fmt::format("{}: {}", found->line, found->message);
}

std::string refusal_of(std::string_view text, const Target& target = {}) {
  return first_of(Diagnostic::Severity::error, text, target);
}

/// The statements are on line 2.
std::string in_kernel(std::string_view statements) {
  return fmt::format("__global__ void k(int* p) {{ __shared__ int s[8];\n{}\n}}", statements);
}

std::string repeated(std::string_view piece, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += piece;
  return text;
}

}  // namespace

TEST_CASE("a statement outside the subset is refused with its line and the reason") {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"auto f = [](int x) { return x; };", "lambdas"},
      {"int* q = new int[4];", "cannot allocate"},
      {"p[0] = thrust::max(1, 2);", "libraries"},
      {"cub::BlockReduce<int, 32> r;", "libraries"},
      {"cooperative_groups::this_thread_block().sync();", "cooperative groups"},
      {"std::vector<int> v;", "standard library"},
      {"__half h;", "half-precision"},
      {"p[0] = tex2D<int>(t, 0, 0);", "textures"},
      {"asm(\"trap;\");", "inline assembly"},
      {"for (int x : s) p[0] += x;", "range-based"},
      {"p[0] = ({ 1; });", "statement expressions"},
      {"int2 v = {.y = 1, .x = 2};", "'.x' cannot stand here"},
      {"int a[2] = {.x = 1};", "'.x' cannot stand here"},
      {"int (*f)(int);", "pointers to functions"},
      {"k<<<1, 1>>>(p);", "cannot launch"},
      {"static int calls = 0; ++calls;", "static variables"},
      {"int* q = p[0] ? p : s;", "both global and shared"},
      {"int own = 0; atomicAdd(&own, 1);", "global or shared memory"},
      {"size_t a = (size_t)p; *(int*)a = 1;", "which memory"},
      {"if (threadIdx.x) goto end; __syncthreads(); end:;", "goto"},
      {"const char* f = \"%d\"; printf(f, 1);", "literal strings"}};
  for (const auto& [statement, reason] : cases) {
    CHECK_CONTAINS(refusal_of(in_kernel(statement)), "2: ", std::string{reason});
  }
}

TEST_CASE("an ordinary mistake is reported in the user's own words") {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"p[0] = totl;", "'totl' is not declared"},
      {"p[0] = 1", "expected ';'"},
      {"p[0] = (1 + 2;", "expected ')'"},
      {"p[0.5f] = 1;", "must be an integer"},
      {"p[0] = threadIdx.w;", "no member 'w'"},
      {"float* f = p;", "cannot convert 'int*' to 'float*'"},
      {"const int c = p[0]; c = 2;", "cannot be changed"},
      {"int a[p[0]];", "known while compiling"},
      {"int a[2] = {1, 2, 3};", "too many values"},
      {"int a; int a;", "declared twice"},
      {"p[0] = sqrtf(1, 2);", "no function matches the call 'sqrtf(int, int)'"},
      {"p[0] = 1.5f % 2;", "no operator '%'"},
      {"break;", "not in a loop"},
      {"goto nowhere;", "no label 'nowhere'"},
      {"static_assert(sizeof(int) == 8, \"wide\");", "wide"},
      {"#error no tile size", "no tile size"}};
  for (const auto& [statement, reason] : cases) {
    CHECK_CONTAINS(refusal_of(in_kernel(statement)), "2: ", std::string{reason});
  }
}

TEST_CASE("a declaration outside the subset is refused at its own line once a kernel needs it") {
  const std::string use = "\n\n__global__ void k(int* p) { p[0] = f(1); }";
  CHECK_CONTAINS(refusal_of("template <class T>\n__global__ void k(T* p) {}"), "1: ", "templates");
  CHECK_CONTAINS(refusal_of("template <class T> __device__ T f(T x) { return x; }" + use),
                 "1: ", "templates");
  CHECK_CONTAINS(refusal_of("class f { int x; };" + use), "1: ", "classes");
  CHECK_CONTAINS(refusal_of("struct f { int x;\n__device__ f(int y) : x(y) {} };" + use),
                 "2: ", "member functions");
  CHECK_CONTAINS(refusal_of("struct f { int x : 3; };" + use), "1: ", "bit-fields");
  CHECK_CONTAINS(refusal_of("#pragma pack(1)\nstruct f { char c; int x; };" + use), "2: ", "pack");
  CHECK_CONTAINS(refusal_of("__device__ int f(int n) { return n ? f(n - 1) : 0; }" + use),
                 "1: ", "recursion");
  CHECK_CONTAINS(refusal_of("int f(int x) { return x; }" + use), "3: ", "__device__");
  CHECK_CONTAINS(refusal_of("__device__ int f(int);" + use), "3: ", "not defined");
  CHECK_CONTAINS(refusal_of("__global__ void k(float** rows) {}"), "1: ", "'rows'");
  CHECK_CONTAINS(refusal_of("__global__ void k(int) {}\n__global__ void k(float) {}"),
                 "2: ", "another kernel");
  CHECK_CONTAINS(refusal_of("__global__ void k()\n{ if (true) {\n}"), "2: ", "never closed");
}

TEST_CASE("an overload that was skipped is not silently passed over") {
  CHECK_CONTAINS(refusal_of("__device__ int f(int x) { return 1; }\n"
                            "template <class T> __device__ int f(T x) { return 2; }\n"
                            "__global__ void k(int* p) { p[0] = f(1.5f); }"),
                 "2: ", "templates");
}

TEST_CASE("device code that no kernel needs is skipped with a warning") {
  const std::string text = "template <class T> __device__ T f(T x) { return x; }\n" + in_kernel("");
  CHECK_CONTAINS(first_of(Diagnostic::Severity::warning, text), "1: skipped", "templates");
}

TEST_CASE("a name from an unsupported library is traced to it, however it was brought in") {
  for (const char* use :
       {"using namespace cooperative_groups;\n__global__ void k() { thread_block b; }",
        "using namespace cooperative_groups;\n__global__ void k() { this_grid().sync(); }",
        "namespace cg = cooperative_groups;\n__global__ void k() { cg::this_grid().sync(); }",
        "using cooperative_groups::grid_group;\n__global__ void k() { grid_group g; }",
        "__global__ void k() { using namespace cooperative_groups;\nauto g = this_grid(); }"}) {
    CHECK_CONTAINS(refusal_of(use), "2: ", "cooperative groups");
  }
}

TEST_CASE("a warning names the guard by which __CUDA_ARCH__ takes a kernel's work away") {
  const auto warning_of = [](const std::string& text) {
    return first_of(Diagnostic::Severity::warning, text);
  };
  for (const char* rest : {"p[0] = 1;\n#endif", "p[0] = 1;\n#else\n(void)p;\n#endif",
                           "#else\nreturn;\n#endif\np[0] = 1;"}) {
    const std::string kernel = in_kernel(std::string{"#if __CUDA_ARCH__ >= 800\n"} + rest);
    CHECK_CONTAINS(warning_of(kernel), "2: ", "#if __CUDA_ARCH__ >= 800", "700");
    CHECK(warning_of("#define __CUDA_ARCH__ 800\n" + kernel) == "none");
  }
  CHECK_CONTAINS(warning_of("#if __CUDA_ARCH__ > 750\n#define AMPERE\n#endif\n" +
                            in_kernel("#ifdef AMPERE\np[0] = 1;\n#endif")),
                 "5: ", "#if __CUDA_ARCH__ > 750");
  CHECK(warning_of(in_kernel("#if __CUDA_ARCH__ >= 800\np[0] = 1;\n#else\natomicAdd(p, 1);\n"
                             "#endif")) == "none");
  CHECK(warning_of(in_kernel("#if __CUDA_ARCH__ < 600\np[0] = 1;\n#endif")) == "none");
}

TEST_CASE("a kernel is refused alone, whichever step refuses it") {
  const std::string before =
      "struct Ref { int* to; };\n"
      "__global__ void first(int* p) { Ref r{p}; *r.to = 1; }\n";
  const std::string after = "\n__global__ void last(int* p) { Ref r{p}; *r.to = 2; }";
  const std::pair<std::string, std::string> cases[] = {
      {"template <class T> __global__ void k(T* p) {}", "templates"},
      {"__global__ void k(float** rows) {}", "'rows'"},
      {"__global__ void k(int) {} __global__ void k(float) {}", "another kernel"},
      {"__global__ void k() { static_assert(sizeof(int) == 8, \"wide\"); }", "wide"},
      {"__global__ void k() { int own = 0; atomicAdd(&own, 1); }", "global or shared"},
      {"__global__ void k() { if (threadIdx.x) goto end; __syncthreads(); end:; }", "goto"},
      {"__global__ void k() { __shared__ int s; Ref r{&s}; }", "one pointer"}};
  for (const auto& each : cases) {
    const std::string& kernel = each.first;
    const std::string& reason = each.second;
    INFO(kernel);
    const std::string text = std::string{before}.append(kernel).append(after);
    const Translation translation = translate(text, {});
    REQUIRE(translation.kernels.size() == 2);
    CHECK(translation.kernels[1].name == "last");
    CHECK(translation.refused.at(0).name == "k");
    CHECK_CONTAINS(first_of(Diagnostic::Severity::warning, text), "3: the kernel 'k' is left out",
                   reason);
  }
}

TEST_CASE("only a kernel that can fail takes a record") {
  const auto is_watched = [](const std::string& text) {
    const std::string code = translate(text, {}).text;
    return code.find("weft_trap_record", code.rfind("__kernel")) != std::string::npos;
  };
  CHECK(is_watched(in_kernel("assert(p[0]);")));
  const std::string first_warp = "if (threadIdx.x < 32) p[0] = __shfl_sync(~0u, p[1], 0);";
  CHECK(is_watched(in_kernel(first_warp + first_warp)));
  CHECK(is_watched(in_kernel(repeated("if (p[threadIdx.x]) __match_all_sync(~0u, 1, p);", 2))));
  CHECK(!is_watched(in_kernel(first_warp + "__syncthreads();" + first_warp)));
  CHECK(!is_watched(in_kernel("assert(sizeof(int) == 4);")));
  CHECK(!is_watched("#define NDEBUG\n" + in_kernel("assert(p[0]);")));
  CHECK(!is_watched("__global__ void other() { __trap(); }\n" + in_kernel("p[0] = 1;")));
}

TEST_CASE("without double precision, only what floats compute alike is accepted") {
  const Target single{.has_fp64 = false, .has_int64_atomics = false};
  const auto is_narrowed = [](const std::string& statements, const Target& target) {
    const Translation translation = translate(
        "double host_timer();\n" + in_kernel("float x = p[1], y = 0.1; " + statements), target);
    const std::string& text = translation.text;
    return translation.ok() && text.find("double", text.find("__kernel")) == std::string::npos;
  };
  for (const char* alike :
       {"y = x * 0.5;", "y -= 1.0;", "y = 1.0 / x;", "p[0] = x > 0.0;",
        "y = x < 0.25 ? 0.1 : x + 2.0;", "y = (char)p[0] / 255.0;", "y = fmax(x, 0.0);",
        "y = min(x, 1.0) * 0.5;", "y = sqrt(x) + powf(x, 2.0);"}) {
    CHECK_MESSAGE(is_narrowed(alike, single), std::string{alike});
  }
  Target asked = single;
  asked.has_single_literals = true;
  for (const char* finer :
       {"y = x * 0.1;", "p[0] = x > 0.1;", "y = p[0] * 1.0;", "y = x * 3.0 - y;", "p[0] = x * 3.0;",
        "y = sqrt(p[0]);", "y = pow(x, 2.0);", "y = floor(x + 0.5);",
        "y = fmax(x, 0.0) * x - y;"}) {
    CHECK_CONTAINS(refusal_of(in_kernel(std::string{"float x = p[1], y = 0; "} + finer), single),
                   "2: ", "-cl-single-precision-constant");
    CHECK_MESSAGE(is_narrowed(finer, asked), std::string{finer});
  }
  CHECK_CONTAINS(refusal_of(in_kernel("double d = 1;"), single), "2: ", "no double precision");
  CHECK_CONTAINS(refusal_of(in_kernel("atomicAdd((unsigned long long*)p, 1);"), single),
                 "2: ", "64 bits");
}

TEST_CASE("input that would exhaust the stack or the clock is refused") {
  CHECK_CONTAINS(refusal_of(in_kernel(repeated("(", 100'000) + "1" + repeated(")", 100'000))),
                 "too deeply");
  CHECK_CONTAINS(refusal_of(in_kernel(repeated("if (p[0]) ", 10'000) + ";")), "too deeply");
  CHECK_CONTAINS(refusal_of(in_kernel("p[0] = p[1]" + repeated(" + 1", 10'000) + ";")), "too long");
  CHECK_CONTAINS(refusal_of(in_kernel("int " + repeated("*", 10'000) + "q;")), "too deeply");
  CHECK_CONTAINS(refusal_of(in_kernel("int a[1 << 30][1 << 30];")), "too large");
}

TEST_CASE("control flow is flattened only where threads may part before they cooperate") {
  const auto is_flattened = [](std::string_view statements, const Target& target = {}) {
    const std::string text = translate(in_kernel(statements), target).text;
    return text.find("!weft_idle", text.find("__kernel")) != std::string::npos;
  };
  CHECK(!is_flattened(
      "for (int i = 0; i < gridDim.x; ++i) { s[threadIdx.x] = i; __syncthreads(); }"));
  CHECK(!is_flattened("if (blockIdx.x > 3) return; p[0] = __shfl_sync(~0u, p[1], 0);"));
  CHECK(!is_flattened("__syncthreads(); if (threadIdx.x > 3) return; p[0] = 1;"));
  CHECK(is_flattened("int n = 0; if (threadIdx.x) n = 2; while (n--) __syncthreads();"));
  CHECK(is_flattened("for (int i = 0; i < 4; ++i) { __syncthreads(); if (p[i]) break; }"));
  CHECK(!is_flattened("if (threadIdx.x < 32) p[0] = __any_sync(~0u, 1);", {.inline_ptx = true}));
}

}  // namespace weft::source::cuda
