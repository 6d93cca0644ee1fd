// Left to itself, a driver may give a source and its module sub-groups of different sizes.
#include "harness.h"

#define KERNEL __attribute__((intel_reqd_sub_group_size(8))) kernel
#define FOLD(type, prefix, op, x)                                                 \
  PUT(type, prefix##_reduce_##op(x)), PUT(type, prefix##_scan_inclusive_##op(x)), \
      PUT(type, prefix##_scan_exclusive_##op(x))
