#include <set>

#include <spirv/unified1/OpenCL.std.h>

#include "differential/comparison.hpp"
#include "spirv/analysis.hpp"
#include "spirv/opencl_std.hpp"

namespace weft::test {
namespace {

std::vector<Recipe> recipes() {
  std::vector<Recipe> all{{{"-O0"}, "1.0"}, {{"-O2"}}};
  if (long_form()) {
    all.insert(all.end(),
               {{{"-O2", "-g"}}, {{"-O3"}, "1.0"}, {{"-O0", "-g"}}, {{"-O2", "-target", "spir"}}});
  }
  return all;
}

Spirv module_of(const Source& source, const Recipe& recipe) {
  const Translation translation = translate(source, recipe);
  REQUIRE_MESSAGE(translation.module.has_value(), translation.log);
  return *translation.module;
}

void check_file(const std::string& name, const std::string& standard = "CL1.2") {
  SKIP_UNLESS(can_make_modules(), no_compilers);
  const DeviceInfo& info = differential_queue().device().info();
  SKIP_UNLESS(info.has_fp64 && info.has_images, "the kernels need doubles and images");
  const Source source = Source::file(kernels_dir() / name);
  const Reference reference{source};
  for (Recipe recipe : recipes()) {
    recipe.clang_flags.push_back("-cl-std=" + standard);
    INFO(recipe.name());
    reference.check(module_of(source, recipe));
  }
}

TEST_CASE("modules match their source: operators and conversions") {
  check_file("arithmetic.cl");
}

TEST_CASE("modules match their source: OpenCL.std") {
  check_file("library.cl");
}

TEST_CASE("modules match their source: memory and control flow") {
  check_file("memory.cl");
}

TEST_CASE("modules match their source: groups, atomics and images") {
  check_file("groups.cl");
}

TEST_CASE("modules match their source: generic pointers") {
  check_file("generic.cl", "CL2.0");
}

TEST_CASE("the kernels use every instruction of OpenCL.std") {
  SKIP_UNLESS(can_make_modules(), no_compilers);
  // llvm-spirv has other ways to say these four, which tests/spirv covers in assembly.
  std::set<std::uint32_t> used{OpenCLLIB::FMax_common, OpenCLLIB::FMin_common,
                               OpenCLLIB::S_Upsample, OpenCLLIB::Popcount};
  for (const char* name : {"library.cl", "generic.cl", "printing.cl"}) {
    const Spirv binary =
        module_of(Source::file(kernels_dir() / name), {{"-O0", "-cl-std=CL2.0"}, "1.0"});
    for (const spirv::Function& function : spirv::parse(binary.words()).functions) {
      spirv::for_each_instruction(function, [&](const spirv::Instruction& call) {
        if (call.op == spv::Op::OpExtInst) used.insert(call[1]);
      });
    }
  }
  for (const spirv::StdFunction& function : spirv::std_functions()) {
    CHECK_MESSAGE(used.contains(function.number), function.name, " (", function.number, ")");
  }
}

TEST_CASE("a module prints what its source does") {
  SKIP_UNLESS(can_make_modules(), no_compilers);
  const auto printed_by = [](const std::string& file) {
    return run_tool({"run", file, "report", "--items", "1", "n=-3", "x=0.5", "--no-cache",
                     "--spirv=lowered"})
        .out;
  };
  const Source source = Source::file(kernels_dir() / "printing.cl");
  const std::string expected = printed_by(source.path);
  CHECK_CONTAINS(expected, "-3 fffffffd -3 c 0.50 \"quoted\"?\?/ \\ 100%\n-3,1", "0.5,1.0",
                 "negative");
  const TempDir folder;
  for (const char* level : {"-O0", "-O2"}) {
    CHECK(printed_by(folder.write("printing.spvasm", module_of(source, {{level}}).disassemble())) ==
          expected);
  }
}

}  // namespace
}  // namespace weft::test
