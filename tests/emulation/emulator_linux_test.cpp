#include <numeric>

#include "emulation/emulator.hpp"
#include "support/support.hpp"

namespace weft::test::emulation {
namespace {

constexpr std::uint32_t poisoned = 0xffffffff;

/// What `x` holds after one group of 64 work-items has run a body. It starts as 100, 101 and so on.
std::vector<std::uint32_t> run_body(const char* target_name, const std::string& body) {
  const Target& target = find_target(target_name);
  std::vector<std::uint32_t> x(64);
  std::iota(x.begin(), x.end(), 100);
  const std::string includes = target.vendor != Vendor::nvidia
                                   ? ""
                                   : "#include <weft/ptx/async_copy.cl>\n"
                                     "#include <weft/ptx/mma.cl>\n"
                                     "#include <weft/ptx/shuffle.cl>\n";
  const std::string source = includes + R"(
      kernel void body(global uint* x) {
        local uint tile[256] __attribute__((aligned(16)));
        const uint i = get_local_id(0);)" +
                             body + "}";
  emulate(target, {source, "body", {Grid{1}, Block{64}}, {x}});
  return x;
}

std::string fault_in(const char* target, const std::string& body) {
  return error_of<Fault>([&] { run_body(target, body); });
}

}  // namespace

TEST_CASE("an emulated kernel gets its defines, arguments and grid") {
  SKIP_UNLESS(why_unavailable().empty(), why_unavailable());
  std::vector<float> y(12);
  emulate(find_target("gfx942"),
          {.source = R"(kernel void fill(global float* y, float scale, int shift) {
                          const uint i = get_global_id(1) * get_global_size(0) + get_global_id(0);
                          if (i < COUNT) y[i] = scale * ((int)i + shift);
                        })",
           .kernel = "fill",
           .geometry = {Grid{2, 3}, Block{2, 1}},
           .arguments = {y, 0.5, -2},
           .options = {.defines = {{"COUNT", 11}}}});
  CHECK(y == std::vector<float>{-1, -0.5, 0, 0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4, 0});
}

TEST_CASE("another warp's local memory is poison until a barrier") {
  SKIP_UNLESS(why_unavailable().empty(), why_unavailable());
  CHECK(run_body("gfx1100", "tile[i] = i; x[i] = tile[63 - i];")[0] == poisoned);
  CHECK(run_body("gfx1100", "tile[i] = i; barrier(1); x[i] = tile[63 - i];")[0] == 63);
}

TEST_CASE("an asynchronous copy lands at the wait that covers it") {
  SKIP_UNLESS(why_unavailable().empty(), why_unavailable());
  const auto x = run_body("sm_80", R"(
      if (i > 0) return;
      tile[4] = 7;
      ptx_copy_async_16(ptx_shared_address(tile), x, 8);
      ptx_commit_copies();
      ptx_copy_async_16(ptx_shared_address(tile + 4), x + 4, 16);
      ptx_commit_copies();
      PTX_AWAIT_COPIES_EXCEPT(1);
      x[0] = tile[1], x[1] = tile[2], x[2] = tile[4];
      PTX_AWAIT_COPIES_EXCEPT(0);
      x[3] = tile[4];)");
  CHECK(std::vector(x.begin(), x.begin() + 4) == std::vector<std::uint32_t>{101, 0, poisoned, 104});
}

TEST_CASE("lanes exchange values within their own warp") {
  SKIP_UNLESS(why_unavailable().empty(), why_unavailable());
  const std::string permute = "x[i] = __builtin_amdgcn_ds_bpermute(4 * (i + 1), x[i]);";
  CHECK(run_body("gfx90a", permute)[31] == 132);
  CHECK(run_body("gfx1201", permute)[31] == 100);
  CHECK(run_body("gfx90a", "x[i] = __builtin_amdgcn_ballot_w64(i == 34) >> 32;")[0] == 4);
  const auto any = run_body("bmg", "x[i] = sub_group_any(i == 40);");
  CHECK(std::vector{any[31], any[32]} == std::vector<std::uint32_t>{0, 1});
  const auto up = run_body("sm_75", "x[i] = ptx_shuffle_up(x[i], 2);");
  CHECK(std::vector{up[33], up[34]} == std::vector<std::uint32_t>{133, 132});
}

TEST_CASE("what a GPU leaves undefined is a fault") {
  SKIP_UNLESS(why_unavailable().empty(), why_unavailable());
  CHECK_CONTAINS(fault_in("sm_80", "if (i != 40) ptx_ballot(true);"), "only part of a warp",
                 "work-item 32 is at 'vote.ballot', but 40 is at 'return'");
  CHECK_CONTAINS(fault_in("sm_80", "if (i < 32) barrier(1); else barrier(1);"),
                 "a barrier deadlocks", "32 is at another 'barrier'");
  CHECK_CONTAINS(fault_in("sm_80", "x[i] = x[i + 1];"), "work-item 63 is out of bounds");
  CHECK_CONTAINS(fault_in("sm_80", "x[(int)i - 1] = 0;"), "a write is out of bounds");
  CHECK_CONTAINS(fault_in("sm_80", "*(global uint4*)(x + i) = 0;"), "work-item 1 is misaligned");
  CHECK_CONTAINS(fault_in("sm_80", "uint r[4]; ptx_load_blocks(r, ptx_shared_address(tile + 2));"),
                 "ldmatrix", "no multiple of 16");
}

}  // namespace weft::test::emulation
