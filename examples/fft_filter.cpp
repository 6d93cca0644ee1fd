// Takes stripes out of an image with a low-pass filter: a transform, a product, and the way back.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <vector>
#include <weft/ops/evaluate.hpp>
#include <weft/ops/fft.hpp>
#include <weft/ops/reduce.hpp>

namespace {

constexpr std::size_t height = 360, width = 480, bins = width / 2 + 1;

/// A matrix of `value(row, column)`.
template <class Formula>
weft::View tabulate(weft::Queue& queue, std::size_t rows, std::size_t columns, Formula value) {
  std::vector<float> values;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column)
      values.push_back(value(static_cast<float>(row), static_cast<float>(column)));
  }
  return {queue.upload(values), {rows, columns}};
}

float spot(float y, float x) {
  return std::exp(-std::pow(std::hypot(y - 180, x - 240) / 50, 2.f));
}

float striped_spot(float y, float x) {
  return spot(y, x) + 0.25f * std::cos(2 * std::numbers::pi_v<float> * (x / 8 + y / 12));
}

/// Butterworth's filter. The spectrum's later rows are the negative frequencies.
float low_pass(float row, float column) {
  const float cycles_per_pixel = std::hypot(std::min(row, height - row) / height, column / width);
  return 1 / (1 + std::pow(cycles_per_pixel / 0.06f, 8.f));
}

}  // namespace

int main() {
  weft::Queue queue{weft::Context{weft::select_device()}};
  const weft::View scene = tabulate(queue, height, width, spot);
  const weft::View image = tabulate(queue, height, width, striped_spot);
  const weft::View gain = tabulate(queue, height, bins, low_pass);
  const auto difference = [&] {
    return weft::reduce<float>(queue, abs(image - scene), weft::Operator::max());
  };
  const float before = difference();

  const weft::View spectrum{weft::Buffer<float>{queue.context(), height * bins * 2},
                            {height, bins, 2}};
  weft::rfft(queue, image, spectrum, {.axes = {0, 1}});
  weft::evaluate(queue, spectrum * gain.with_axis(2), spectrum);
  weft::irfft(queue, spectrum, image, {.axes = {0, 1}});

  std::printf("the largest difference from the scene was %.2f, and is %.2f\n", before,
              difference());
}
