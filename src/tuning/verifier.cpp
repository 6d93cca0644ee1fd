#include "tuning/verifier.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include <fmt/core.h>

namespace weft::tuning {
namespace {

template <class T>
auto element_at(std::span<const std::byte> bytes, std::size_t index) {
  T element;
  std::memcpy(static_cast<void*>(&element), &bytes[index * sizeof(T)], sizeof(T));
  if constexpr (ShortFloat<T>)
    return static_cast<float>(element);
  else
    return +element;
}

/// The median, which a few huge sentinels cannot inflate, of a sample of the non-zero sizes.
template <class SizeAt>
double typical_size(std::size_t count, const SizeAt& size_at) {
  std::vector<double> sizes;
  for (std::size_t i = 0; i < count; i += (count >> 16) | 1) {
    const double size = size_at(i);
    if (std::isfinite(size) && size > 0) sizes.push_back(size);
  }
  if (sizes.empty()) return 0;
  const auto middle = sizes.begin() + std::ssize(sizes) / 2;
  std::ranges::nth_element(sizes, middle);
  return *middle;
}

template <class T>
std::string first_difference(std::span<const std::byte> got, std::span<const std::byte> expected,
                             std::span<const std::byte> first, double tolerance) {
  const std::size_t count = got.size() / sizeof(T);
  const auto real = [](std::span<const std::byte> bytes, std::size_t i) {
    return static_cast<double>(element_at<T>(bytes, i));
  };
  const auto size_at = [&](std::size_t i) { return std::abs(real(expected, i)); };
  const auto change_at = [&](std::size_t i) {
    return std::abs(real(expected, i) - real(first, i));
  };
  const double typical = typical_size(count, size_at);
  const double typical_change = typical_size(count, change_at);
  constexpr double rounding = sizeof(T) == 8 ? 0x1p-52 : sizeof(T) == 4 ? 0x1p-23 : 0x1p-10;

  for (std::size_t i = 0; i < count; ++i) {
    const auto value = element_at<T>(got, i);
    const auto right = element_at<T>(expected, i);
    if (value == right) continue;
    if constexpr (!std::is_integral_v<T>) {
      if (std::isnan(value) && std::isnan(right)) continue;
      // A small update in place would pass the first bound even if it were left out.
      const double bound = std::fmin(
          tolerance * (size_at(i) + typical),
          std::max(tolerance, 0.1) * (change_at(i) + typical_change) + rounding * size_at(i));
      if (std::isfinite(right) && std::abs(real(got, i) - right) <= bound) continue;
    }
    return fmt::format("[{}] is {}, but should be {}", i, value, right);
  }
  return {};
}

double default_tolerance(Scalar scalar) {
  return scalar == Scalar::f64 ? 1e-10 : scalar == Scalar::f32 ? 1e-4 : 1e-2;
}

Scalar scalar_of(ImageFormat::Storage storage) {
  if (storage == ImageFormat::Storage::f32) return Scalar::f32;
  return storage == ImageFormat::Storage::f16 ? Scalar::f16 : Scalar::opaque;
}

}  // namespace

Verifier::Verifier(Queue& queue, const Signature& signature, const std::vector<Argument>& arguments,
                   std::optional<double> tolerance)
    : queue_{queue}, tolerance_{tolerance} {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const weft::Parameter& parameter = signature.parameters.at(i);
    if (parameter.read_only) continue;
    Memory memory{parameter.name.empty() ? fmt::format("argument {}", i) : parameter.name,
                  parameter.type.scalar};
    const Argument::Value& value = arguments[i].value;
    if (const auto* buffer = std::get_if<const RawBuffer*>(&value)) {
      memory.buffer = Buffer<std::byte>{**buffer};
      if ((*buffer)->type().scalar != Scalar::opaque) memory.scalar = (*buffer)->type().scalar;
    } else if (const auto* own = std::get_if<cl_mem>(&value); own != nullptr && *own != nullptr) {
      memory.buffer = Buffer<std::byte>::retain(queue.context(), *own);
    } else if (const auto* image = std::get_if<const Image*>(&value)) {
      memory.image = **image;
      memory.scalar = scalar_of(memory.image->format().storage);
    }
    if (memory.buffer.empty() && !memory.image) continue;
    memory.first = download(memory);
    memories_.push_back(std::move(memory));
  }
}

Verifier::~Verifier() {
  try {
    for (const Memory& memory : memories_) upload(memory.first, memory);
  } catch (const Error&) {
    // The device is lost, and the search is saying so.
  }
}

const Verifier::Bytes& Verifier::download(const Memory& memory) {
  downloaded_.resize(memory.image ? memory.image->size_bytes() : memory.buffer.size());
  if (memory.image)
    queue_.download(*memory.image, downloaded_);
  else
    queue_.download(memory.buffer, downloaded_);
  return downloaded_;
}

void Verifier::upload(const Bytes& bytes, const Memory& memory) {
  if (memory.image)
    queue_.upload(bytes, *memory.image);
  else
    queue_.upload(bytes, memory.buffer);
}

bool Verifier::learn_result() {
  for (Memory& memory : memories_) {
    memory.expected = download(memory);
    memory.changes = memory.expected != memory.first;
    if (memory.changes && !memory.image) memory.spare = queue_.upload(memory.first);
  }
  return std::ranges::any_of(memories_, &Memory::changes);
}

void Verifier::poison_outputs(const std::function<void()>& launch) {
  // In every format, the first makes a modest number, which is harmless as an input, and the
  // second a NaN.
  constexpr std::byte probe{0x3f}, nan{0xff};
  for (Memory& memory : memories_) {
    if (!is_floating(memory.scalar)) continue;
    const std::size_t size = size_of(memory.scalar);
    // Fills the elements that are right both at first and in `other`, and launches if there are
    // any.
    const auto launch_with = [&](std::byte filler, const Bytes& other) {
      memory.poisoned = memory.first;
      for (std::size_t at = 0; at + size <= other.size(); at += size) {
        if (std::memcmp(&memory.first[at], &memory.expected[at], size) == 0 &&
            std::memcmp(&other[at], &memory.expected[at], size) == 0) {
          std::fill_n(&memory.poisoned[at], size, filler);
        }
      }
      if (memory.poisoned == memory.first) return false;
      restore_all();
      launch();
      return true;
    };
    // What comes back right after the probe was written, and the last launch shows it is not read.
    const bool is_output =
        launch_with(probe, memory.first) && launch_with(nan, download(memory)) && compare().empty();
    if (!is_output) memory.poisoned = Bytes{};
  }
}

std::string Verifier::compare() {
  for (const Memory& memory : memories_) {
    const Bytes& now = download(memory);
    if (std::memcmp(now.data(), memory.expected.data(), now.size()) == 0) continue;
    const double tolerance = tolerance_.value_or(default_tolerance(memory.scalar));
    const std::string difference = visit_scalar(memory.scalar, [&]<class T>(T) {
      return first_difference<T>(now, memory.expected, memory.first, tolerance);
    });
    if (difference.empty()) continue;
    return (memory.scalar == Scalar::opaque ? "the byte " : "") + memory.name + difference;
  }
  return {};
}

void Verifier::restore_all() {
  for (const Memory& memory : memories_) upload(memory.start(), memory);
}

void Verifier::restore_changed() {
  for (const Memory& memory : memories_) {
    if (!memory.spare.empty())
      queue_.copy(memory.spare, memory.buffer);
    else if (memory.changes)
      upload(memory.first, memory);
  }
  queue_.finish();
}

}  // namespace weft::tuning
