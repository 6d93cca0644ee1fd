#pragma once

// An application may have another utfcpp. In a namespace of its own, this copy cannot be mixed up
// with that one by the linker.
#define utf8 weft_utf8
#include <utf8/checked.h>
#undef utf8

namespace weft {
namespace utf8 = ::weft_utf8;
}
