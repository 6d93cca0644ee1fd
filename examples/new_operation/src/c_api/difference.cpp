#include <weft/ops/difference.hpp>

#include "c_api/options.hpp"

using namespace weft;
using namespace weft::c_api;

weft_status weft_difference(weft_queue* queue, const weft_view* x, const weft_view* y,
                            const weft_named* options, cl_event* event) {
  return enqueue(__func__, queue, event, [&](Queue& on) {
    read_options(options, {});
    return difference(on, view_of(on, "x", x), view_of(on, "y", y));
  });
}
