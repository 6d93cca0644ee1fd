// Small integer helpers that any kernel may include as <weft/common/arithmetic.cl>.
#pragma once

// How many pieces of `size` cover `count`. A constant expression if both are.
#define WEFT_CEIL_DIV(count, size) (((count) + (size)-1) / (size))

// Pastes after expanding, so that WEFT_JOIN(float, WIDTH) names a vector type.
#define WEFT_JOIN(left, right) WEFT_JOIN_EXPANDED(left, right)
#define WEFT_JOIN_EXPANDED(left, right) left##right
