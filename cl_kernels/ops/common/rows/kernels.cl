// The kernels of softmax and the norms. Include a rule first: see summary.cl.
//
// A set of numbers shares one summary. It is a row, or with AFFINE_BY_SET all rows of a channel:
// row r belongs to set r % sets. A set that can be held whole is read once. Otherwise each piece of
// it is summarised, the summaries are merged, and the pieces are read again to be scaled.
#pragma once

#include <weft/ops/common/rows/merge.cl>

#if ON_CPU
#include <weft/ops/common/rows/cpu.cl>
#else
#include <weft/ops/common/rows/gpu.cl>
#endif
