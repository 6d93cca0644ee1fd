// For kernels in which a work-item makes a vector of neighbouring outputs straight from the input,
// and leaves the reuse of pixels to the caches: pooling, and convolution with few filters a group.
//
// Defines: VECTOR_WIDTH, the vector's width; VECTORS_ALONG, one of the values below; and FOR_CPU. A
// CPU loads whole vectors from any element. Elsewhere, components along the channels are an aligned
// pack of 16 bytes, and other components are loaded one by one.
#pragma once

#include <weft/ops/common/images.cl>

#define WEFT_ALONG_CHANNELS 0
#define WEFT_ALONG_ROWS 1
#define WEFT_ALONG_COLUMNS 2

#define WEFT_VECTORS_ARE_PACKS (VECTORS_ALONG == WEFT_ALONG_CHANNELS && !FOR_CPU)

typedef WEFT_VECTOR(TYPE, VECTOR_WIDTH) Vector;

// Of three numbers, the one for the dimension that the components run along.
#define WEFT_ALONG(channels, rows, columns)          \
  (VECTORS_ALONG == WEFT_ALONG_CHANNELS ? (channels) \
   : VECTORS_ALONG == WEFT_ALONG_ROWS   ? (rows)     \
                                        : (columns))

// A vector's first element, and how many of its components exist.
typedef struct {
  ulong image;
  uint channel, y, x;
  uint components;
} WeftPlace;

// An output's vectors, which are numbered in the order of its memory.
typedef struct {
  ulong vectors;
  WeftDivisor channel_steps, row_steps, column_steps;
  uint channels, is_channels_last;
} WeftImageWalk;

// The place of an output's vector by its number, where each has up to `components` elements.
WEFT_INLINE WeftPlace weft_place(ulong number, WeftImageWalk walk, WeftImages output,
                                 uint components) {
  WeftPlace place = {0};
  if (walk.is_channels_last) place.channel = weft_take_digit(&number, walk.channel_steps);
  place.x = weft_take_digit(&number, walk.column_steps) * WEFT_ALONG(1, 1, components);
  place.y = weft_take_digit(&number, walk.row_steps) * WEFT_ALONG(1, components, 1);
  if (!walk.is_channels_last) place.channel = weft_take_digit(&number, walk.channel_steps);
  place.channel *= WEFT_ALONG(components, 1, 1);
  place.image = number;
  place.components = min(components, WEFT_ALONG(walk.channels - place.channel,
                                                output.height - place.y, output.width - place.x));
  return place;
}

// 0, 1, 2 and so on.
WEFT_INLINE Vector weft_component_numbers(void) {
  const Value numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return WEFT_JOIN(vload, VECTOR_WIDTH)(0, numbers);
}

// The elements at a place and every `step`th after it, with `padding` for those outside the image.
// Components that do not exist hold anything.
WEFT_INLINE Vector weft_load_vector(const global Stored* memory, WeftImages images, WeftPlace at,
                                    uint step, Value padding) {
  if (!weft_is_inside(images, WEFT_ALONG(at.y, 0, at.y), WEFT_ALONG(at.x, at.x, 0))) return padding;
  const long first = weft_index(images, at.image, at.channel, at.y, at.x);
#if WEFT_VECTORS_ARE_PACKS
  return WEFT_LOAD_PACK(TYPE, memory + first);
#else
  const long stride =
      step * WEFT_ALONG(images.channel_stride, images.row_stride, images.column_stride);
  const uint start = WEFT_ALONG(0, at.y, at.x);
  const uint extent = WEFT_ALONG(UINT_MAX, images.height, images.width);
#if FOR_CPU
  // Whatever lies between the first element and the last is safe to read, and then to drop.
  if ((stride == 1 || stride == 2) && first >= 0 && first + VECTOR_WIDTH * stride <= images.end) {
    Vector loaded = WEFT_LOAD_VECTOR(TYPE, VECTOR_WIDTH, memory + first);
    if (stride == 2) {
      loaded = (Vector)(loaded.even,
                        WEFT_LOAD_VECTOR(TYPE, VECTOR_WIDTH, memory + first + VECTOR_WIDTH).even);
    }
    if (VECTORS_ALONG == WEFT_ALONG_CHANNELS) return loaded;
    const Vector distance = weft_component_numbers() * (Value)step;
    return (distance >= (Value)(int)-start) & (distance < (Value)(int)(extent - start))
               ? loaded
               : (Vector)padding;
  }
#endif
  Value values[VECTOR_WIDTH];
#pragma unroll
  for (uint component = 0; component < VECTOR_WIDTH; ++component) {
    const bool exists = (component < at.components) & (start + component * step < extent);
    values[component] = exists ? WEFT_LOAD(TYPE, memory + first + component * stride) : padding;
  }
  return WEFT_JOIN(vload, VECTOR_WIDTH)(0, values);
#endif
}

WEFT_INLINE void weft_store_vector(global Stored* memory, WeftImages images, WeftPlace at,
                                   Vector values) {
  global Stored* first = memory + weft_index(images, at.image, at.channel, at.y, at.x);
#if WEFT_VECTORS_ARE_PACKS
  WEFT_STORE_PACK(TYPE, first, values);
#else
  const long stride = WEFT_ALONG(images.channel_stride, images.row_stride, images.column_stride);
  if (FOR_CPU && stride == 1 && at.components == VECTOR_WIDTH) {
    WEFT_STORE_VECTOR(TYPE, VECTOR_WIDTH, first, values);
    return;
  }
  Stored stored[VECTOR_WIDTH];
  WEFT_STORE_VECTOR(TYPE, VECTOR_WIDTH, stored, values);
#pragma unroll
  for (uint component = 0; component < VECTOR_WIDTH; ++component) {
    if (component < at.components) first[component * stride] = stored[component];
  }
#endif
}
