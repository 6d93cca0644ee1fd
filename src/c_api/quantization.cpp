// To quantised weights, and back.
#include <weft/ops/quantize.hpp>

#include "c_api/options.hpp"

using namespace weft;
using namespace weft::c_api;

weft_status weft_quantize(weft_queue* queue, const weft_view* from, const weft_view* to,
                          const weft_named* options, cl_event* event) {
  return enqueue(__func__, queue, event, [&](Queue& on) {
    QuantizeOptions chosen;
    read_options(options, {{"variant", chosen.variant}});
    return quantize(on, view_of(on, "from", from), quantized_view_of(on, "to", to), chosen);
  });
}

weft_status weft_dequantize(weft_queue* queue, const weft_view* from, const weft_view* to,
                            const weft_named* options, cl_event* event) {
  return enqueue(__func__, queue, event, [&](Queue& on) {
    QuantizeOptions chosen;
    read_options(options, {{"variant", chosen.variant}});
    return dequantize(on, quantized_view_of(on, "from", from), view_of(on, "to", to), chosen);
  });
}
