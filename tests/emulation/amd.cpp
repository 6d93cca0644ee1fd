// AMD's MFMA and WMMA on tiles of 16 x 16. The layouts of CDNA and RDNA 3 are those of AMD's Matrix
// Instruction Calculator.
#include "emulation/matrix.hpp"

namespace weft::test::emulation {
namespace {

// clang-format off
constexpr MatrixLayout cdna{
    .lanes = 64, .k = 16,
    .a = {4, [](unsigned lane, unsigned i) { return Place{lane % 16, 4 * (lane / 16) + i}; }},
    .b = {4, [](unsigned lane, unsigned i) { return Place{4 * (lane / 16) + i, lane % 16}; }},
    .c = {4, [](unsigned lane, unsigned i) { return Place{4 * (lane / 16) + i, lane % 16}; }}};

constexpr MatrixLayout cdna_f32{
    .lanes = 64, .k = 4,
    .a = {1, [](unsigned lane, unsigned) { return Place{lane % 16, lane / 16}; }},
    .b = {1, [](unsigned lane, unsigned) { return Place{lane / 16, lane % 16}; }},
    .c = cdna.c};

// Each half of the wave holds all of A and of B.
constexpr MatrixLayout rdna3{
    .lanes = 32, .k = 16,
    .a = {16, [](unsigned lane, unsigned i) { return Place{lane % 16, i}; }},
    .b = {16, [](unsigned lane, unsigned i) { return Place{i, lane % 16}; }},
    .c = {8,  [](unsigned lane, unsigned i) { return Place{2 * i + lane / 16, lane % 16}; }}};

// B lies as D does. Any other order of k that A and B share would give the same product.
constexpr MatrixLayout rdna4{
    .lanes = 32, .k = 16,
    .a = {8, [](unsigned lane, unsigned i) { return Place{lane % 16, 8 * (lane / 16) + i}; }},
    .b = {8, [](unsigned lane, unsigned i) { return Place{8 * (lane / 16) + i, lane % 16}; }},
    .c = {8, [](unsigned lane, unsigned i) { return Place{8 * (lane / 16) + i, lane % 16}; }}};
// clang-format on

}  // namespace

InstructionSet amd_instructions(const Target& target) {
  const auto width = static_cast<std::uint32_t>(target.device.warp_width);
  InstructionSet set{{"ds_bpermute_b32", shuffle([width](std::uint32_t, std::uint32_t byte) {
                        return byte / 4 % width;
                      })},
                     {width == 64 ? "ballot_w64" : "ballot_w32", ballot()},
                     {"wave_barrier", warp_barrier()}};
  if (target.name().starts_with("gfx9")) {
    // MIOpen's manual: the MI200's 16-bit MFMAs flush subnormal inputs and outputs.
    const auto subnormals = target.name() == "gfx90a" ? Subnormals::flushed : Subnormals::kept;
    set["v_mfma_f32_16x16x16f16"] = multiply_accumulate(cdna, Format::f16, subnormals);
    set["v_mfma_f32_16x16x16bf16_1k"] = multiply_accumulate(cdna, Format::bf16, subnormals);
    set["v_mfma_f32_16x16x4f32"] = multiply_accumulate(cdna_f32, Format::f32);
  } else if (target.name().starts_with("gfx11")) {
    set["v_wmma_f32_16x16x16_f16_w32"] = multiply_accumulate(rdna3, Format::f16);
    set["v_wmma_f32_16x16x16_bf16_w32"] = multiply_accumulate(rdna3, Format::bf16);
  } else {
    set["v_wmma_f32_16x16x16_f16_w32_gfx12"] = multiply_accumulate(rdna4, Format::f16);
    set["v_wmma_f32_16x16x16_bf16_w32_gfx12"] = multiply_accumulate(rdna4, Format::bf16);
  }
  return set;
}

}  // namespace weft::test::emulation
