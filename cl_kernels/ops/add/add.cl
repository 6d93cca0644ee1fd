#define APPLY(a, b) ((a) + (b))
#include <weft/common/elementwise.cl>
