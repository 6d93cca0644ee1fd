#pragma once

#include <weft/buffer.hpp>

namespace weft::c_api {

/// Null unless `weft_queue_temporary` gave that memory to the calls that this thread is making.
const RawBuffer* find_temporary(cl_mem memory);

}  // namespace weft::c_api
