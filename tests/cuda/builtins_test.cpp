#include <set>

#include "cuda/builtins/all.hpp"
#include "cuda/fixture.hpp"
#include "device/device.hpp"

namespace weft::test::builtins {
namespace {

std::size_t random_rows() {
  return long_form() ? 200'000 : 2000;
}

void check_results(Queue& queue, const Kernel& kernel, const Family& family) {
  const std::vector<Word> results = results_of(queue, kernel, family);
  for (std::size_t i = 0; i < family.cases.size(); ++i) {
    const std::string faults = family.faults(i, results);
    CHECK_MESSAGE(faults.empty(), faults);
  }
}

void check_family(CudaFixture& device, const Family& family) {
  const DeviceInfo& info = device.queue.device().info();
  SKIP_UNLESS(info.has_fp64 || !family.needs_doubles(), "the device lacks doubles");
  const bool is_past_simulator =
      family.name.starts_with("transcendental") || family.name == "memory_u32";
  SKIP_UNLESS(
      !is_past_simulator || !device.queue.device().state()->quirks.is_simulator,
      "the simulator's sinpi and cbrt are inexact, and it cannot inline a restrict pointer");
  check_results(device.queue, kernel_of(device.context, family), family);
}

}  // namespace

TEST_CASE_FIXTURE(CudaFixture, "CUDA's built-in functions give their documented values") {
  static const std::vector<Family> families = all_families(random_rows());
  // A CPU's driver takes seconds to build each, and results_test and dialect_test sample these.
  const std::set<std::string> sampled_elsewhere{"memory_i32", "memory_u64", "memory_f32",
                                                "memory_f64", "reductions_u32"};
  const bool takes_all = long_form() || queue.device().info().type == DeviceType::gpu;
  for (const Family& family : families) {
    if (!takes_all && sampled_elsewhere.contains(family.name)) continue;
    SUBCASE(family.name.c_str()) {
      check_family(*this, family);
    }
  }
}

TEST_CASE_FIXTURE(CudaFixture, "CUDA's floats round correctly where the device's own do not") {
  for (const bool has_fp64 : {false, true}) {
    SKIP_UNLESS(!has_fp64 || queue.device().info().has_fp64, "the device lacks doubles");
    FamilyOf<float> family{"nearest", rows_of<float>(random_rows())};
    family.add("x / y", WEFT_HOST(x / y));
    family.add("first = x, first /= y", WEFT_HOST(x / y));
    family.add("(make_float2(z, x) / y).y", WEFT_HOST(x / y));
    family.add("fdividef(x, y)", WEFT_HOST(x / y));
    family.add("sqrtf(x)", WEFT_HOST(std::sqrt(x)));
    family.add("__fadd_rn(x, y)", WEFT_HOST(x + y));
    family.add("__fmul_rn(x, y)", WEFT_HOST(x * y));
    family.add("__fmaf_rn(x, y, z)", WEFT_HOST(std::fma(x, y, z)));
    family.add("__frsqrt_rn(x)", WEFT_HOST(static_cast<float>(1 / std::sqrt(x * 1.0L))));
    const source::cuda::Target target{.has_exact_division = false, .has_fp64 = has_fp64};
    check_results(queue, kernel_of(context, family, target), family);
  }
}

// The store buffering litmus test. Two blocks keep in step for as long as their patience lasts.
TEST_CASE_FIXTURE(CudaFixture, "a block's store is seen by another once __threadfence returns") {
  const Program program = context.build(cuda_source(R"(
    __global__ void store_then_load(int* flags, int* seen, int rounds, int patience) {
      int *own = flags + blockIdx.x * rounds, *other = flags + !blockIdx.x * rounds;
      for (int i = 1; i < rounds; ++i) {
        __stcg(own + i, 1);
        __threadfence();
        seen[blockIdx.x * rounds + i] = __ldcg(other + i);
        while (!__ldcg(other + i) && patience > 0) --patience;
      }
    })"));
  const std::size_t rounds = 20 * random_rows();
  const auto flags = queue.upload(std::vector<int>(2 * rounds));
  const auto seen = queue.upload(std::vector<int>(2 * rounds, 1));
  queue.launch(program.kernel("store_then_load"), Grid{2}, Block{1}, flags, seen,
               static_cast<int>(rounds), static_cast<int>(500 * rounds));
  const std::vector<int> saw = queue.download(seen);
  std::size_t missed_by_both = 0;
  for (std::size_t i = 0; i < rounds; ++i)
    missed_by_both += saw[i] + saw[rounds + i] == 0 ? 1U : 0U;
  CHECK(missed_by_both == 0);
}

}  // namespace weft::test::builtins
