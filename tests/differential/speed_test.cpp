#include <algorithm>

#include "differential/comparison.hpp"

namespace weft::test {
namespace {

double median_of(std::vector<double> times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

TEST_CASE("lowered kernels keep nine tenths of their source's speed") {
  SKIP_UNLESS(long_form(), "timings need WEFT_TEST_LONG=1 and an idle machine");
  SKIP_UNLESS(can_make_modules(), no_compilers);
  Queue& queue = differential_queue();
  const Source source = Source::file(kernels_dir() / "speed.cl");
  const Translation translation = translate(source, {{"-O2"}});
  REQUIRE_MESSAGE(translation.module.has_value(), translation.log);
  const std::array programs{
      queue.context().build(source),
      queue.context().build(*translation.module, {.path = SpirvPath::lowered})};

  const int n = queue.device().info().type == DeviceType::gpu ? 8192 : 1024;
  std::vector<float> host(static_cast<std::size_t>(n * n));
  std::mt19937 engine{1};
  for (float& value : host) value = static_cast<float>(engine() % 1024) / 1024;
  const auto a = queue.upload(host), b = queue.upload(host);
  const std::array outputs{queue.upload(host), queue.upload(host)};

  for (const Signature& signature : programs[0].signatures()) {
    const std::array kernels{programs[0].kernel(signature.name),
                             programs[1].kernel(signature.name)};
    const auto time = [&](std::size_t side, std::size_t output) {
      const Event launch = queue.launch(kernels[side], Grid{n / 16, n / 16}, Block{16, 16}, a, b,
                                        outputs[output], n);
      return launch.timing().milliseconds();
    };
    time(0, 0);
    time(1, 1);
    // The two may fuse different products, which moves a few points across a threshold.
    const std::vector<float> expected = queue.download(outputs[0]),
                             actual = queue.download(outputs[1]);
    std::size_t different = 0;
    for (std::size_t at = 0; at < expected.size(); ++at) {
      if (!(std::abs(expected[at] - actual[at]) <= 1e-3F * (1 + std::abs(expected[at]))))
        ++different;
    }
    CHECK_MESSAGE(different <= expected.size() / 10'000, signature.name);

    std::array<std::vector<double>, 2> times;
    for (std::size_t turn = 0; turn < 2 * 15; ++turn) times[turn % 2].push_back(time(turn % 2, 0));
    const double from_source = median_of(times[0]), lowered = median_of(times[1]);
    fmt::print("{:14} source {:8.3f} ms, lowered {:8.3f} ms: {:.2f}x\n", signature.name,
               from_source, lowered, from_source / lowered);
    CHECK_MESSAGE(from_source / lowered >= 0.9, signature.name);
  }
}

}  // namespace
}  // namespace weft::test
