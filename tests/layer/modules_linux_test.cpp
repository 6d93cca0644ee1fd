// A plain program's SPIR-V, whether or not the driver takes any.
#include "fixture.hpp"

namespace weft::test {
namespace {

void write_module(const Bench& bench, const char* name, const std::string& assembly) {
  const Spirv module = Spirv::memory(assembly);
  bench.write(name,
              {reinterpret_cast<const char*>(module.words().data()), module.words().size_bytes()});
}

std::string power_named(const std::string& kernel) {
  std::string text = read_text(source_dir() / "spirv/power.spvasm");
  return text.replace(text.find("\"power\""), 7, '"' + kernel + '"');
}

constexpr const char* linkable_preamble = R"(; Version: 1.0
  OpCapability Addresses
  OpCapability Kernel
  OpCapability Linkage
  OpMemoryModel Physical64 OpenCL
)";

constexpr const char* calling_module = R"(
  OpEntryPoint Kernel %first "first"
  OpDecorate %seven LinkageAttributes "seven" Import
  %void = OpTypeVoid
  %float = OpTypeFloat 32
  %buffer = OpTypePointer CrossWorkgroup %float
  %giving = OpTypeFunction %float
  %taking = OpTypeFunction %void %buffer
  %seven = OpFunction %float None %giving
  OpFunctionEnd
  %first = OpFunction %void None %taking
  %x = OpFunctionParameter %buffer
  %entry = OpLabel
  %value = OpFunctionCall %float %seven
  OpStore %x %value
  OpReturn
  OpFunctionEnd
)";

constexpr const char* called_module = R"(
  OpDecorate %seven LinkageAttributes "seven" Export
  %float = OpTypeFloat 32
  %giving = OpTypeFunction %float
  %value = OpConstant %float 7
  %seven = OpFunction %float None %giving
  %entry = OpLabel
  OpReturnValue %value
  OpFunctionEnd
)";

bool is_lowered_here() {
  return select_device().info().spirv_versions.empty();
}

}  // namespace

TEST_CASE("the device reports SPIR-V, and a module's constants are set and in its key") {
  const Bench bench;
  write_module(bench, "power.spv", power_named("power"));
  const Outcome plainly = bench.exec(plain({"module-khr", "power.spv", "power"}));
  CHECK_CONTAINS(plainly.out, "CL_DEVICE_IL_VERSION: SPIR-V_1.", "SPIR-V<0>", "cl_khr_il_program",
                 "gives it back: 1", "called back: 1", "result: 1 4 9 16");

  const auto command = plain({"module", "power.spv", "power", "constants"});
  const Outcome miss = bench.exec(command);
  CHECK_CONTAINS(miss.out, "result: -0.5 -4 -13.5 -32", "unknown constant: -71", "wrong size: -30");
  CHECK_CONTAINS(miss.err, "compiled");
  const Outcome hit = bench.exec(command);
  CHECK(hit.out == miss.out);
  CHECK_CONTAINS(hit.err, "from the cache");
}

TEST_CASE("a kernel keeps a name that OpenCL C forbids, also in its binary and on two devices") {
  SKIP_UNLESS(is_lowered_here(), "the driver takes SPIR-V");
  Bench bench;
  bench.environment.emplace_back("POCL_DEVICES=pthread basic");
  write_module(bench, "power.spv", power_named("pow.er"));
  const std::string out = bench.exec(plain({"module", "power.spv", "pow.er"})).out;
  CHECK_CONTAINS(out, "CL_PROGRAM_KERNEL_NAMES: pow.er<0>", "CL_KERNEL_FUNCTION_NAME: pow.er<0>",
                 "CL_KERNEL_ARG_NAME: x<0>", "CL_KERNEL_ARG_TYPE_NAME: float*<0>",
                 "CL_PROGRAM_SOURCE: <0>", "CL_PROGRAM_BUILD_OPTIONS: -cl-mad-enable<0>",
                 "an absent kernel: -46", "is its program's: 1", "reloaded: 0");
  CHECK(out.ends_with("result: 1 4 9 16\n"));
  CHECK(out.find("result: 1 2 3 4") == std::string::npos);
}

TEST_CASE("modules are compiled and linked, and a missing function is named") {
  SKIP_UNLESS(is_lowered_here() && WEFT_LINKS_SPIRV, "Weft does not link the modules here");
  const Bench bench;
  write_module(bench, "calling.spv", std::string{linkable_preamble} + calling_module);
  write_module(bench, "called.spv", std::string{linkable_preamble} + called_module);
  CHECK_CONTAINS(bench.exec(plain({"link-modules", "first", "calling.spv", "called.spv"})).out,
                 "link: 0", "result: 7 2 3 4");
  CHECK_CONTAINS(bench.exec(plain({"link-modules", "first", "calling.spv"})).out, "link: -17",
                 "seven", "kernel: -45");
}

TEST_CASE("what is no module is refused, and the record says why") {
  SKIP_UNLESS(is_lowered_here(), "the driver takes SPIR-V");
  const Bench bench;
  bench.write("text.spv", power_named("power"));
  CHECK_CONTAINS(bench.exec(plain({"module", "text.spv", "power"})).out, "module: -30");
  const std::vector<BuildRecord> records = bench.records();
  REQUIRE(records.size() == 1);
  CHECK_CONTAINS(records.front().diagnostics.at(0).message, "magic number");
}

}  // namespace weft::test
