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
  if (!can_use_back_end()) {
    report_skip(__FILE__, __LINE__, no_back_end);
    return all;
  }
  all.push_back({{"-O2"}, "1.6", true});
  if (long_form()) {
    all.insert(all.end(),
               {{{"-O0"}, "1.5", true}, {{"-O2", "-Xclang", "-disable-llvm-passes"}, "1.4", true}});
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
    // No integer of 32 bits has room for a pointer's space.
    if (name == "mixed.cl" && recipe.clang_flags.back() == "spir") continue;
    recipe.clang_flags.push_back("-cl-std=" + standard);
    recipe.hides_builtins = name == "arithmetic.cl" || name == "library.cl";
    const bool is_slow = recipe.hides_builtins || name == "groups.cl";
    if (recipe.uses_back_end && is_slow && !long_form()) continue;
    INFO(recipe.name());
    const Translation translation = translate(source, recipe);
    // The optimiser describes some variables by DW_OP_LLVM_arg, on which llvm-spirv 15 aborts.
    if (translation.log.find("unsupported opcode found in DIExpression") != std::string::npos) {
      report_skip(__FILE__, __LINE__,
                  fmt::format("llvm-spirv cannot translate the debug information of {} with {}",
                              name, recipe.name()));
      continue;
    }
    REQUIRE_MESSAGE(translation.module.has_value(), translation.log);
    reference.check(*translation.module);
  }
}

constexpr const char* work_group_functions = "__opencl_c_work_group_collective_functions";

bool device_has(const std::string& feature) {
  const DeviceInfo& info = differential_queue().device().info();
  if (feature == "cl_khr_subgroups") return info.has_sub_groups;
  if (feature != work_group_functions) return info.has_extension(feature);
  const std::string probe =
      fmt::format("#ifndef {}\n#error\n#endif\nkernel void k() {{}}", feature);
  return error_of<BuildError>([&] {
           differential_queue().context().build(probe, {.flags = {"-cl-std=CL3.0"}});
         }) == "nothing was thrown";
}

/// For kernels that not every device can run. One that cannot must name a feature that it lacks.
void check_optional_file(const std::string& name, std::vector<std::string> features) {
  SKIP_UNLESS(can_make_modules(), no_compilers);
  const Source source = Source::file(kernels_dir() / name);
  std::erase_if(features, device_has);
  if (!features.empty()) {
    const Spirv module = module_of(source, {{"-O0", "-cl-std=CL2.0"}});
    const std::string error = error_of<BuildError>(
        [&] { differential_queue().context().build(module, {.path = SpirvPath::lowered}); });
    const auto is_named = [&](const std::string& feature) {
      return error.find("lacks " + feature + ',') != std::string::npos;
    };
    CHECK_MESSAGE(std::ranges::any_of(features, is_named), error);
  }
  SKIP_UNLESS(features.empty(), "the device lacks " + features.front());
  const Reference reference{source, {"-w", "-cl-std=CL3.0"}};
  for (const std::string level : {"-O0", "-O2"}) {
    INFO(level);
    reference.check(module_of(source, {{level, "-cl-std=CL2.0"}}));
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

TEST_CASE("modules match their source: pointers into several address spaces") {
  check_file("mixed.cl", "CL2.0");
}

TEST_CASE("modules match their source: asking a generic pointer for its space") {
  SKIP_UNLESS(can_make_modules(), no_compilers);
  const Source source = Source::file(kernels_dir() / "spaces.cl");
  const Reference reference{source};
  const Spirv module = module_of(source, {{"-O0", "-cl-std=CL2.0"}});
  reference.check_lowered(module);
  if (can_use_back_end())
    reference.check_lowered(module_of(source, {{"-O2", "-cl-std=CL2.0"}, "1.4", true}));
  SKIP_UNLESS(differential_queue().device().info().spirv_versions.empty(),
              "natively, PoCL 7.1 and Intel's CPU runtime take a private pointer for a global one");
}

TEST_CASE("optional features: half arithmetic") {
  check_optional_file("halves.cl", {"cl_khr_fp16"});
}

TEST_CASE("optional features: work-group functions") {
  check_optional_file("work_group.cl", {work_group_functions});
}

TEST_CASE("optional features: sub-group functions") {
  check_optional_file("sub_group.cl",
                      {"cl_khr_subgroups", "cl_khr_subgroup_ballot", "cl_khr_subgroup_shuffle",
                       "cl_intel_subgroups", "cl_intel_required_subgroup_size"});
}

TEST_CASE("optional features: non-uniform sub-group functions") {
  check_optional_file("non_uniform.cl",
                      {"cl_khr_subgroups", "cl_khr_subgroup_non_uniform_vote",
                       "cl_khr_subgroup_non_uniform_arithmetic", "cl_khr_subgroup_ballot",
                       "cl_khr_subgroup_shuffle_relative", "cl_intel_required_subgroup_size"});
}

TEST_CASE("a module with debug information disassembles to the same kernels") {
  SKIP_UNLESS(can_make_modules(), no_compilers);
  const Spirv module = module_of(Source::file(kernels_dir() / "memory.cl"), {{"-O0", "-g"}});
  const std::string text = module.disassemble();
  CHECK_CONTAINS(text, "debug information is left out", "OpLine");
  CHECK(text.find("OpNop") == std::string::npos);
  CHECK(Spirv::memory(text).info().kernels == module.info().kernels);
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
  SKIP_UNLESS(can_use_back_end(), no_back_end);
  const Spirv from_back_end = module_of(source, {{"-O2"}, "1.4", true});
  CHECK(printed_by(folder.write("printing.spvasm", from_back_end.disassemble())) == expected);
}

}  // namespace
}  // namespace weft::test
