#include <limits>
#include <numeric>

#include "cuda/fixture.hpp"

namespace weft::test {

TEST_CASE_FIXTURE(CudaFixture, "a warp's stores to volatile global memory are made in step") {
  const Program program = context.build(cuda_source(R"(
      __global__ void k(int* data) {
        const unsigned t = threadIdx.x;
        if (t < 32) {
          volatile int* v = data + 64 * blockIdx.x;
          v[t] += v[t + 32]; v[t] += v[t + 16]; v[t] += v[t + 8];
          v[t] += v[t + 4]; v[t] += v[t + 2]; v[t] += v[t + 1];
        }
      })"));
  SKIP_UNLESS(fits_test_blocks(program.kernel("k")), "the device's blocks are too small");
  const std::vector<int> input = cuda_input();
  const auto data = queue.upload(input);
  queue.launch(program.kernel("k"), Grid{2}, Block{64}, data);
  const std::vector<int> sums = queue.download(data);
  CHECK(sums[0] == std::accumulate(input.begin(), input.begin() + 64, 0));
  CHECK(sums[64] == std::accumulate(input.begin() + 64, input.begin() + 128, 0));
}

TEST_CASE_FIXTURE(CudaFixture, "a warp reduces over the lanes of its mask") {
  const Program program = context.build(cuda_source(R"(
      __global__ void k(int* out) {
        const int t = threadIdx.x;
        if (t % 2 == 0) return;
        const int sum = __reduce_add_sync(0xaaaaaaaa, t);
        const int least = __reduce_min_sync(0xaaaaaaaa, t);
        const int bits = __reduce_or_sync(0xaaaaaaaa, t);
        if (t == 35) out[0] = sum, out[1] = least, out[2] = bits;
      })"));
  SKIP_UNLESS(fits_test_blocks(program.kernel("k")), "the device's blocks are too small");
  const Buffer<int> out{context, 3};
  queue.launch(program.kernel("k"), Grid{1}, Block{64}, out);
  CHECK(queue.download(out) == std::vector{16 * (33 + 63) / 2, 33, 63});
}

TEST_CASE_FIXTURE(CudaFixture,
                  "the rarer forms of C++ and of CUDA's functions give CUDA's values") {
  const Source source = cuda_source(R"(
      struct Box { int id; int depth = 7; int2 corner; int sides[2]; };
      __constant__ float limits[] = {LOWEST, INFINITY};
      __global__ void k(int* out, int one) {
        const Box box = {.id = one, .corner = {.y = 5}, .sides{8, 9}};
        *out++ = box.id, *out++ = box.depth, *out++ = box.corner.x, *out++ = box.corner.y;
        *out++ = box.sides[1];
        if (int rest = one - 1) *out++ = -1; else *out++ = rest + 20;
        if (int rest = one + 2; rest > one) *out++ = rest;
        if (const int* found = box.sides) *out++ = *found;
        if (float(one) / 2 > 0) *out++ = 30;
        float sine, cosine;
        int halves = one;
        sincospif(halves++ * 0.5f, &sine, &cosine);
        *out++ = sine * 10 + cosine + halves;
        *out++ = __dp4a(0x01ff0203 * one, 0x04050607, 100);
        *out++ = limits[one - 1] < -FLT_MAX && limits[one] > FLT_MAX && isnan(MISSING * one);
        if (one != 1) __trap();
      })");
  using Limits = std::numeric_limits<float>;
  const Program program = context.build(
      source, {.defines = {{"LOWEST", -Limits::infinity()}, {"MISSING", Limits::quiet_NaN()}}});
  const Buffer<int> out{context, 12};
  queue.launch(program.kernel("k"), Grid{1}, Block{1}, out, 1);
  CHECK(queue.download(out) ==
        std::vector{1, 7, 0, 5, 9, 20, 3, 8, 30, 12, 100 + 4 - 5 + 12 + 21, 1});
}

TEST_CASE_FIXTURE(CudaFixture, "only a .hip file sees HIP's macros") {
  const auto refusal_as = [&](const std::string& name) {
    const std::string text =
        "#if defined(__HIPCC__) && defined(__HIP_PLATFORM_NVIDIA__)\n#error as HIP\n"
        "#elif !defined(__HIPCC__)\n#error as CUDA\n#endif\n";
    return error_of<BuildError>([&] { context.build(Source{text, name, Language::cuda}); });
  };
  CHECK_CONTAINS(refusal_as("k.hip"), "k.hip:2:");
  CHECK_CONTAINS(refusal_as("k.cu"), "k.cu:4:");
}

}  // namespace weft::test
