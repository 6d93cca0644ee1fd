// What would make a driver compile more than it must.
#include <set>

#include "program/declarations.hpp"
#include "program/program.hpp"
#include "program/schedule.hpp"
#include "support/interposed.hpp"
#include "workers/fixture.hpp"

namespace weft::test {
namespace {

/// Keeps each text that this process gives its driver.
struct CompiledTexts {
  static cl_program CL_API_CALL create(cl_context context, cl_uint count, const char** strings,
                                       const std::size_t* lengths, cl_int* status) {
    texts.emplace_back(strings[0]);
    return real(context, count, strings, lengths, status);
  }

  CompiledTexts() { texts.clear(); }
  std::size_t count(std::string_view part) const {
    return static_cast<std::size_t>(std::ranges::count_if(
        texts, [&](const std::string& text) { return text.find(part) != std::string::npos; }));
  }

  static inline std::vector<std::string> texts;
  static inline decltype(&create) real = nullptr;
  decltype(&create) saved = real = clCreateProgramWithSource;
  Interposed interposed{"clCreateProgramWithSource", create};
};

std::string squeezed(std::string_view text) {
  std::string rest = program::without_function_bodies(text);
  std::erase_if(rest, [](char letter) { return letter == ' ' || letter == '\n'; });
  return rest;
}

}  // namespace

TEST_CASE("declarations lose the bodies of functions, and keep everything else") {
  CHECK(squeezed("int f(int a) { if (a) { return 1; } } int g();") == "intf(inta);intg();");
  CHECK(squeezed("void f() __attribute__((x)) { g(); }") == "voidf()__attribute__((x));");
  CHECK(squeezed("void f() {\n#define N 4\n g(); }") == "voidf();#defineN4");
  CHECK(squeezed("#define MAKE(T) void f(T a) { g(); }") == "#defineMAKE(T)voidf(Ta);");
  CHECK(squeezed("#if A\nvoid f(int a) {\n#else\nvoid f() {\n#endif\n g(); } int b;") ==
        "#ifAvoidf(inta);#elsevoidf();#endifintb;");
  for (const char* kept : {"struct__S{int(a);};", "struct __attribute__((packed)){int a;};",
                           "typedef struct ALIGNED(8){int a;}S;", "constant S s=(S){1};",
                           "#define PAIR(a){a,a}", "#define BEGIN void f(){"}) {
    std::string expected = kept;
    std::erase(expected, ' ');
    CHECK(squeezed(kept) == expected);
  }
}

TEST_CASE("the types in a signature are learnt without compiling the program twice") {
  const Queue queue = make_queue();
  const CompiledTexts compiled;
  const Program program = queue.context().build(R"(
    #ifdef __OPENCL_VERSION__
    typedef uint word;
    #else
    typedef float word;
    #endif
    typedef struct __attribute__((packed)) { char tag; word value; } Packed;
    static word mix_well(word a) { return a * 271828u; }
    #define DEFINE(name) kernel void name(global word* x, Packed p) { *x = mix_well(p.value) + 314159u; }
    DEFINE(made))");
  const auto& parameters = program.signatures().at(0).parameters;
  CHECK(parameters.at(0).type == type_of<std::uint32_t>());
  CHECK(parameters.at(1).type.bytes == 5);
  CHECK(compiled.count("271828u") == 1);
  CHECK(compiled.count("314159u") == 1);
}

TEST_CASE("a struct that looks like a function still gets its size") {
  const Program program = make_queue().context().build(R"(
    #define RECORD(name) struct name
    RECORD(Pair) { int a, b; };
    kernel void k(global struct Pair* pairs) { pairs->a = 1; })");
  CHECK(program.signatures().at(0).parameters.at(0).type.bytes == 8);
}

TEST_CASE("on PoCL, ever new sizes soon need no new groups, and each size keeps its plan") {
  SKIP_UNLESS(is_pocl(), "only PoCL compiles for each group");
  Queue queue = make_queue();
  const Program program = queue.context().build(R"(
    #define CELL (get_global_id(1) * width + get_global_id(0))
    kernel void plain(global int* x, ulong width) { x[CELL] += 1; }
    kernel void sized(global int* x, ulong width) { x[CELL] += get_global_size(0) == width; }
    kernel void grouped(global int* x, ulong width) { barrier(CLK_GLOBAL_MEM_FENCE); x[CELL] += 1; })");
  for (const std::string name : {"plain", "sized", "grouped"}) {
    for (const bool is_flat : {true, false}) {
      const Kernel kernel = program.kernel(name);
      const auto size = [&](std::size_t i) {
        return is_flat ? Items{20'000 + 37 * i} : Items{130 + i % 401, 130 + i % 53};
      };
      const auto plan = [&](std::size_t i) -> const program::Schedule& {
        return program::schedule(*kernel.state(), 0, size(i), {}, 0);
      };
      const Extent early = plan(15).range.local;
      std::set<std::array<std::size_t, 3>> groups;
      for (std::size_t i = 0; i < 2000; ++i) {
        for (const geometry::Piece& piece : plan(i).pieces) groups.insert(piece.range.local.sizes);
      }
      CHECK_MESSAGE(groups.size() <= (is_flat ? 11 : 20), name);
      CHECK(plan(15).range.local == early);

      if (is_flat) continue;
      const Items last = size(1999);
      const auto x = queue.upload(std::vector(last[0] * last[1], 0));
      queue.launch(kernel, last, x, last[0]);
      CHECK(queue.download(x) == std::vector(x.size(), 1));
    }
  }
}

}  // namespace weft::test
