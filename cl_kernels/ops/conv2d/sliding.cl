// Direct convolution with a window that slides through registers, for groups too narrow to make a
// good matrix product of, as in depthwise layers and ResNeXt's.
//
// A work-item owns a block of ITEM_ROWS x ITEM_COLUMNS pixels for a set of ITEM_FILTERS filters,
// and loads each input under the block once. The block's pixels lie a dilation apart, so that their
// windows overlap as much as without one. A work-group is a grid of sets by blocks. It keeps its
// sets' weights in local memory, a chunk of the channels at a time.
//
// Defines: WINDOW_HEIGHT, WINDOW_WIDTH, STRIDE_Y and STRIDE_X; GROUP_SIZE; LOCAL_WEIGHTS, the room
// for vectors of weights; and
//   INPUT_RUN, OUTPUT_RUN  how many channels are loaded and stored at once: 1, 2 or 4
//   IS_DEPTHWISE           each filter of a set has a channel to itself, and a run has them all
//   HAS_DENSE_ROWS         the columns that a block reads are neighbours in memory

#include <weft/common/intel_gpu.cl>

#include "convolution.cl"

#define EACH(index, count) _Pragma("unroll") for (uint index = 0; index < (count); ++index)

#define TAPS (WINDOW_HEIGHT * WINDOW_WIDTH)
#define INPUT_ROWS ((ITEM_ROWS - 1) * STRIDE_Y + WINDOW_HEIGHT)
#define INPUT_COLUMNS ((ITEM_COLUMNS - 1) * STRIDE_X + WINDOW_WIDTH)
#define CHANNELS_AT_ONCE (IS_DEPTHWISE ? 1 : INPUT_RUN)

// A vector's suffix, which a single number lacks.
#define SUFFIX_1
#define SUFFIX_2 2
#define SUFFIX_4 4
#define SUFFIX_8 8
#define SUFFIX(width) WEFT_JOIN(SUFFIX_, width)
#define VECTOR(Element, width) WEFT_JOIN(Element, SUFFIX(width))
#define COMPONENT(vector, i) ((Value*)&(vector))[i]

typedef VECTOR(WEFT_VALUE(TYPE), ITEM_FILTERS) Set;
typedef VECTOR(WEFT_VALUE(TYPE), INPUT_RUN) Inputs;
typedef VECTOR(WEFT_VALUE(TYPE), OUTPUT_RUN) Outputs;
typedef VECTOR(WEFT_STORED(TYPE), OUTPUT_RUN) StoredOutputs;

// Short numbers stay in pairs until they are widened.
#if WEFT_BYTES(TYPE) == 2 && INPUT_RUN == 4
typedef uint2 StoredInputs;
#elif WEFT_BYTES(TYPE) == 2 && INPUT_RUN == 2
typedef uint StoredInputs;
#else
typedef VECTOR(WEFT_STORED(TYPE), INPUT_RUN) StoredInputs;
#endif

typedef struct {
  WeftDivisor group_sets, group_blocks;  // A work-group's grid.
  WeftDivisor set_groups;                // How many work-groups share the sets out.
  WeftDivisor blocks_across, blocks_down, dilation_x, dilation_y;
  uint sets, blocks;
  uint neighbours_share_block;  // Otherwise they share a set.
  uint set_pitch;               // In local memory.
} Sliding;

// As many blocks as the dilation interleave.
WEFT_INLINE uint block_start(uint number, WeftDivisor dilation, uint size) {
  const uint phase = weft_take_small_digit(&number, dilation);
  return number * size * dilation.value + phase;
}

WEFT_INLINE Pixel block_corner(const Sliding* sliding, uint block) {
  const uint across = weft_take_small_digit(&block, sliding->blocks_across);
  const uint down = weft_take_small_digit(&block, sliding->blocks_down);
  const Pixel corner = {block, block_start(down, sliding->dilation_y, ITEM_ROWS),
                        block_start(across, sliding->dilation_x, ITEM_COLUMNS)};
  return corner;
}

