// The 128 bytes that describe an array to Hopper's copy engine. OpenCL tells the host no addresses,
// so a kernel makes its own maps as it starts, which also spares a launch.
#pragma once

#include <weft/ptx/hopper.cl>

#define PTX_MAP_BYTES 128
#define PTX_MAX_RANK 5

// An array, and the box that one copy moves. The dimension with neighbouring elements comes first.
typedef struct {
  const global void* first;  // A multiple of 16.
  uint element_bytes;        // 2 or 4.
  uint rank;
  uint sizes[PTX_MAX_RANK];
  ulong strides[PTX_MAX_RANK];  // In bytes, multiples of 16. The first is not used.
  uint box[PTX_MAX_RANK];       // At most 256 each.
  uint swizzle_bytes;           // The bytes in a row of the box, as for ptx_swizzle; or 0.
  uint steps[PTX_MAX_RANK];     // From 2 to 8: only every so many elements of the box move.
  bool is_tf32;  // The elements are floats, and are rounded to TF32 as they are loaded.
} PtxTensor;

#define PTX_SET_MAP(draft, field, bits, operands, constraint, value)                               \
  asm volatile(                                                                                    \
      PTX_SM90A("tensormap.replace.tile." field ".shared::cta.b1024." bits " [%0], " operands ";") \
      :                                                                                            \
      : "r"(draft), constraint(value)                                                              \
      : "memory")

#define PTX_SET_MAP_DIMENSION(draft, tensor, d)                                             \
  if (d < tensor->rank) {                                                                   \
    PTX_SET_MAP(draft, "global_dim", "b32", #d ", %1", "r", tensor->sizes[d]);              \
    PTX_SET_MAP(draft, "box_dim", "b32", #d ", %1", "r", tensor->box[d]);                   \
    PTX_SET_MAP(draft, "element_stride", "b32", #d ", %1", "r", max(tensor->steps[d], 1u)); \
  }

#define PTX_SET_MAP_STRIDE(draft, tensor, d) \
  if (d + 1 < tensor->rank)                  \
  PTX_SET_MAP(draft, "global_stride", "b64", #d ", %1", "l", tensor->strides[d + 1])

// Fills in a map of zeros, which already mean no interleaving and zeros beyond the edges.
WEFT_INLINE void ptx_draft_map(uint draft, const PtxTensor* tensor) {
  PTX_SET_MAP(draft, "global_address", "b64", "%1", "l", tensor->first);
  PTX_SET_MAP(draft, "rank", "b32", "%1", "r", tensor->rank - 1);
  PTX_SET_MAP_DIMENSION(draft, tensor, 0)
  PTX_SET_MAP_DIMENSION(draft, tensor, 1)
  PTX_SET_MAP_DIMENSION(draft, tensor, 2)
  PTX_SET_MAP_DIMENSION(draft, tensor, 3)
  PTX_SET_MAP_DIMENSION(draft, tensor, 4)
  PTX_SET_MAP_STRIDE(draft, tensor, 0);
  PTX_SET_MAP_STRIDE(draft, tensor, 1);
  PTX_SET_MAP_STRIDE(draft, tensor, 2);
  PTX_SET_MAP_STRIDE(draft, tensor, 3);
  if (tensor->element_bytes == 2) PTX_SET_MAP(draft, "elemtype", "b32", "%1", "n", 1);
  if (tensor->element_bytes == 4) PTX_SET_MAP(draft, "elemtype", "b32", "%1", "n", 2);
  if (tensor->is_tf32) PTX_SET_MAP(draft, "elemtype", "b32", "%1", "n", 11);
  if (tensor->swizzle_bytes == 32) PTX_SET_MAP(draft, "swizzle_mode", "b32", "%1", "n", 1);
  if (tensor->swizzle_bytes == 64) PTX_SET_MAP(draft, "swizzle_mode", "b32", "%1", "n", 2);
  if (tensor->swizzle_bytes == 128) PTX_SET_MAP(draft, "swizzle_mode", "b32", "%1", "n", 3);
}

// Makes the copy engine forget what it has read at that address. A work-item must do this before
// its first copy with a map that was made in this launch or the one before.
WEFT_INLINE void ptx_acquire_map(const global void* map) {
  // Waiting for an empty batch keeps later copies from passing the fence.
  asm volatile(
      "fence.proxy.tensormap::generic.acquire.gpu [%0], 128;"
      "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;"
      :
      : "l"(map)
      : "memory");
}

// A whole warp writes a map to global memory, by way of a draft in local memory; both addresses are
// multiples of 128. Many groups may write the same map to the same place. Other warps of the group
// may acquire it after a barrier.
WEFT_INLINE void ptx_make_map(global void* map, uint draft, const PtxTensor* tensor) {
  const uint lane = get_local_id(0) % PTX_WARP;
  asm volatile("st.shared.u32 [%0], 0;" : : "r"(draft + 4 * lane) : "memory");
  ptx_sync_warp();
  if (lane == 0) ptx_draft_map(draft, tensor);
  ptx_sync_warp();
  asm volatile(PTX_SM90A("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu"
                         ".sync.aligned [%0], [%1], 128;")
               :
               : "l"(map), "r"(draft)
               : "memory");
}
