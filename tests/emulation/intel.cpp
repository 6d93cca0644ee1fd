// Intel's DPAS with M = 8 and K = 16, as cl_intel_subgroup_matrix_multiply_accumulate defines it.
// N is the device's smallest sub-group. A lane has a column of B and of C, and its turn of each row
// of A.
#include "emulation/matrix.hpp"

namespace weft::test::emulation {
namespace {

// clang-format off
constexpr MatrixLayout simd8{
    .lanes = 8, .k = 16,
    .a = {16, [](unsigned lane, unsigned i) { return Place{i / 2, 2 * lane + i % 2}; }},
    .b = {16, [](unsigned lane, unsigned i) { return Place{i, lane}; }},
    .c = {8,  [](unsigned lane, unsigned i) { return Place{i, lane}; }}};

constexpr MatrixLayout simd16{
    .lanes = 16, .k = 16,
    .a = {8,  [](unsigned lane, unsigned i) { return Place{i, lane}; }},
    .b = {16, [](unsigned lane, unsigned i) { return Place{i, lane}; }},
    .c = {8,  [](unsigned lane, unsigned i) { return Place{i, lane}; }}};
// clang-format on

}  // namespace

InstructionSet intel_instructions(const Target& target) {
  InstructionSet set{
      {"sub_group_shuffle", shuffle([](std::uint32_t, std::uint32_t from) { return from; })},
      {"sub_group_ballot", ballot()},
      {"sub_group_barrier", warp_barrier()}};
  if (target.device.sub_group_sizes.front() == 8) {
    set["dpas.f16.simd8"] = multiply_accumulate(simd8, Format::f16);
    set["dpas.bf16.simd8"] = multiply_accumulate(simd8, Format::bf16);
  } else {
    set["dpas.f16.simd16"] = multiply_accumulate(simd16, Format::f16);
    set["dpas.bf16.simd16"] = multiply_accumulate(simd16, Format::bf16);
  }
  return set;
}

}  // namespace weft::test::emulation
