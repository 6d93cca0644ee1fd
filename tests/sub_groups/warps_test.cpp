// CUDA's warp functions on sub-groups. tests/cuda has their results in whole warps of one row.
#include <weft/weft.hpp>

#include "source/cuda/translate.hpp"
#include "sub_groups/fixture.hpp"

namespace weft::test {
namespace {

constexpr const char* warps_source = R"(
  __global__ void k(unsigned* all) {
    __shared__ unsigned shared[256];
    const unsigned t = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
    unsigned* out = all + 6 * t;
    if (t % 7 == 6) return;
    const unsigned present = __ballot_sync(~0u, 1);
    out[0] = present;
    out[1] = __shfl_sync(present, t, 31 - __clz(present));
    out[2] = __match_any_sync(present, t % 3);
    out[3] = __reduce_add_sync(present, t);
    for (unsigned round = 0; round <= t / 32; ++round) {
      shared[t] = t + round;
      __syncwarp(present);
      out[4] += shared[t - t % 32 + __ffs(present) - 1];
      __syncwarp(present);
    }
    for (unsigned round = 0; round < 2 + t / 256; ++round) out[5] += __syncthreads_count(t % 2);
  })";

std::vector<unsigned> results_of_block(unsigned threads) {
  const auto stays = [](unsigned t) { return t % 7 != 6; };
  unsigned odd = 0;
  for (unsigned t = 1; t < threads; t += 2) odd += stays(t) ? 1U : 0U;
  std::vector<unsigned> results(std::size_t{6} * threads);
  for (unsigned t = 0; t < threads; ++t) {
    if (!stays(t)) continue;
    unsigned* out = &results[std::size_t{6} * t];
    const unsigned first = t - t % 32;
    for (unsigned other = first; other < std::min(first + 32, threads); ++other) {
      if (!stays(other)) continue;
      out[0] |= 1U << (other - first);
      out[1] = other;
      out[2] |= unsigned{other % 3 == t % 3} << (other - first);
      out[3] += other;
    }
    for (unsigned round = 0; round <= t / 32; ++round)
      out[4] += (stays(first) ? first : first + 1) + round;
    out[5] = 2 * odd;
  }
  return results;
}

void check_block(Queue& queue, const Kernel& kernel, const Extent& block) {
  const auto threads = static_cast<unsigned>(block[0] * block[1] * block[2]);
  if (threads > kernel.limits().max_group_items) return;
  INFO("a block of ", to_string(block));
  const auto out = queue.upload(std::vector<unsigned>(std::size_t{6} * threads));
  queue.launch(kernel, Grid{1}, Block{block[0], block[1], block[2]}, out);
  CHECK(queue.download(out) == results_of_block(threads));
}

Source warps_file() {
  return {warps_source, "warps.cu", Language::cuda};
}

}  // namespace

TEST_CASE("warps follow the threads' order in blocks of any shape, after some have returned") {
  Queue queue = make_queue();
  const Kernel kernel = queue.context().build(warps_file()).kernel("k");
  for (const Extent& block : {Extent{20}, Extent{77}, Extent{32, 3}, Extent{64, 2, 2},
                              Extent{16, 16}, Extent{31, 2}, Extent{5, 3, 7}}) {
    check_block(queue, kernel, block);
  }
}

