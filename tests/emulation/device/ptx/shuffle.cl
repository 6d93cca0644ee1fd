#pragma once

#define PTX_WARP 32

#define PTX_DEFINE_SHUFFLE(name, mode)                 \
  EMULATED uint name(uint bits, uint operand) {        \
    return weft_exchange("shfl." mode, bits, operand); \
  }

PTX_DEFINE_SHUFFLE(ptx_shuffle_from, "idx")
PTX_DEFINE_SHUFFLE(ptx_shuffle_up, "up")
PTX_DEFINE_SHUFFLE(ptx_shuffle_down, "down")
PTX_DEFINE_SHUFFLE(ptx_shuffle_xor, "bfly")

EMULATED uint ptx_ballot(bool vote) {
  return weft_vote("vote.ballot", vote);
}

EMULATED void ptx_sync_warp(void) {
  weft_emulate("bar.warp.sync", 0, 0, 0);
}