// Fills local memory as [set][channel][tap], from the work-group's first weight of a chunk on.
WEFT_INLINE void stage_weights(local Set* staged, const Sliding* sliding,
                               const global Stored* weights, WeftImages filters, uint sets,
                               uint channels, WeftDivisor chunk) {
  for (uint number = get_local_id(0); number < sets * chunk.value * TAPS; number += GROUP_SIZE) {
    uint set = number / TAPS;
    const uint tap = number - set * TAPS, row = tap / WINDOW_WIDTH;
    const uint channel = IS_DEPTHWISE ? 0 : weft_take_small_digit(&set, chunk);
    if (channel >= channels) continue;
    const global Stored* from =
        weights + weft_index(filters, set * ITEM_FILTERS, channel, row, tap - row * WINDOW_WIDTH);
    Set values;
    EACH(i, ITEM_FILTERS) COMPONENT(values, i) = WEFT_LOAD(TYPE, from + i * filters.image_stride);
    staged[set * sliding->set_pitch + channel * TAPS + tap] = values;
  }
}

// `channel` points at an image's first pixel. Loads in the padding are skipped. But for short
// numbers at varying offsets, it is quicker to load a pixel of the edge and drop it.
WEFT_INLINE void load_row(Inputs inputs[INPUT_COLUMNS], const Convolution* conv,
                          const global Stored* channel, uint y, uint left) {
  const WeftImages images = conv->input;
  const global Stored* row = channel + min(y, images.height - 1) * images.row_stride;
  StoredInputs loaded[INPUT_COLUMNS];
  EACH(column, INPUT_COLUMNS) {
    const uint x = left + column * (HAS_DENSE_ROWS ? 1 : conv->window.dilation_x);
#if HAS_DENSE_ROWS || WEFT_BYTES(TYPE) > 2
    const global Stored* from =
        HAS_DENSE_ROWS ? row + (int)left + column : row + x * (uint)images.column_stride;
    loaded[column] = 0;
    if (weft_is_inside(images, y, x)) loaded[column] = *(const global StoredInputs*)from;
#else
    const uint byte = min(x, images.width - 1) * (2 * (uint)images.column_stride);
    const StoredInputs nearest = *(const global StoredInputs*)((const global uchar*)row + byte);
    loaded[column] = weft_is_inside(images, y, x) ? nearest : (StoredInputs)0;
#endif
  }
  EACH(column, INPUT_COLUMNS) {
    inputs[column] =
        WEFT_WIDEN(TYPE, SUFFIX(INPUT_RUN),
                   WEFT_JOIN(as_, VECTOR(WEFT_STORED(TYPE), INPUT_RUN))(loaded[column]));
  }
}

// Adds the products of one run of channels. A row is loaded when the filters first reach it.
WEFT_INLINE void slide(Set sums[ITEM_ROWS][ITEM_COLUMNS], const Convolution* conv,
                       const global Stored* channel, uint top, uint left,
                       const local Set* weights) {
  Inputs inputs[INPUT_ROWS][INPUT_COLUMNS];
  EACH(row, WINDOW_HEIGHT) {
    EACH(i, ITEM_ROWS) {
      const uint down = i * STRIDE_Y + row;
      if (row < STRIDE_Y || i == ITEM_ROWS - 1)
        load_row(inputs[down], conv, channel, top + down * conv->window.dilation_y, left);
    }
    EACH(column, WINDOW_WIDTH) EACH(c, CHANNELS_AT_ONCE) {
      const Set factors = weights[c * TAPS + row * WINDOW_WIDTH + column];
      EACH(i, ITEM_ROWS) EACH(j, ITEM_COLUMNS) {
        Inputs values = inputs[i * STRIDE_Y + row][j * STRIDE_X + column];
#if IS_DEPTHWISE
        sums[i][j] += values * factors;
#else
        sums[i][j] += COMPONENT(values, c) * factors;
#endif
      }
    }
  }
}