TEST_CASE("warp functions leave local memory alone where sub-groups can be warps") {
  const TempDir folder;
  const CacheOptions cache{.directory = folder / "cache"};
  Queue queue{Context{select_device(), {.cache = cache}}};
  const DeviceInfo& device = queue.device().info();
  SKIP_UNLESS(!device.inline_ptx, "it needs emulated warps");

  // The probe joins the very text that the driver was given.
  const std::string text =
      Cache{cache}.source(queue.context().build(warps_file()).record()).value();
  const bool requires_32 = text.find("__kernel WEFT_SUB_GROUPS_OF_32") != std::string::npos;
  const std::string probing = text + (requires_32 ? "WEFT_SUB_GROUPS_OF_32" : "") + R"(
      kernel void probe(global uint* out) {
        local uint lanes[64];
        const uint t = weft_thread();
        lanes[t] = 100;
        barrier(CLK_LOCAL_MEM_FENCE);
        const uint sum = weft_shuffle_bfly_uint(lanes, 0, ~0u, t, 1, 32) +
                         weft_ballot(lanes, 0, ~0u, 0) + weft_match_word(lanes, 0, 0, t) +
                         weft_warps_go_on(lanes, 1);
        out[t] = sum == (t ^ 1) && lanes[t] == 100;
      })";
  const Kernel probe = queue.context().build(probing, {.flags = {"-w"}}).kernel("probe");
  SKIP_UNLESS(probe.limits().max_group_items >= 64, "the device's blocks are too small");
  const bool can_be_warps =
      uses_sub_groups(device) && (can_require(device, 32) || device.warp_width >= 32);
  const auto out = queue.allocate<unsigned>(64);
  queue.launch(probe, Grid{1}, Block{64}, out);
  CHECK(queue.download(out) == std::vector<unsigned>(64, can_be_warps ? 1 : 0));
  // Weft does not know how Rusticl divides a block of several rows.
  if (has_platform(device, "rusticl")) return;
  queue.launch(probe, Grid{1}, Block{32, 2}, out);
  CHECK(queue.download(out) == std::vector<unsigned>(64, can_be_warps ? 1 : 0));
}

TEST_CASE("a warp may be a wave32, or half of a sub-group of 64") {
  Queue queue = make_queue();
  std::vector<SubGroupSetup> setups = amd_setups(queue.device().info());
  SKIP_UNLESS(!setups.empty(), "it needs Intel's sub-groups of 64");
  setups.push_back({.name = "width 64", .required_width = 64});
  const source::cuda::Translation translation =
      source::cuda::translate(warps_source, {.sub_groups = source::cuda::SubGroups::as_they_come});
  for (const SubGroupSetup& setup : setups) {
    INFO(setup.name);
    const std::string text =
        fmt::format("{}#define __kernel kernel __attribute__((intel_reqd_sub_group_size({})))\n{}",
                    setup.prelude, setup.required_width, translation.text);
    const std::string& symbol = translation.kernels.at(0).symbol;
    const Kernel kernel = queue.context().build(text).kernel(symbol);
    for (const std::size_t threads : {20U, 50U, 77U, 256U})
      check_block(queue, kernel, Extent{threads});
  }
}

TEST_CASE("a loop waits for the whole block only if something in it does") {
  const auto waits_for_block = [](const std::string& body) {
    const std::string text = source::cuda::translate(
                                 "__device__ void wait() { __syncthreads(); }"
                                 "__global__ void k(int* p, volatile int* v) {"
                                 "  while (p[threadIdx.x]) { __syncwarp(); " +
                                     body + " } }",
                                 {})
                                 .text;
    return text.find("while (weft_warps_go_on(", text.rfind("__kernel")) == std::string::npos;
  };
  CHECK(!waits_for_block("p[0] = __shfl_sync(~0u, p[1], 0);"));
  CHECK(waits_for_block("wait();"));
  CHECK(waits_for_block("p[0] = __syncthreads_or(p[1]);"));
  CHECK(waits_for_block("v[0] = 1;"));
}

TEST_CASE("a program whose sub-groups the driver refuses is built without them") {
  SKIP_UNLESS(can_require(select_device().info(), 12), "it needs PoCL's sub-groups");
  const TempDir folder;
  const ScopedEnvironment refusal{
      "POCL_EXTRA_BUILD_FLAGS",
      "-DWEFT_CONSECUTIVE_SUB_GROUPS -Dintel_reqd_sub_group_size=reqd_work_group_size"};
  const auto builds = [&](const char* name, std::string_view text) {
    return run_tool({"build", folder.write(name, text), "--cache-dir", folder / "cache"}).status ==
           0;
  };
  CHECK(!builds("k.cl", "kernel __attribute__((intel_reqd_sub_group_size(32))) void k() {}"));
  CHECK(builds("k.cu", "__global__ void k(int* x) { *x = __any_sync(~0u, *x); }"));
}

}  // namespace weft::test
