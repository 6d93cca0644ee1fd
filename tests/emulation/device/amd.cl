// Clang's built-in functions for AMD's GPUs. amd.cpp carries them out.

#define AMD_MFMA(name, Operand)                                                               \
  EMULATED float4 __builtin_amdgcn_##name(Operand a, Operand b, float4 c, int cbsz, int abid, \
                                          int blgp) {                                         \
    weft_emulate(cbsz | abid | blgp ? "MFMA with modifiers" : "v_" #name, &c, &a, &b);        \
    return c;                                                                                 \
  }

AMD_MFMA(mfma_f32_16x16x4f32, float)
AMD_MFMA(mfma_f32_16x16x16f16, half4)
AMD_MFMA(mfma_f32_16x16x16bf16_1k, short4)

#define AMD_WMMA(name, Operand)                                             \
  EMULATED float8 __builtin_amdgcn_##name(Operand a, Operand b, float8 c) { \
    weft_emulate("v_" #name, &c, &a, &b);                                   \
    return c;                                                               \
  }

AMD_WMMA(wmma_f32_16x16x16_f16_w32, half16)
AMD_WMMA(wmma_f32_16x16x16_bf16_w32, short16)
AMD_WMMA(wmma_f32_16x16x16_f16_w32_gfx12, half8)
AMD_WMMA(wmma_f32_16x16x16_bf16_w32_gfx12, short8)

EMULATED int __builtin_amdgcn_ds_bpermute(int byte, int value) {
  return weft_exchange("ds_bpermute_b32", value, byte);
}

EMULATED uint __builtin_amdgcn_ballot_w32(bool vote) {
  return weft_vote("ballot_w32", vote);
}

EMULATED ulong __builtin_amdgcn_ballot_w64(bool vote) {
  return weft_vote("ballot_w64", vote);
}

EMULATED void __builtin_amdgcn_wave_barrier(void) {
  weft_emulate("wave_barrier", 0, 0, 0);
}
