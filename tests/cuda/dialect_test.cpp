#include <array>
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

TEST_CASE_FIXTURE(CudaFixture, "the plain C that nvcc takes means the same here") {
  const Program program = context.build(cuda_source(R"(
      #if !defined(__linux__) || !defined(__x86_64__) || __GNUC__ < 5 || defined(_WIN32)
      #error not the host that the types are laid out for
      #endif
      typedef size_t (*reader)(void*);
      typedef float4 (*table[4])(int), (*single)(void);
      typedef uint32_t callback(uint8_t);
      using writer = size_t (*)(const void*);
      static int64_t (*hook)(int);
      struct Driver { size_t (*read)(void*); };

      struct Cell { char tag; union { int2 both; struct { int low, high; }; }; };
      struct Config {
       public:
        static constexpr int n = 6;
        static const int twice = 2 * n;
        static constexpr short steps[3] = {1, 2, n};
        enum { rows = 3 };
        typedef unsigned char Byte;
        struct Inner { static constexpr int depth = n + 1; };
        int data[n];
      };
      struct Empty {
        static constexpr float half = 0.5f;
        static const int late;
        static __device__ int scaled(int x) { return square(x) * late; }
        static constexpr int square(int x) { return x * x; }
        static void on_host() { std::cout << half; }
      };
      constexpr float Empty::half;
      const int Empty::late = square(3);

      __global__ void k(int* out, size_t one, float4, uint32_t, int64_t) {
        typedef int (*unused)(int);
        typedef struct { int x; } Local;
        *out++ = Empty::scaled(Local{2}.x);
        Cell cell = {1, {{2, 3}}};
        cell.low += cell.high;
        *out++ = cell.both.x, *out++ = sizeof cell, *out++ = (char*)&cell.high - &cell.tag;
        union { float real; int bits; };
        real = one;
        *out++ = bits;

        Config config;
        *out++ = Config::twice + config.n, *out++ = Config::steps[one + 1], *out++ = Config::rows;
        *out++ = Config::Byte(256 + one), *out++ = Config::Inner::depth, *out++ = sizeof(Config);
        *out++ = Empty::half * 8 + sizeof(Empty);

        int a = 1, list[2] = {1, 1};
        decltype(a) copy = a;
        decltype((a)) alias = a;
        decltype(list[0]) element = list[1];
        decltype(cell.low) member = cell.low;
        decltype((cell.low)) field = cell.low;
        decltype(a + 1) sum = a;
        decltype(*out) target = *out;
        copy += 10, alias += 100, element += 7, member = 0, field += 20, sum = 0, target = 9;
        ++out, *out++ = a, *out++ = list[1], *out++ = cell.low;
      })"));
  const Buffer<int> out{context, 16};
  queue.launch(program.kernel("k"), Grid{1}, Block{1}, out, std::size_t{1}, std::array<float, 4>{},
               0U, std::int64_t{0});
  CHECK(queue.download(out) ==
        std::vector{36, 5, 16, 12, 0x3f800000, 18, 6, 3, 1, 7, 24, 5, 9, 101, 8, 25});
}

TEST_CASE_FIXTURE(CudaFixture, "of a long chain of else if, the first arm that holds is taken") {
  constexpr int arms = 400;
  std::string chain;
  for (int arm = 0; arm < arms; ++arm) {
    chain += "if (x <= " + std::to_string(arm) + ") y += " + std::to_string(3 * arm) + "; else ";
  }
  const Program program = context.build(
      cuda_source("__global__ void k(int* data) { int y = 0, x = data[blockIdx.x];\n"
                  "#pragma unroll 1\nfor (int round = 0; round < 2; ++round, x /= 2) { " +
                  chain + "y += 5000; } data[blockIdx.x] = y; }"));
  std::vector<int> expected(arms + 2);
  std::iota(expected.begin(), expected.end(), 0);
  const auto data = queue.upload(expected);
  queue.launch(program.kernel("k"), Grid{expected.size()}, Block{1}, data);
  for (int& x : expected) x = (x < arms ? 3 * x : 5000) + 3 * (x / 2);
  CHECK(queue.download(data) == expected);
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
