// A matrix that a group keeps in local memory, laid out so that neither its copies nor its loads of
// tiles meet bank conflicts. It starts at a multiple of 128 bytes, and sizes count 16-bit numbers.
//
// On NVIDIA it is cut into bands of 64 columns, which are swizzled: padded rows slow asynchronous
// copies. Other units read single numbers down a column, which a swizzle would give an
// address each. So there an extra pack follows each row.
//
// A place is given as the sum of two cells, of which the second is a constant that costs nothing.
// Their columns must have no bit in common.
#pragma once

#include <weft/common/matrix/copies.cl>

typedef struct {
  uint rows, columns;
} WeftPanel;

#if WEFT_UNIT_IS_NVIDIA

#define WEFT_PANEL_SIZE(rows, columns) ((rows) * (columns))

WEFT_INLINE uint weft_swizzled_bytes(WeftPanel panel, uint row, uint column) {
  const uint width = panel.columns < 64 ? panel.columns : 64;
  return ptx_swizzle(2 * ((column / width * panel.rows + row) * width + column % width), 2 * width);
}

// Eight rows down the swizzle is the same, and a move within a row only flips bits.
WEFT_INLINE uint weft_panel_bytes(WeftPanel panel, WeftCell own, WeftCell move) {
  const uint far = weft_swizzled_bytes(panel, move.row / 8 * 8, move.column);
  const uint within = far % (panel.columns < 64 ? 2 * panel.columns : 128);
  return (weft_swizzled_bytes(panel, own.row + move.row % 8, own.column) ^ within) + (far - within);
}

#define WEFT_DEFINE_PANEL_LOAD(Fragment, name, NAME)                                      \
  WEFT_INLINE Fragment weft_panel_##name(const local ushort* first, WeftPanel panel,      \
                                         WeftCell corner, WeftCell move, uint order) {    \
    const WeftCell block = weft_block_row(order);                                         \
    const WeftCell own = weft_cell(corner.row + block.row, corner.column + block.column); \
    Fragment fragment;                                                                    \
    weft_load_blocks(fragment.words,                                                      \
                     ptx_shared_address(first) + weft_panel_bytes(panel, own, move),      \
                     order == WEFT_K_MAJOR_##name);                                       \
    return fragment;                                                                      \
  }

#else

#define WEFT_PANEL_SIZE(rows, columns) ((rows) * ((columns) + WEFT_PACK_NUMBERS))

WEFT_INLINE uint weft_panel_bytes(WeftPanel panel, WeftCell own, WeftCell move) {
  const uint pitch = panel.columns + WEFT_PACK_NUMBERS;
  return 2 * (own.row * pitch + own.column) + 2 * (move.row * pitch + move.column);
}

#define WEFT_DEFINE_PANEL_LOAD(Fragment, name, NAME)                                   \
  WEFT_INLINE Fragment weft_panel_##name(const local ushort* first, WeftPanel panel,   \
                                         WeftCell corner, WeftCell move, uint order) { \
    return WEFT_LOAD_ALIGNED_##NAME(                                                   \
        local, (const local uchar*)first + weft_panel_bytes(panel, corner, move),      \
        panel.columns + WEFT_PACK_NUMBERS, order);                                     \
  }

#endif

// weft_panel_a and weft_panel_b load the tile that starts at a place.
WEFT_DEFINE_PANEL_LOAD(WeftMatrixA, a, A)
WEFT_DEFINE_PANEL_LOAD(WeftMatrixB, b, B)

WEFT_INLINE local ushort* weft_panel_pack(local ushort* first, WeftPanel panel, WeftCell own,
                                          WeftCell move) {
  return (local ushort*)((local uchar*)first + weft_panel_bytes(panel, own, move));
}
