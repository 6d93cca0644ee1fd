// The kernels that only a GPU runs, compiled for one. Nothing is run.
#include "profile/bench_context.hpp"
#include "program/hopper_frontend.hpp"
#include "source/unit.hpp"
#include "support/support.hpp"

namespace weft::test {
namespace {

bool is_installed(const std::string& program) {
  return run({"sh", "-c", "command -v " + program}).status == 0;
}

std::string assembly_of(std::string_view file, std::vector<Define> defines,
                        std::vector<std::string> command, const std::string& prelude = {}) {
  const TempDir folder;
  const std::string text =
      source::flatten(profile::profile_source(file), {.defines = std::move(defines)}).text;
  command.insert(command.begin(), {"clang-15", "-x", "cl", "-cl-std=CL1.2", "-w", "-S", "-o", "-"});
  command.push_back(folder.write("kernel.cl", prelude + text));
  const Outcome outcome = run(command);
  INFO(file, ": ", outcome.err);
  REQUIRE(outcome.status == 0);
  return outcome.out;
}

/// As NVIDIA's driver would give it. Clang 15 knows no sm_90, and has no library for OpenCL.
std::string ptx_of(std::string_view file, std::vector<Define> defines) {
  std::string ptx = assembly_of(
      file, std::move(defines), {"-target", "nvptx64-nvidia-nvcl", "-march=sm_80"},
      "#define asm __asm__\n"
      "#define get_local_id(d) __nvvm_read_ptx_sreg_tid_x()\n"
      "#define get_global_id(d) (__nvvm_read_ptx_sreg_ctaid_x() * 256 + get_local_id(d))\n"
      "#define barrier(flags) __syncthreads()\n");
  const std::size_t start = ptx.find(".version");
  return ptx.replace(start, ptx.find("sm_80") + 5 - start, ".version 8.0\n.target sm_90");
}

void check_assembles(const std::string& ptx) {
  const TempDir folder;
  const Outcome outcome = run({"ptxas", "-v", "-arch=sm_90a", "-o", folder / "kernel.cubin",
                               folder.write("kernel.ptx", ptx)});
  INFO(outcome.err);
  CHECK(outcome.status == 0);
  CHECK_CONTAINS(outcome.err, " 0 bytes spill stores");
  CHECK(outcome.err.find("serialized") == std::string::npos);
}

}  // namespace

TEST_CASE("the tensor cores' kernels assemble without spills or stalls") {
  SKIP_UNLESS(is_installed("clang-15") && is_installed("ptxas"), "it needs clang-15 and ptxas");
  for (const char* type : {"f16", "bf16", "tf32"})
    check_assembles(ptx_of("mma.cl", {{"TYPE", type}, {"CHAINS", 8}}));
  for (const char* type : {"f16", "bf16"})
    check_assembles(program::retarget_to_hopper(ptx_of("wgmma.cl", {{"TYPE", type}})));
}

TEST_CASE("the roofs' kernels compile for AMD, and keep their arithmetic") {
  SKIP_UNLESS(is_installed("clang-15"), "clang-15 is not installed");
  std::vector<Define> defines{{"FOR_CPU", 0},      {"GROUPS_ARE_TEAMS", 0}, {"CHAINS", 8},
                              {"CHAIN_STEPS", 16}, {"STREAMS", 4},          {"TILE_ROWS", 8}};
  for (const std::string type : {"f16", "f32", "f64", "i32"})
    defines.emplace_back("WIDTH_" + type, 2);
  CHECK_CONTAINS(assembly_of("roofs.cl", defines,
                             {"-target", "amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib"}),
                 "v_pk_fma_f16", "v_pk_fma_f32", "v_fma_f64", "ds_read_b128");
}

}  // namespace weft::test
