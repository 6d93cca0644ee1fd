// What Clang makes of sub-groups for an AMD GPU, in the driver's OpenCL C 1.2. Nothing is run.
#include "source/cuda/translate.hpp"
#include "source/unit.hpp"
#include "support/support.hpp"

namespace weft::test {
namespace {

bool has_clang() {
  return run({"sh", "-c", "command -v clang-15"}).status == 0;
}

std::string assembly_for(const std::string& architecture, const std::string& text) {
  const TempDir folder;
  const Outcome outcome = run({"clang-15", "-x", "cl", "-cl-std=CL1.2", "-target",
                               "amdgcn-amd-amdhsa", "-mcpu=" + architecture, "-nogpulib", "-w",
                               "-S", "-o", "-", folder.write("kernel.cl", text)});
  INFO(outcome.err);
  CHECK(outcome.status == 0);
  return outcome.out;
}

}  // namespace

TEST_CASE("the primitives shuffle on those of AMD's GPUs that can") {
  SKIP_UNLESS(has_clang(), "clang-15 is not installed");
  const Source source{R"(
      #include <weft/common/group_reduce.cl>
      WEFT_DEFINE_GROUP_REDUCE(largest, float, fmax)
      kernel void k(global float* x, local float* room) { *x = largest(x[get_local_id(0)], room); })"};
  const std::string text = source::flatten(source, {}).text;
  CHECK_CONTAINS(assembly_for("gfx1100", text), "ds_bpermute_b32");
  CHECK(assembly_for("gfx700", text).find("ds_bpermute") == std::string::npos);
}

TEST_CASE("CUDA's warp functions take no local memory on AMD's GPUs") {
  SKIP_UNLESS(has_clang(), "clang-15 is not installed");
  const auto translation =
      source::cuda::translate(R"(
      __global__ void k(int* x) {
        x += threadIdx.x;
        while (__any_sync(~0u, *x)) *x = __shfl_up_sync(~0u, *x, 1) / 2;
      })",
                              {.sub_groups = source::cuda::SubGroups::as_they_come});
  CHECK_CONTAINS(assembly_for("gfx90a", translation.text), "ds_bpermute_b32",
                 ".amdhsa_group_segment_fixed_size 0\n");
}

}  // namespace weft::test
