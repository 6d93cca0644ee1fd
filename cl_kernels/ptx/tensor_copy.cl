// Copies of a box between an array in global memory and local memory, by Hopper's copy engine
// (TMA). One work-item starts each, and gives the box's corner as an int for each dimension of the
// map. What lies outside the array is loaded as zeros, and is not stored. The box's address in
// local memory is a multiple of 128, or if it is swizzled of eight rows.
#pragma once

#include <weft/ptx/pipeline.cl>
#include <weft/ptx/tensor_map.cl>

// clang-format off
#define PTX_CORNER_PARAMETERS_1 int x
#define PTX_CORNER_PARAMETERS_2 int x, int y
#define PTX_CORNER_PARAMETERS_3 int x, int y, int z
#define PTX_CORNER_PARAMETERS_4 int x, int y, int z, int v
#define PTX_CORNER_PARAMETERS_5 int x, int y, int z, int v, int w
#define PTX_CORNER_OPERANDS_1 "r"(x)
#define PTX_CORNER_OPERANDS_2 "r"(x), "r"(y)
#define PTX_CORNER_OPERANDS_3 "r"(x), "r"(y), "r"(z)
#define PTX_CORNER_OPERANDS_4 "r"(x), "r"(y), "r"(z), "r"(v)
#define PTX_CORNER_OPERANDS_5 "r"(x), "r"(y), "r"(z), "r"(v), "r"(w)

// ptx_load_box_2d(to, barrier, map, x, y) counts all the box's bytes at the barrier as they land.
// ptx_store_box_2d(from, map, x, y) must follow ptx_fence_for_async and a barrier.
#define PTX_DEFINE_BOX_COPIES(rank, load_corner, store_corner)                                     \
  WEFT_INLINE void ptx_load_box_##rank##d(uint to, uint barrier, const global void* map,            \
                                         PTX_CORNER_PARAMETERS_##rank) {                           \
    asm volatile("cp.async.bulk.tensor." #rank "d.shared::cluster.global"                          \
                 ".mbarrier::complete_tx::bytes [%0], [%2, {" load_corner "}], [%1];"              \
                 : : "r"(to), "r"(barrier), "l"(map), PTX_CORNER_OPERANDS_##rank : "memory");      \
  }                                                                                                \
  WEFT_INLINE void ptx_store_box_##rank##d(uint from, const global void* map,                       \
                                          PTX_CORNER_PARAMETERS_##rank) {                          \
    asm volatile("cp.async.bulk.tensor." #rank "d.global.shared::cta.bulk_group"                   \
                 " [%1, {" store_corner "}], [%0];"                                                \
                 : : "r"(from), "l"(map), PTX_CORNER_OPERANDS_##rank : "memory");                  \
  }

PTX_DEFINE_BOX_COPIES(1, "%3", "%2")
PTX_DEFINE_BOX_COPIES(2, "%3, %4", "%2, %3")
PTX_DEFINE_BOX_COPIES(3, "%3, %4, %5", "%2, %3, %4")
PTX_DEFINE_BOX_COPIES(4, "%3, %4, %5, %6", "%2, %3, %4, %5")
PTX_DEFINE_BOX_COPIES(5, "%3, %4, %5, %6, %7", "%2, %3, %4, %5, %6")
// clang-format on

// Makes one batch of the stores that this work-item has started since its last batch.
WEFT_INLINE void ptx_commit_stores(void) {
  asm volatile("cp.async.bulk.commit_group;" ::: "memory");
}

// Waits until all but the latest `batches` have read their local memory, as they must have before
// it is written again or the group ends.
#define PTX_AWAIT_STORES_EXCEPT(batches) \
  asm volatile("cp.async.bulk.wait_group.read %0;" : : "n"(batches) : "memory")
