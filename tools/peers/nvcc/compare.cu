// Runs the same kernel files as nvcc compiles them and as Weft translates them, on the first GPU,
// and compares their results and their speed. Its argument is the root of the checkout.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <random>
#include <vector>

#include <weft/weft.hpp>

#include "../../../tests/cuda/kernels/hardware.cu"
#include "../../../tests/cuda/kernels/language.cu"
#include "../../../tests/cuda/kernels/warps.cu"
#include "cuda_array.hpp"
#include "kernels.cu"

namespace {

#define NAMED(kernel) #kernel, kernel

struct ExactCase {
  const char* name;
  void (*kernel)(const int*, int*);
};

// The test kernels, whose results must agree bit for bit.
bool compare_results(weft::Queue& queue, const std::filesystem::path& file,
                     const std::vector<ExactCase>& cases) {
  const weft::Program program = queue.context().build(weft::Source::file(file));
  std::mt19937 random{1};
  std::vector<int> input(1024);
  for (int& value : input) value = static_cast<int>(random() % 2001) - 1000;
  const std::vector<int> zeros(4096);

  bool all_agree = cases.size() == program.signatures().size();
  for (const auto& [name, kernel] : cases) {
    const CudaArray<int> cuda_in{input}, cuda_out{zeros};
    kernel<<<2, 96, 1024>>>(cuda_in.data(), cuda_out.data());
    const weft::Kernel translated = program.kernel(name);
    const std::size_t shared_bytes = translated.signature().dynamic_shared ? 1024 : 0;
    const auto out = queue.upload(zeros);
    queue.launch(translated, weft::GridBlock{weft::Grid{2}, weft::Block{96}, shared_bytes},
                 queue.upload(input), out);
    const std::vector<int> ours = queue.download(out), theirs = cuda_out.download();
    const auto [mine, other] = std::ranges::mismatch(ours, theirs);
    if (mine == ours.end()) {
      std::printf("%-24s identical\n", name);
    } else {
      std::printf("%-24s DIFFERS at %td: %d, nvcc %d\n", name, mine - ours.begin(), *mine, *other);
      all_agree = false;
    }
  }
  return all_agree;
}

struct TimedCase {
  const char* name;
  void (*kernel)(const float*, const float*, float*, int);
  int n;
  dim3 grid, block;
  std::size_t shared_bytes = 0;
};

// By the host's clock, over launches back to back, so that both sides are measured alike.
template <class Launch, class Finish>
double median_ms(Launch launch, Finish finish) {
  constexpr int launches = 20;
  std::vector<double> times;
  for (int round = 0; round < 8; ++round) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < launches; ++i) launch();
    finish();
    const std::chrono::duration<double, std::milli> taken =
        std::chrono::steady_clock::now() - start;
    if (round > 0) times.push_back(taken.count() / launches);
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

bool compare_speed(weft::Queue& queue, const weft::Program& program, const TimedCase& timed) {
  std::minstd_rand random{2};
  std::vector<float> input(static_cast<std::size_t>(timed.n) * timed.n);
  for (float& value : input) value = static_cast<float>(random() % 1024) / 1024;
  const std::vector<float> zeros(input.size());

  const CudaArray<float> cuda_a{input}, cuda_b{input}, cuda_c{zeros};
  const auto launch_theirs = [&] {
    timed.kernel<<<timed.grid, timed.block, timed.shared_bytes>>>(cuda_a.data(), cuda_b.data(),
                                                                  cuda_c.data(), timed.n);
  };
  const auto a = queue.upload(input), b = queue.upload(input), c = queue.upload(zeros);
  const weft::Kernel kernel = program.kernel(timed.name);
  const weft::GridBlock geometry{weft::Grid{timed.grid.x, timed.grid.y},
                                 weft::Block{timed.block.x, timed.block.y}, timed.shared_bytes};
  const auto launch_ours = [&] { queue.launch(kernel, geometry, a, b, c, timed.n); };

  launch_theirs();
  launch_ours();
  // Only the order of atomic additions may differ.
  const bool agrees =
      std::ranges::equal(queue.download(c), cuda_c.download(),
                         [](float x, float y) { return std::fabs(x - y) <= 1e-5f * std::fabs(y); });
  const double theirs = median_ms(launch_theirs, [] { check(cudaDeviceSynchronize()); });
  const double ours = median_ms(launch_ours, [&] { queue.finish(); });
  std::printf("%-24s n=%-5d nvcc %7.4f ms  Weft %7.4f ms  %.2fx  %s\n", timed.name, timed.n, theirs,
              ours, theirs / ours, agrees ? "agrees" : "DIFFERS");
  return agrees;
}

bool compare_all(const std::filesystem::path& root) {
  const weft::Context context{weft::select_device("gpu")};
  weft::Queue queue{context};
  std::printf("%s\n", queue.device().info().name.c_str());
  const auto tests = root / "tests/cuda/kernels";
  bool ok = compare_results(queue, tests / "language.cu",
                            {{NAMED(integers)},
                             {NAMED(constants)},
                             {NAMED(records)},
                             {NAMED(kernel)},
                             {NAMED(pointers)},
                             {NAMED(mathematics)},
                             {NAMED(atomics)}});
  ok &= compare_results(queue, tests / "warps.cu",
                        {{NAMED(shuffles)},
                         {NAMED(two_level_sum)},
                         {NAMED(tree_then_warp)},
                         {NAMED(ragged_rows)},
                         {NAMED(return_before_barrier)},
                         {NAMED(operators_that_branch)},
                         {NAMED(compaction)},
                         {NAMED(scan_with_syncwarp)},
                         {NAMED(uneven_loops)}});
  ok &= compare_results(queue, tests / "hardware.cu",
                        {{NAMED(wide_shifts)},
                         {NAMED(saturation)},
                         {NAMED(warp_synchronous_sum)},
                         {NAMED(carved_shared_memory)}});

  const auto program = context.build(weft::Source::file(root / "tools/peers/nvcc/kernels.cu"));
  const std::vector<TimedCase> cases{
      {NAMED(vector_add), 8192, 8192 * 8192 / 256, 256},
      {NAMED(tree_reduction), 8192, 8192 * 8192 / 256, 256, 256 * sizeof(float)},
      {NAMED(shuffle_reduction), 8192, 2048, 256},
      {NAMED(tiled_gemm_16), 2048, {128, 128}, {16, 16}},
      {NAMED(tiled_gemm_32), 2000, {63, 63}, {32, 32}},
      {NAMED(register_gemm), 2048, {32, 32}, {16, 16}},
      {NAMED(transpose), 8192, {256, 256}, {32, 8}},
      {NAMED(softmax_rows), 8192, 8192 / 8, 256}};
  for (const TimedCase& timed : cases) ok &= compare_speed(queue, program, timed);
  return ok;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return compare_all(argc > 1 ? argv[1] : ".") ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
