// Words of 64 bits that pass between groups while they run. Each is read and written whole, so one
// that holds both some data and a tag needs no fence. Needs compute capability 7.0.
#pragma once

static inline void ptx_post(global ulong* mailbox, ulong word) {
  asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" : : "l"(mailbox), "l"(word) : "memory");
}

static inline ulong ptx_poll(global const ulong* mailbox) {
  ulong word;
  asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(word) : "l"(mailbox) : "memory");
  return word;
}

static inline void ptx_sleep(uint nanoseconds) {
  asm volatile("nanosleep.u32 %0;" : : "r"(nanoseconds));
}
