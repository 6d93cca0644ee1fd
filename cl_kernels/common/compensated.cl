// Kahan's compensated summation, for a float or a vector of them.
#pragma once

// sum += term. `excess` starts as 0 with the sum, and holds what rounding has added so far. An
// infinity or a NaN goes on as in a plain sum.
#define WEFT_ADD_COMPENSATED(T, sum, excess, term)                       \
  do {                                                                   \
    const T weft_term = (term) - (excess), weft_sum = (sum) + weft_term; \
    const T weft_excess = weft_sum - (sum)-weft_term;                    \
    (excess) = isfinite(weft_excess) ? weft_excess : (T)0;               \
    (sum) = weft_sum;                                                    \
  } while (0)

// The same for a short sum that goes on afterwards: it keeps only what the total could not take.
#define WEFT_MOVE_TO_TOTAL(T, total, sum)             \
  do {                                                \
    T weft_rest = 0;                                  \
    WEFT_ADD_COMPENSATED(T, total, weft_rest, (sum)); \
    (sum) = -weft_rest;                               \
  } while (0)
