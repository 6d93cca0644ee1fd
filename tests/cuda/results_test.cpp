#include <algorithm>
#include <climits>
#include <numeric>

#include "cuda/fixture.hpp"
#include "cuda/host_cuda.hpp"

namespace weft::test {
namespace {

struct HostKernel {
  std::string name;
  host_cuda::Kernel function;
};
#define HOST_KERNEL(name)  \
  HostKernel {             \
#name, host_cuda::name \
  }

void check_against_host(CudaFixture& device, const std::string& file,
                        const std::vector<HostKernel>& kernels) {
  const Program program = device.build(file);
  CHECK(program.signatures().size() == kernels.size());
  for (const HostKernel& own : kernels) {
    const Kernel kernel = program.kernel(own.name);
    SKIP_UNLESS(device.fits_test_blocks(kernel), "the device's blocks are too small");
    std::vector<int> expected(cuda_threads * cuda_results_per_thread);
    host_cuda::launch(own.function, cuda_blocks, cuda_block_threads, cuda_input().data(),
                      expected.data());
    INFO(own.name);
    CHECK(first_difference(device.run(kernel), expected) == "");
  }
}

/// The results of all threads, where `write` fills in those of one.
template <class Write>
std::vector<int> results_by_thread(Write write) {
  std::vector<int> results(cuda_threads * cuda_results_per_thread);
  for (unsigned i = 0; i < cuda_threads; ++i) {
    write(i % cuda_block_threads, &results[i * cuda_results_per_thread]);
  }
  return results;
}

}  // namespace

TEST_CASE_FIXTURE(CudaFixture, "CUDA C++ computes what the host's C++ compiler makes of it") {
  const DeviceInfo& info = queue.device().info();
  SKIP_UNLESS(info.has_fp64 && info.has_extension("cl_khr_int64_base_atomics"),
              "the device lacks doubles or wide atomics");
  check_against_host(
      *this, "language.cu",
      {HOST_KERNEL(integers), HOST_KERNEL(constants), HOST_KERNEL(records), HOST_KERNEL(kernel),
       HOST_KERNEL(pointers), HOST_KERNEL(mathematics), HOST_KERNEL(atomics)});
}

TEST_CASE_FIXTURE(CudaFixture, "warp functions and barriers act as among independent threads") {
  SKIP_UNLESS(queue.device().info().has_fp64, "the device lacks doubles");
  check_against_host(
      *this, "warps.cu",
      {HOST_KERNEL(shuffles), HOST_KERNEL(two_level_sum), HOST_KERNEL(tree_then_warp),
       HOST_KERNEL(ragged_rows), HOST_KERNEL(return_before_barrier),
       HOST_KERNEL(operators_that_branch), HOST_KERNEL(compaction), HOST_KERNEL(scan_with_syncwarp),
       HOST_KERNEL(uneven_loops)});
}

TEST_CASE_FIXTURE(CudaFixture, "what C++ leaves open comes out as on a CUDA device") {
  const Program program = build("hardware.cu");
  SKIP_UNLESS(fits_test_blocks(program.kernel("wide_shifts")), "the device's blocks are too small");
  const std::vector<int> in = cuda_input();

  const auto shifted = results_by_thread([&](unsigned thread, int* r) {
    const unsigned count = std::min(thread, 32U);
    r[0] = static_cast<int>((1LL << count) - 1);
    r[1] = static_cast<int>(0xffffffffLL >> count);
    r[2] = static_cast<int>(std::int64_t{in[thread]} >> count);
  });
  CHECK(first_difference(run(program.kernel("wide_shifts")), shifted) == "");

  const auto saturated = results_by_thread([&](unsigned thread, int* r) {
    const auto x = static_cast<long long>(static_cast<float>(in[thread]) * 1e7F);
    r[0] = static_cast<int>(std::clamp<long long>(x, INT_MIN, INT_MAX));
    r[1] = static_cast<int>(std::clamp<long long>(x, 0, UINT_MAX));
    r[3] = in[thread] >> 3;
    r[4] = in[thread] * 3;
    r[5] = static_cast<int>(0x11223300 + 0x11 * (thread % 8));
  });
  CHECK(first_difference(run(program.kernel("saturation")), saturated) == "");

  std::vector<int> sums;
  std::vector<int> reversed{in.begin(), in.begin() + cuda_threads};
  for (auto block = reversed.begin(); block != reversed.end(); block += cuda_block_threads) {
    sums.push_back(std::accumulate(block, block + cuda_block_threads, 0));
    std::reverse(block, block + cuda_block_threads);
  }
  CHECK(first_difference(run(program.kernel("warp_synchronous_sum"), 1024), sums) == "");
  CHECK(first_difference(run(program.kernel("carved_shared_memory"), 1024), reversed) == "");
}

}  // namespace weft::test
