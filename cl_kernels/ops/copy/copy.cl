#define APPLY(from, unused) (from)
#include <weft/common/elementwise.cl>
