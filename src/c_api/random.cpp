// The suite's operations that draw random numbers.
#include <weft/ops/random.hpp>
#include <weft/ops/sample.hpp>

#include "c_api/options.hpp"

using namespace weft;
using namespace weft::c_api;

weft_status weft_random(weft_queue* queue, const weft_view* out, const weft_named* options,
                        cl_event* event) {
  return enqueue(__func__, queue, event, [&](Queue& on) {
    RandomOptions chosen;
    read_options(options,
                 {{"source.seed", chosen.source.seed},
                  {"source.stream", chosen.source.stream},
                  {"source.step", chosen.source.step},
                  {"distribution", chosen.distribution, {"uniform", "normal", "integer"}},
                  {"low", chosen.low},
                  {"high", chosen.high},
                  {"first_block", chosen.first_block},
                  {"variant", chosen.variant}},
                 &on);
    return weft::random(on, view_of(on, "out", out), chosen);
  });
}

weft_status weft_sample(weft_queue* queue, const weft_view* logits, const weft_view* tokens,
                        const weft_named* options, cl_event* event) {
  return enqueue(__func__, queue, event, [&](Queue& on) {
    SampleOptions chosen;
    read_options(options,
                 {{"source.seed", chosen.source.seed},
                  {"source.stream", chosen.source.stream},
                  {"source.step", chosen.source.step},
                  {"temperature", chosen.temperature},
                  {"top_k", chosen.top_k},
                  {"top_p", chosen.top_p},
                  {"variant", chosen.variant}},
                 &on);
    return weft::sample(on, view_of(on, "logits", logits), view_of(on, "tokens", tokens), chosen);
  });
}
