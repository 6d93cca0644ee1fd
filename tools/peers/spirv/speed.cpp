// Times each kernel of kernels.cl, built from its source and from a lowered module of it.
// Usage: weft-spirv-speed kernels.cl kernels.spv      WEFT_DEVICE chooses the device.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>

#include <weft/weft.hpp>

namespace {

constexpr std::size_t timed_rounds = 15;

double median_of(std::vector<double> times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

/// The two may fuse different products, which moves a few points across a threshold.
bool agree(const std::vector<float>& expected, const std::vector<float>& actual) {
  std::size_t different = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (!(std::abs(expected[i] - actual[i]) <= 1e-3F * (1 + std::abs(expected[i])))) ++different;
  }
  return different <= expected.size() / 10'000;
}

void compare_lowered(const char* source, const char* module) {
  weft::Queue queue{weft::Context{weft::select_device()}, {.profiling = true}};
  const std::array programs{
      queue.context().build(weft::Source::file(source)),
      queue.context().build(weft::Spirv::file(module), {.path = weft::SpirvPath::lowered})};

  const std::size_t n = queue.device().info().type == weft::DeviceType::gpu ? 8192 : 1024;
  std::vector<float> host(n * n);
  std::mt19937 engine{1};
  for (float& value : host) value = static_cast<float>(engine() % 1024) / 1024;
  const auto a = queue.upload(host), b = queue.upload(host);
  const std::array outputs{queue.upload(host), queue.upload(host)};

  for (const weft::Signature& signature : programs[0].signatures()) {
    const std::array kernels{programs[0].kernel(signature.name),
                             programs[1].kernel(signature.name)};
    const auto time = [&](std::size_t side, std::size_t output) {
      const weft::GridBlock geometry{weft::Grid{n / 16, n / 16}, weft::Block{16, 16}};
      return queue.launch(kernels[side], geometry, a, b, outputs[output], n)
          .timing()
          .milliseconds();
    };
    time(0, 0);
    time(1, 1);
    if (!agree(queue.download(outputs[0]), queue.download(outputs[1]))) {
      throw weft::Error{"the two forms of '" + signature.name + "' give different results"};
    }

    std::array<std::vector<double>, 2> times;
    for (std::size_t turn = 0; turn < 2 * timed_rounds; ++turn)
      times[turn % 2].push_back(time(turn % 2, 0));
    const double from_source = median_of(times[0]), lowered = median_of(times[1]);
    fmt::print("{:14} source {:8.3f} ms, lowered {:8.3f} ms: {:.2f}x\n", signature.name,
               from_source, lowered, from_source / lowered);
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    fmt::print(stderr, "usage: weft-spirv-speed kernels.cl kernels.spv\n");
    return 2;
  }
  try {
    compare_lowered(argv[1], argv[2]);
    return 0;
  } catch (const weft::Error& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 1;
  }
}
