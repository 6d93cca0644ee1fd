// The sweep's dice, and the families of calls that are drawn with them.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <initializer_list>
#include <random>
#include <string_view>

#include "call.hpp"

namespace peers::sweep {

/// A seed gives the same draws under every standard library.
class Draw {
 public:
  /// The limits on a call's size are a GPU's, divided by `shrink`.
  Draw(std::seed_seq& seed, std::size_t shrink) : bits_{seed}, shrink_{shrink} {}

  std::size_t limit(std::size_t on_gpu) const { return on_gpu / shrink_; }

  std::size_t below(std::size_t count) { return bits_() % count; }
  bool chance(double share) { return fraction() < share; }
  /// List a value twice to make it twice as likely.
  template <class T = std::size_t>
  T of(std::initializer_list<std::type_identity_t<T>> values) {
    return values.begin()[below(values.size())];
  }

  /// Evenly on a logarithmic scale.
  std::size_t between(std::size_t least, std::size_t most) {
    const double ratio = static_cast<double>(most) / static_cast<double>(least);
    return static_cast<std::size_t>(
        std::llround(static_cast<double>(least) * std::pow(ratio, fraction())));
  }

  /// The same, but two times in three a number that people would choose, as 768 or 4096.
  std::size_t size(std::size_t least, std::size_t most) {
    const std::size_t any = between(least, most);
    const std::size_t step = std::max<std::size_t>(std::bit_floor(any) / 2, 1);
    return chance(1.0 / 3) ? any : std::max(least, any / step * step);
  }

  /// How many times `each` elements make an array that is worth a GPU's while.
  std::size_t count_of(std::size_t each, std::size_t most_elements = 1 << 27) {
    const std::size_t most = std::max<std::size_t>(limit(most_elements) / each, 1);
    return size(std::max<std::size_t>(most / 64, 1), most);
  }

  weft::Scalar network_type() {
    using weft::Scalar;
    return of<Scalar>({Scalar::f32, Scalar::f16, Scalar::bf16});
  }

  weft::Scalar floating_type() { return chance(0.12) ? weft::Scalar::f64 : network_type(); }

  weft::Scalar any_type() {
    using weft::Scalar;
    return chance(0.2) ? of<Scalar>({Scalar::i32, Scalar::i64}) : floating_type();
  }

  weft::Scalar scientific_type() { return chance(0.35) ? weft::Scalar::f64 : weft::Scalar::f32; }

  /// A vector, a matrix, a batch of sequences or one of images.
  weft::Shape shape(std::size_t least_rank = 1, std::size_t most_elements = 1 << 27) {
    weft::Shape inner;
    switch (least_rank + below(5 - least_rank)) {
      case 2: inner = {size(2, 1 << 17)}; break;
      case 3: inner = {size(16, 4096), size(16, 4096)}; break;
      case 4: inner = image(); break;
      default: break;
    }
    return inner.with(0, count_of(weft::Layout::packed(inner).count(), most_elements));
  }

  /// Channels, height and width: as in a network, the smaller the deeper.
  weft::Shape image() {
    const std::size_t height = chance(0.6) ? of({7, 14, 28, 56, 112, 32, 64}) : between(7, 256);
    const std::size_t width = chance(0.75) ? height : between(height, 2 * height);
    return {channels(1024 / height, 16384 / height), height, width};
  }

  std::size_t channels(std::size_t least, std::size_t most) {
    const std::size_t count = size(least, most);
    return chance(0.9) ? (count + 7) / 8 * 8 : count;
  }

  std::size_t model_width() {
    return of({256, 384, 512, 576, 768, 896, 1024, 1280, 1536, 2048, 2560, 3072, 4096, 5120, 8192});
  }

  std::size_t vocabulary() { return of({1000, 21843, 30522, 32000, 50257, 128256, 151936}); }

 private:
  double fraction() { return static_cast<double>(bits_() >> 11) * 0x1p-53; }

  std::mt19937_64 bits_;
  std::size_t shrink_;
};

struct Family {
  std::string_view name;
  Call (*draw)(Draw&);
  /// Its calls in a sweep, against a rare operation's one.
  std::size_t weight = 1;
};

std::span<const Family> movement_families();
std::span<const Family> row_families();
std::span<const Family> product_families();
std::span<const Family> image_families();
std::span<const Family> sparse_families();
std::span<const Family> fourier_families();

}  // namespace peers::sweep