WEFT_INLINE void store_set(Set sums, const Convolution* conv, const Epilogue* epilogue,
                           const global Stored* residual, global Stored* to, Pixel pixel,
                           uint filter) {
  if (HAS_RESIDUAL) {
    residual += weft_index(conv->residual, pixel.image, filter, pixel.y, pixel.x);
    EACH(i, ITEM_FILTERS)
    COMPONENT(sums, i) += WEFT_LOAD(TYPE, residual + i * conv->residual.channel_stride);
  }
  sums = ACTIVATE(sums);
  EACH(run, ITEM_FILTERS / OUTPUT_RUN) {
    const uint first = run * OUTPUT_RUN;
    Outputs results;
    EACH(i, OUTPUT_RUN) {
      COMPONENT(results, i) =
          FINISH_SUM(epilogue, COMPONENT(sums, first + i),
                     (ulong4)(pixel.image, filter + first + i, pixel.y, pixel.x));
    }
    *(global StoredOutputs*)(to + first * (OUTPUT_RUN > 1 ? 1 : conv->output.channel_stride)) =
        WEFT_NARROW(TYPE, SUFFIX(OUTPUT_RUN), results);
  }
}

kernel WEFT_MANY_REGISTERS __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
conv_sliding(CONVOLUTION_PARAMETERS, const global Stored* restrict weights, ulong weights_offset,
             WeftImages filters, Sliding sliding, WeftDivisor chunk) {
  local Set staged[LOCAL_WEIGHTS];
  START_CONVOLUTION();
  uint own_set = get_local_id(0), own_block = own_set, block_group = get_group_id(0);
  if (sliding.neighbours_share_block) {
    own_set = weft_take_small_digit(&own_block, sliding.group_sets);
  } else {
    own_block = weft_take_small_digit(&own_set, sliding.group_blocks);
  }
  const uint first_set =
      weft_take_small_digit(&block_group, sliding.set_groups) * sliding.group_sets.value;
  const uint sets = min(sliding.group_sets.value, sliding.sets - first_set);
  const uint block = block_group * sliding.group_blocks.value + own_block;
  const bool has_work =
      own_set < sets && own_block < sliding.group_blocks.value && block < sliding.blocks;

  const Pixel corner = block_corner(&sliding, block);
  const uint top = weft_window_top(conv.window, corner.y);
  const uint left = weft_window_left(conv.window, corner.x);
  const uint filter = (first_set + own_set) * ITEM_FILTERS;
  const uint channels = IS_DEPTHWISE ? 1 : conv.channels.value;
  uint group = filter;
  if (!IS_DEPTHWISE) weft_take_small_digit(&group, conv.filters);
  input += weft_index(conv.input, corner.image, group * channels, 0, 0);
  weights += weights_offset + first_set * ITEM_FILTERS * filters.image_stride;

  Set biases = 0, sums[ITEM_ROWS][ITEM_COLUMNS];
  if (bias && has_work) {
    EACH(i, ITEM_FILTERS)
    COMPONENT(biases, i) = WEFT_LOAD(TYPE, bias + (filter + i) * conv.bias_stride);
  }
  EACH(i, ITEM_ROWS) EACH(j, ITEM_COLUMNS) sums[i][j] = 0;
  uint first = 0;
  do {
    const uint count = IS_DEPTHWISE ? 1 : min(chunk.value, channels - first);
    if (!IS_DEPTHWISE) barrier(CLK_LOCAL_MEM_FENCE);
    stage_weights(staged, &sliding, weights + first * filters.channel_stride, filters, sets, count,
                  chunk);
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 1
    for (uint channel = 0; has_work && channel < count; channel += CHANNELS_AT_ONCE) {
      slide(sums, &conv, input + (first + channel) * conv.input.channel_stride, top, left,
            staged + own_set * sliding.set_pitch + channel * TAPS);
    }
    first += count;
  } while (first < channels);

  output += weft_index(conv.output, corner.image, filter, corner.y, corner.x);
  EACH(i, ITEM_ROWS) EACH(j, ITEM_COLUMNS) {
    const uint down = i * conv.window.dilation_y, across = j * conv.window.dilation_x;
    const Pixel pixel = {corner.image, corner.y + down, corner.x + across};
    if (has_work && weft_is_inside(conv.output, pixel.y, pixel.x)) {
      store_set(sums[i][j] + biases, &conv, &epilogue, residual,
                output + weft_index(conv.output, 0, 0, down, across), pixel, filter);
    }
  }
}
