// Tells whether a driver has broken off one of a kernel's loops. llvmpipe gives all the loops of a
// work-item one budget of rounds. Once that is spent every loop ends after its first, so a last
// loop of two rounds shows it.
#pragma once

// `two` is an argument, so that no compiler unrolls the loop.
static inline void weft_report_broken_loops(global uint* is_broken, uint two) {
  uint left = two;
  for (uint round = 0; round < two; ++round) left >>= 1;
  if (left != 0) *is_broken = 1;
}
