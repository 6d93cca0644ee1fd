// What templates, classes and lambdas cost, beside the same kernels in OpenCL C. The C++ is
// compiled with this program, so that it runs on a machine without Clang.

#include <cmath>

#include <fmt/format.h>

#include <weft/program.hpp>

#include "comparison.hpp"
#include "cpp/sizes.h"
#include "device_data.hpp"

#ifdef WEFT_PEERS_HAVE_CLANG
#include "cpp_kernels.embedded.hpp"
#include "templates.spirv.hpp"
#endif

namespace peers {
namespace {

[[maybe_unused]] void race_languages(Session& session, const weft::Program& cpp,
                                     const weft::Program& plain) {
  weft::Queue& queue = session.queue;
  const auto race_kernel = [&](const char* kernel, const std::string& job, const Answer& answer,
                               const auto& prepare) {
    Race race;
    race.enter("C++", prepare(cpp.kernel(kernel)), answer);
    race.enter("C", prepare(plain.kernel(kernel)), answer);
    const auto times = race.run(session.rounds);
    print_row({job, times.at("C++"), "OpenCL C", times.at("C"), 0.9});
  };

  const std::size_t count = std::size_t{1} << (session.on_gpu() ? 28 : 22);
  const std::size_t spans = count / REDUCE_SPAN;
  const auto span_sum = [](std::size_t span) {
    double sum = 0;
    for (std::size_t i = 0; i < REDUCE_SPAN; ++i)
      sum += input_at(Operand::a, span * REDUCE_SPAN + i);
    return Answer::Entry{sum, 1e-3};
  };
  race_kernel("reduce", fmt::format("C++ reduce {}", count), {spans, span_sum},
              [&](const weft::Kernel& kernel) {
                const DeviceData data{queue, count, 1, spans};
                return data.contender(queue, [=, &queue] {
                  queue.launch(kernel,
                               weft::GridBlock{weft::Grid{spans}, weft::Block{REDUCE_GROUP}},
                               data.a, data.c);
                });
              });

  const std::size_t n = session.on_gpu() ? 4096 : 256;
  race_kernel("gemm", fmt::format("C++ gemm {0}x{0}x{0}", n), product_answer({n, n, n}),
              [&](const weft::Kernel& kernel) {
                const DeviceData data{queue, {n, n, n}};
                const std::size_t tiles = n / GEMM_GROUP / PATCH;
                const weft::GridBlock geometry{weft::Grid{tiles, tiles},
                                               weft::Block{GEMM_GROUP, GEMM_GROUP}};
                return data.contender(queue, [=, &queue] {
                  queue.launch(kernel, geometry, data.a, data.b, data.c, n);
                });
              });
}

}  // namespace

void compare_cpp(Session& session) {
#ifdef WEFT_PEERS_HAVE_CLANG
  const weft::Context& context = session.queue.context();
  race_languages(session, context.build(modules::templates(), {.path = weft::SpirvPath::lowered}),
                 context.build(cpp_kernels.source("plain.cl"), {.headers = cpp_kernels.headers()}));
#else
  static_cast<void>(session);
  fmt::print("C++ skipped: this program was built without a Clang that makes SPIR-V\n");
#endif
}

}  // namespace peers
