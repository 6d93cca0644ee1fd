// Fourier transforms.
#include <array>

#include <weft/weft.hpp>

#include "draw.hpp"

namespace peers::sweep {
namespace {

using weft::Queue;
using weft::Shape;

/// A power of two, a product of small primes, or now and then any number.
std::size_t draw_length(Draw& draw, std::size_t least, std::size_t most) {
  const std::size_t any = draw.between(least, most);
  if (draw.chance(0.1)) return any;
  if (draw.chance(0.55)) return std::bit_floor(any);
  std::size_t length = 2;
  while (2 * length <= any) length *= draw.of({2, 2, 2, 2, 3, 3, 5, 5, 7});
  return length;
}

Call draw_fft(Draw& draw) {
  const std::size_t rank = draw.of({1, 1, 1, 2, 2, 3});
  const std::size_t longest =
      std::array{draw.limit(1 << 22), std::size_t{4096}, std::size_t{256}}.at(rank - 1);
  Shape shape, axes;
  for (std::size_t i = 0; i < rank; ++i) {
    shape = shape.with(i, draw_length(draw, 16, longest));
    axes = axes.with(i, i + 1);
  }
  const std::size_t batch = draw.count_of(weft::Layout::packed(shape).count(), 1 << 26);
  // Some signals have their channels side by side.
  const bool is_interleaved = rank == 1 && draw.chance(0.25);
  shape = is_interleaved ? Shape{1, shape[0], batch} : shape.with(0, batch);

  Shape halved = shape;
  halved[rank] = shape[rank] / 2 + 1;
  const weft::Scalar type = draw.scientific_type();
  const Array real{type, shape};
  const Array complex{type, shape.with(shape.rank(), 2)};
  const Array spectrum{type, halved.with(shape.rank(), 2)};
  const auto call = [&](const char* name, auto transform, const Array& x, const Array& y) {
    return Call{.function = name,
                .arrays = {x, y.as_output()},
                .options = {rank, shape[rank]},
                .bind = directly([transform, axes](Queue& queue, Views v) {
                  transform(queue, v[0], v[1], {.axes = axes});
                })};
  };
  switch (draw.below(6)) {
    case 0: return call("ifft", weft::ifft, complex, complex);
    case 1: return call("irfft", weft::irfft, spectrum, real);
    case 2:
    case 3: return call("rfft", weft::rfft, real, spectrum);
    default: return call("fft", weft::fft, complex, complex);
  }
}

}  // namespace

std::span<const Family> fourier_families() {
  static constexpr std::array families{Family{"fft", draw_fft, 5}};
  return families;
}

}  // namespace peers::sweep
