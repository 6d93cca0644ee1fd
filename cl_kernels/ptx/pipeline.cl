// Barriers in local memory that count arrivals and bytes (PTX's mbarrier), and a ring of stages
// that producers fill and consumers empty.
//
// A barrier takes 8 bytes. Its phase ends when all its arrivals have come, and all the bytes that
// they announced; the next phase then starts by itself.
//
// With PTX_PATIENCE defined, a wait gives up after so many tries, so that a fault spoils the result
// where it would have hung the device.
#pragma once

#include <weft/ptx/hopper.cl>

// By one work-item. The group must then meet at a barrier of the ordinary kind.
WEFT_INLINE void ptx_init_barrier(uint barrier, uint arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;"
               :
               : "r"(barrier), "r"(arrivals)
               : "memory");
}

WEFT_INLINE void ptx_arrive(uint barrier) {
  asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" : : "r"(barrier) : "memory");
}

// Also announces bytes that the copy engine will bring.
WEFT_INLINE void ptx_arrive_expecting(uint barrier, uint bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
               :
               : "r"(barrier), "r"(bytes)
               : "memory");
}

// Arrives once this work-item's copies of <weft/ptx/async_copy.cl> so far have landed.
WEFT_INLINE void ptx_arrive_after_copies(uint barrier) {
  asm volatile("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" : : "r"(barrier) : "memory");
}

// Waits for the end of a phase, known by its lowest bit. The first is 0, and a wait for the one
// before it returns at once.
WEFT_INLINE void ptx_await_phase(uint barrier, uint parity) {
#ifdef PTX_PATIENCE
  uint ended = 0;
  for (uint tries = 0; tries < PTX_PATIENCE && !ended; ++tries) {
    asm volatile(
        "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2;"
        "  selp.u32 %0, 1, 0, p; }"
        : "=r"(ended)
        : "r"(barrier), "r"(parity)
        : "memory");
  }
#else
  asm volatile(
      "{ .reg .pred p; again: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1;"
      "  @!p bra again; }"
      :
      : "r"(barrier), "r"(parity)
      : "memory");
#endif
}

// One work-item's place in a ring. Each stage has a barrier that says it is full, and one that says
// it is empty.
typedef struct {
  uint barriers, stages;
  uint stage, parity;
} PtxPipeline;

#define PTX_PIPELINE_BYTES(stages) (16 * (stages))

// At the first stage of a ring whose barriers start at that address.
WEFT_INLINE PtxPipeline ptx_pipeline(uint barriers, uint stages) {
  const PtxPipeline pipeline = {barriers, stages, 0, 0};
  return pipeline;
}

WEFT_INLINE uint ptx_full_barrier(PtxPipeline at) {
  return at.barriers + 8 * at.stage;
}

WEFT_INLINE uint ptx_empty_barrier(PtxPipeline at) {
  return at.barriers + 8 * (at.stages + at.stage);
}

// By one work-item, before an ordinary barrier: how many arrivals fill a stage, and empty it.
WEFT_INLINE void ptx_init_pipeline(PtxPipeline at, uint producers, uint consumers) {
  for (at.stage = 0; at.stage < at.stages; ++at.stage) {
    ptx_init_barrier(ptx_full_barrier(at), producers);
    ptx_init_barrier(ptx_empty_barrier(at), consumers);
  }
  ptx_fence_for_async();
}

WEFT_INLINE void ptx_advance(PtxPipeline* at) {
  if (++at->stage == at->stages) {
    at->stage = 0;
    at->parity ^= 1;
  }
}

WEFT_INLINE void ptx_await_empty(PtxPipeline at) {
  ptx_await_phase(ptx_empty_barrier(at), at.parity ^ 1);
}

// A producer waits for the stage to be empty and announces what it will load. Gives the barrier for
// those loads.
WEFT_INLINE uint ptx_begin_filling(PtxPipeline at, uint bytes) {
  ptx_await_empty(at);
  ptx_arrive_expecting(ptx_full_barrier(at), bytes);
  return ptx_full_barrier(at);
}

WEFT_INLINE void ptx_await_full(PtxPipeline at) {
  ptx_await_phase(ptx_full_barrier(at), at.parity);
}

// One consumer has finished with the stage.
WEFT_INLINE void ptx_release(PtxPipeline at) {
  ptx_arrive(ptx_empty_barrier(at));
}
