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
  SKIP_UNLESS(!base::is_windows, "MinGW's mathematics is too inexact for a reference");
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
  SKIP_UNLESS(!base::is_windows, "MinGW's mathematics is too inexact for a reference");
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

TEST_CASE_FIXTURE(CudaFixture, "what stands in for the instructions that Maxwell lacks is right") {
  SKIP_UNLESS(queue.device().info().inline_ptx, "the device takes no inline PTX");
  const source::cuda::Target maxwell{.inline_ptx = true, .compute_capability = 50};
  for (const Family& family :
       {simd_functions(random_rows()), memory_functions<double>(random_rows()),
        shuffles_and_votes(), exchanges<float>(), exchanges<Long>()}) {
    check_results(queue, kernel_of(context, family, maxwell), family);
  }
}

TEST_CASE_FIXTURE(CudaFixture, "constant words can be taken for vectors") {
  const Program program = context.build(cuda_source(R"(
    __global__ void k(unsigned* out, int one) {
      *out++ = __dp4a(0x01ff0203 * one, 0x04050607, 100);
      *out++ = __dp2a_lo(0x00020003 * one, make_char4(4, 5, 6, 7), 0);
      *out++ = __vsadu4(one, 0x04050607);
      *out++ = __vaddus2(0xfff00001, 0x00200002);
      *out++ = __vsubss4(0x7f800102, 0xff010101);
      *out++ = __vneg4(__float_as_uint(2.0f));
      *out++ = __vimax3_s16x2(one, 0x0003ffff, 0);
    })"));
  const Buffer<unsigned> out{context, 7};
  queue.launch(program.kernel("k"), Grid{1}, Block{1}, out, 1);
  CHECK(queue.download(out) ==
        std::vector<unsigned>{132, 22, 21, 0xffff0003, 0x7f800001, 0xc0000000, 0x00030001});
}

TEST_CASE_FIXTURE(CudaFixture, "code that is chosen for GCC finds its functions on bits") {
  const Program program = context.build(cuda_source(R"(
    __global__ void k(unsigned long long* out, unsigned x) {
    #ifdef __GNUC__
      const unsigned long long wide = (unsigned long long)x << 32;
      *out++ = __builtin_popcount(x) + 100 * __builtin_popcountll(wide | x);
      *out++ = __builtin_clz(x) + 100 * __builtin_clzl(x);
      *out++ = __builtin_ctz(x) + 100 * __builtin_ctzll(wide);
      *out++ = __builtin_ffs(x) + 100 * __builtin_ffsll(wide);
      *out++ = __builtin_bswap32(x);
      *out++ = __builtin_bswap64(wide | 0xff);
    #endif
    })"));
  const Buffer<std::uint64_t> out{context, 6};
  queue.launch(program.kernel("k"), Grid{1}, Block{1}, out, 0x01020308U);
  CHECK(queue.download(out) ==
        std::vector<std::uint64_t>{1005, 3907, 3503, 3604, 0x08030201, 0xff00000008030201});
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
