#include <weft/ops/common/rows/moments.cl>
// The kernels come after their rule.
#include <weft/ops/common/rows/kernels.cl>
