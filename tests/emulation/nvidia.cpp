// NVIDIA's instructions for Turing and Ampere, as the PTX ISA defines them.
#include <algorithm>
#include <utility>

#include <weft/type.hpp>

#include "emulation/matrix.hpp"
#include "emulation/memory.hpp"

namespace weft::test::emulation {
namespace {

// The ISA's groupID is lane / 4, and its threadID_in_group is lane % 4.
// clang-format off
constexpr Fragment m16n8{
    4, [](unsigned lane, unsigned i) { return Place{lane / 4 + 8 * (i / 2), 2 * (lane % 4) + i % 2}; }};

constexpr MatrixLayout m16n8k8{
    .lanes = 32, .k = 8,
    .a = m16n8,
    .b = {2, [](unsigned lane, unsigned i) { return Place{2 * (lane % 4) + i, lane / 4}; }},
    .c = m16n8};

constexpr MatrixLayout m16n8k16{
    .lanes = 32, .k = 16,
    .a = {8, [](unsigned lane, unsigned i) {
            return Place{lane / 4 + 8 * (i / 2 % 2), 2 * (lane % 4) + i % 2 + 8 * (i / 4)}; }},
    .b = {4, [](unsigned lane, unsigned i) {
            return Place{2 * (lane % 4) + i % 2 + 8 * (i / 2), lane / 4}; }},
    .c = m16n8};

constexpr MatrixLayout m16n8k8_tf32{
    .lanes = 32, .k = 8,
    .a = {4, [](unsigned lane, unsigned i) { return Place{lane / 4 + 8 * (i % 2), lane % 4 + 4 * (i / 2)}; }},
    .b = {2, [](unsigned lane, unsigned i) { return Place{lane % 4 + 4 * i, lane / 4}; }},
    .c = m16n8};
// clang-format on

/// Four matrices of 8 x 8. Lanes 8i to 8i + 7 give the addresses of the rows of matrix i.
template <bool transposes>
void ldmatrix(const Warp& warp) {
  std::array<const std::byte*, 32> rows{};
  for (unsigned lane = 0; lane < 32; ++lane)
    rows[lane] = warp.local_bytes(read(warp.lanes[lane].a), 16).data();
  for (unsigned lane = 0; lane < 32; ++lane) {
    for (unsigned i = 0; i < 8; ++i) {
      Place place{lane / 4, 2 * (lane % 4) + i % 2};
      if (transposes) std::swap(place.row, place.column);
      write(warp.lanes[lane].d, read<std::uint16_t>(rows[8 * (i / 2) + place.row], place.column),
            i);
    }
  }
}

/// The first operand goes to the upper half.
template <class Short>
void cvt_pair(const Warp& warp) {
  const Lane& lane = warp.lanes.front();
  write(lane.d, Short{read<float>(lane.b)}, 0);
  write(lane.d, Short{read<float>(lane.a)}, 1);
}

/// To the nearest, with ties away from zero.
void cvt_tf32(const Warp& warp) {
  const Lane& lane = warp.lanes.front();
  const std::uint32_t bits = read(lane.a);
  const bool is_nan = (bits & 0x7fffffff) > 0x7f800000;
  write(lane.d, (is_nan ? 0x7fffffff : bits + 0x1000) & 0xffffe000);
}

/// The data may land at any time until the wait, so meanwhile the destination is poison.
void cp_async(const Warp& warp) {
  Lane& lane = warp.lanes.front();
  const AsyncCopy& copy = lane.uncommitted.emplace_back(read<AsyncCopy>(lane.a));
  std::ranges::fill(warp.local_bytes(copy.to, copy.size), poison);
}

void commit_group(const Warp& warp) {
  Lane& lane = warp.lanes.front();
  lane.batches.push_back(std::exchange(lane.uncommitted, {}));
}

void wait_group(const Warp& warp) {
  Lane& lane = warp.lanes.front();
  for (; lane.batches.size() > read(lane.a); lane.batches.pop_front()) {
    for (const AsyncCopy& copy : lane.batches.front())
      std::copy_n(copy.data.begin(), copy.size, warp.local_bytes(copy.to, copy.size).begin());
  }
}

}  // namespace

InstructionSet nvidia_instructions(const Target& target) {
  using Kind = Instruction::Kind;
  using Word = std::uint32_t;
  InstructionSet set{
      {"mma.m16n8k8.f16", multiply_accumulate(m16n8k8, Format::f16)},
      {"ldmatrix.x4", {Kind::collective, ldmatrix<false>}},
      {"ldmatrix.x4.trans", {Kind::collective, ldmatrix<true>}},
      {"shfl.idx", shuffle([](Word, Word b) { return b % 32; })},
      {"shfl.bfly", shuffle([](Word lane, Word b) { return lane ^ b % 32; })},
      {"shfl.up", shuffle([](Word lane, Word b) { return lane < b % 32 ? lane : lane - b % 32; })},
      {"shfl.down",
       shuffle([](Word lane, Word b) { return lane + b % 32 > 31 ? lane : lane + b % 32; })},
      {"vote.ballot", ballot()},
      {"bar.warp.sync", warp_barrier()}};
  if (target.device.compute_capability < Version{8, 0}) return set;
  set.insert({{"mma.m16n8k16.f16", multiply_accumulate(m16n8k16, Format::f16)},
              {"mma.m16n8k16.bf16", multiply_accumulate(m16n8k16, Format::bf16)},
              {"mma.m16n8k8.tf32", multiply_accumulate(m16n8k8_tf32, Format::tf32)},
              {"cvt.rn.f16x2", {Kind::single, cvt_pair<Half>}},
              {"cvt.rn.bf16x2", {Kind::single, cvt_pair<BFloat16>}},
              {"cvt.rna.tf32", {Kind::single, cvt_tf32}},
              {"cp.async", {Kind::single, cp_async}},
              {"cp.async.commit_group", {Kind::single, commit_group}},
              {"cp.async.wait_group", {Kind::single, wait_group}}});
  return set;
}

}  // namespace weft::test::emulation
