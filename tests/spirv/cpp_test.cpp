#include <numeric>

#include "program/clang.hpp"
#include "spirv/modules.hpp"
#include "workers/fixture.hpp"

#if __has_include("moments.spirv.hpp")
#include "moments.spirv.hpp"
#endif

namespace weft::test {
namespace {

bool is_installed(const char* clang) {
  const ScopedEnvironment choice{"WEFT_CLANG", clang};
  return error_of<Error>(program::Toolchain::find) == "nothing was thrown";
}

/// With llvm-spirv, and with Clang's own back end.
void with_each_clang(const std::function<void()>& check) {
  for (const char* clang : {"clang-15", "clang-22"}) {
    INFO(std::string{clang});
    if (!is_installed(clang)) {
      report_skip(__FILE__, __LINE__, std::string{clang} + " is not installed");
      continue;
    }
    const ScopedEnvironment choice{"WEFT_CLANG", clang};
    check();
  }
}

constexpr const char* no_clang = "no Clang is installed";

Source cpp(std::string text) {
  return {std::move(text), "kernels.clcpp", Language::cpp};
}

std::vector<int> run_on(const Program& program, const std::vector<int>& values,
                        Queue& queue = module_queue()) {
  const auto x = queue.upload(values);
  queue.launch(program.kernel("k"), GridBlock{Grid{1}, Block{1}}, x);
  return queue.download(x);
}

void check_moments(const Program& program) {
  Queue& queue = module_queue();
  std::vector<float> x(128);
  std::iota(x.begin(), x.end(), 0.0F);
  const auto sums = queue.upload(std::vector<float>(4));
  queue.launch(program.kernel("moments"), GridBlock{Grid{2}, Block{64}}, queue.upload(x), sums);
  CHECK(queue.download(sums) == std::vector<float>{2016, 85344, 6112, 605536});
}

TEST_CASE("C++: templates and lambdas run, and parameters keep their names and types") {
  with_each_clang([] {
    const Program program =
        module_queue().context().build(Source::file(module_path("moments.clcpp")));
    check_moments(program);
    const Signature& signature = program.signatures().at(0);
    CHECK(signature.required_block == Extent{64, 1, 1});
    CHECK(signature.parameters ==
          std::vector<Parameter>{
              {"x", Parameter::Kind::global, "float*", Type::of(Scalar::f32), true},
              {"sums", Parameter::Kind::global, "float2*", Type::of(Scalar::f32, 2), false}});
  });
}

TEST_CASE("C++: a kernel whose name is not ASCII keeps its parameters' types") {
  with_each_clang([] {
    const Program program =
        module_queue().context().build(cpp("kernel void größe(global uint* x) { *x = 1; }"));
    CHECK(program.signatures().at(0).parameters.at(0).type_name == "uint*");
  });
}

#if __has_include("moments.spirv.hpp")
TEST_CASE("C++: what was compiled ahead needs no Clang") {
  const ScopedEnvironment choice{"WEFT_CLANG", "no-such-clang"};
  check_moments(module_queue().context().build(compiled::moments()));
}
#endif

TEST_CASE("C++: classes, references and constants work in every address space") {
  const Source source = cpp(R"cpp(
    constexpr int primes[] = {2, 3, 5, 7};
    struct Named {
      int tag = 100;
    };
    struct Counter {
      int count;
      void add(int n) { count += n; }
    };
    struct Both : Named, Counter {
      Both(int n) : Counter{n} {}
    };
    struct Guard {
      int& closed;
      ~Guard() { ++closed; }
    };
    template <class T>
    struct Span {
      T *first, *last;
      T* begin() const { return first; }
      T* end() const { return last; }
    };
    int total(Span<const int> span) {
      int sum = 0;
      for (int value : span) sum += value;
      return sum;
    }
    kernel void k(global int* x) {
      local int shared[2];
      int own[2] = {10, 20};
      shared[0] = 300, shared[1] = 400;
      const Span<const int> spans[] = {
          {own, own + 2}, {shared, shared + 2}, {x, x + 2}, {primes, primes + 4}};
      for (int i = 0; i < 4; ++i) x[2 + i] = total(spans[(i + x[0]) % 4]);
      Both both{1'000};
      constexpr int signs[] = {1, 1, 1, -1};
      auto add_prime = [&](int i) {
        Guard guard{own[0]};
        both.add(signs[i] * primes[i]);
      };
      add_prime(x[0]), add_prime(x[1]);
      x[6] = both.count + both.tag, x[7] = own[0];
      x[8] = convert_long(-x[1]) >> 32, x[9] = convert_char_sat(-x[2]);
    })cpp");
  with_each_clang([&] {
    CHECK(run_on(module_queue().context().build(source), {1, 3, 0, 0, 0, 0, 0, 0, 0, 0}) ==
          std::vector{1, 3, 700, 4, 17, 30, 1096, 12, -1, -128});
  });
}

TEST_CASE("C++: references and pointers are cast in every address space") {
  const Source source = cpp(R"cpp(
    struct First {
      int a;
    };
    struct Second {
      int b;
    };
    struct Both : First, Second {
      int c;
    };
    int take(int&& n) {
      return n;
    }
    int last(Second& base) {
      return static_cast<Both&>(base).c;
    }
    kernel void k(global int* x) {
      local Both shared;
      local int number;
      Both own;
      shared.c = 10, own.c = 20, number = 30;
      x[0] = last(shared), x[1] = last(own);
      local Second* base = &shared;
      x[2] = static_cast<local Both*>(base)->c;
      x[3] = take(static_cast<int&&>(own.c)) + take(static_cast<int&&>(x[0]));
      x[4] = take(static_cast<int&&>(number)) + take(static_cast<int&&>(shared.c));
    })cpp");
  with_each_clang([&] {
    CHECK(run_on(module_queue().context().build(source), {0, 0, 0, 0, 0}) ==
          std::vector{10, 20, 10, 30, 40});
  });
}

TEST_CASE("C++: a variable may start with the addresses of constants") {
  const Source source = cpp(R"cpp(
    constexpr int low[] = {1, 2, 3}, high[] = {40, 50, 60};
    struct View {
      const int* data;
      long size;
      int spare[2];
    };
    kernel void k(global int* x) {
      const int* rows[] = {low, high + 1, nullptr};
      View views[] = {{high, 3, {7, 8}}, {low, 2}};
      const int i = x[0];
      x[1] = rows[i][i], x[2] = rows[2 * i] == nullptr;
      x[3] = views[i].data[views[i].size] + views[i - 1].spare[i];
      views[1].data = x;
      x[4] = views[i].data[1];
    })cpp");
  with_each_clang([&] {
    CHECK(run_on(module_queue().context().build(source), {1, 0, 0, 0, 0}) ==
          std::vector{1, 60, 1, 11, 60});
  });
}

TEST_CASE("C++: a local variable's address survives arithmetic and a copy by bytes") {
  const Source source = cpp(R"cpp(
    kernel void k(global int* x) {
      local int shared[2];
      int own[2] = {1, 2};
      shared[0] = x[0], shared[1] = x[1];
      int *first = shared, *second = own, *copy = nullptr;
      for (int i = 0; i < sizeof copy; ++i) ((char*)&copy)[i] = ((char*)&first)[i];
      const ulong both = (ulong)first ^ (ulong)second;
      x[0] = copy[1], x[1] = *(int*)(both ^ (ulong)first), x[2] = *(int*)(both ^ (ulong)second);
    })cpp");
  with_each_clang([&] {
    CHECK(run_on(module_queue().context().build(source), {10, 20, 0}) == std::vector{20, 1, 10});
  });
}

#if __has_include("moments.spirv.hpp")
TEST_CASE("C++: a pointer whose space is known carries none at run time") {
  const std::string text = compiled::moments().lower();
  CHECK_CONTAINS(text, "local float2* partial");
  CHECK(text.find("uintptr_t") == std::string::npos);
}
#endif

TEST_CASE_FIXTURE(WorkerFixture, "C++: includes, defines and flags are in the key") {
  SKIP_UNLESS(is_installed(nullptr), no_clang);
  Queue own = queue();
  const Context& context = own.context();
  // As Windows saves it, and under a name that a shell would take apart.
  const Path file =
      folder.write("a b; $(c)/k.CLCPP",
                   "\xef\xbb\xbf#include \"step.hpp\"\r\nkernel void k(global int* x) "
                   "{\r\n  *x = scaled<N>;\r\n}\r\n");
  const auto build = [&](int factor, int n, std::vector<std::string> flags = {}) {
    folder.write("a b; $(c)/step.hpp",
                 fmt::format("template <int I> constexpr int scaled = {} * I;", factor));
    const Program program =
        context.build(Source::file(file), {.defines = {{"N", n}}, .flags = std::move(flags)});
    CHECK(run_on(program, {0}, own) == std::vector{factor * n});
    return program.record().cache;
  };
  CHECK(build(2, 3) == CacheResult::miss);
  CHECK(build(2, 3) == CacheResult::hit);
  CHECK(build(5, 3) == CacheResult::miss);
  CHECK(build(5, 4) == CacheResult::miss);
  CHECK(build(5, 4, {"-cl-std=clc++1.0 -cl-mad-enable"}) == CacheResult::miss);
  CHECK(build(5, 4, {"-cl-std=clc++1.0 -cl-mad-enable"}) == CacheResult::hit);
}

TEST_CASE("C++: errors are at the user's lines, however many there are") {
  std::string header = "\ntemplate <class T> int size(T value) { return value.size(); }\n";
  for (int i = 0; i < 80; ++i) header += fmt::format("#warning {:-<70}\n", i);
  const BuildOptions options{.defines = {{"N", 1}}, .headers = {{"size.hpp", header}}};
  with_each_clang([&] {
    const std::string error = error_of<BuildError>([&] {
      try {
        module_queue().context().build(
            cpp("int f() { return missing; }\n#include \"size.hpp\"\nkernel void k() { size(N); }"),
            options);
      } catch (const BuildError& failure) {
        std::string all;
        for (const Diagnostic& diagnostic : failure.record().diagnostics)
          all += to_string(diagnostic);
        CHECK_CONTAINS(all, "size.hpp:2:52: error: member reference", "kernels.clcpp:3:19: note");
        throw;
      }
    });
    CHECK_CONTAINS(error, "kernels.clcpp:1:18: error: use of undeclared identifier 'missing'");
  });
}

TEST_CASE("C++: what no device can run is refused at its line") {
  SKIP_UNLESS(is_installed("clang-15"), "clang-15 is not installed");
  const ScopedEnvironment choice{"WEFT_CLANG", "clang-15"};
  const auto error_for = [](const char* text) {
    return error_of<BuildError>([&] { module_queue().context().build(cpp(text)); });
  };
  CHECK_CONTAINS(
      error_for("int f(int n) {\n return n ? f(n - 1) : 0; }\nkernel void k(int n) { f(n); }"),
      "kernels.clcpp:2", "no recursion");
  CHECK_CONTAINS(error_for("int absent();\n\nkernel void k() { absent(); }"), "kernels.clcpp:3",
                 "absent", "not defined");
  CHECK_CONTAINS(error_for("struct S { int n; S() : n{1} {} };\nS s;\nkernel void k() {}"),
                 "kernels.clcpp:2", "global constructor");
}

TEST_CASE("C++: without Clang, the error says what to install") {
  const auto error = [] {
    return error_of<BuildError>([] { module_queue().context().build(cpp("kernel void k() {}")); });
  };
  module_queue();
  const TempDir empty;
  const ScopedEnvironment path{"PATH", empty.path()}, unset{"WEFT_CLANG", nullptr};
  CHECK_CONTAINS(error(), "needs Clang", "install clang and llvm-spirv", "weft_embed_spirv");
  const ScopedEnvironment choice{"WEFT_CLANG", "clang-99"};
  CHECK_CONTAINS(error(), "WEFT_CLANG names 'clang-99'", "install clang and llvm-spirv");
}

TEST_CASE_FIXTURE(WorkerFixture, "C++: a worker builds it, and reports its errors") {
  SKIP_UNLESS(is_installed(nullptr), no_clang);
  Queue own = queue({.count = 1});
  const Context& context = own.context();
  const Source source =
      cpp("kernel void k(global int* x) { *x = [](auto n) { return 2 * n; }(*x); }");
  const Program program = context.build_async(source).get();
  CHECK(run_on(program, {21}, own) == std::vector{42});
  CHECK(program.signatures().at(0).parameters.at(0).name == "x");
  CHECK(context.build(source).record().cache == CacheResult::hit);
  CHECK_CONTAINS(error_of<BuildError>([&] { context.build_async(cpp("\nint n = m;")).get(); }),
                 "kernels.clcpp:2:9: error");
  CHECK(log.workers() == 1);
}

}  // namespace
}  // namespace weft::test
