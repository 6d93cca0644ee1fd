// The suite's Fourier transforms.
#include <weft/ops/fft.hpp>

#include "c_api/options.hpp"

using namespace weft;
using namespace weft::c_api;

namespace {

weft_status enqueue_transform(const char* function, decltype(fft)& transform, weft_queue* queue,
                              const weft_view* x, const weft_view* y, const weft_named* options,
                              cl_event* event) {
  return enqueue(function, queue, event, [&](Queue& on) {
    FftOptions chosen;
    std::vector<std::size_t> axes;
    read_options(options, {{"axes", axes},
                           {"norm", chosen.norm, {"backward", "ortho", "forward"}},
                           {"variant", chosen.variant}});
    chosen.axes = Shape{axes};
    return transform(on, view_of(on, "x", x), view_of(on, "y", y), chosen);
  });
}

}  // namespace

weft_status weft_fft(weft_queue* queue, const weft_view* x, const weft_view* y,
                     const weft_named* options, cl_event* event) {
  return enqueue_transform(__func__, fft, queue, x, y, options, event);
}

weft_status weft_ifft(weft_queue* queue, const weft_view* x, const weft_view* y,
                      const weft_named* options, cl_event* event) {
  return enqueue_transform(__func__, ifft, queue, x, y, options, event);
}

weft_status weft_rfft(weft_queue* queue, const weft_view* x, const weft_view* y,
                      const weft_named* options, cl_event* event) {
  return enqueue_transform(__func__, rfft, queue, x, y, options, event);
}

weft_status weft_irfft(weft_queue* queue, const weft_view* x, const weft_view* y,
                       const weft_named* options, cl_event* event) {
  return enqueue_transform(__func__, irfft, queue, x, y, options, event);
}
