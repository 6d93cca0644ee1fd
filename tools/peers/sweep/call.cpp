#include "call.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <numeric>

#include <weft/ops/evaluate.hpp>
#include <weft/ops/gather.hpp>

namespace peers::sweep {
namespace {

using weft::Expression;
using weft::Scalar;

/// `bits_at` of inputs.hpp.
Expression scattered_bits(std::size_t place) {
  Expression bits = weft::cast<std::uint32_t>(weft::iota(0)) +
                    static_cast<std::uint32_t>(place + 1) * 0x9e3779b9U;
  for (int round = 0; round < 2; ++round) bits = (bits ^ (bits >> 16U)) * 0x45d9f3bU;
  return bits ^ (bits >> 16U);
}

Expression contents_of(const Array& array, std::size_t place) {
  constexpr std::int64_t large_prime = 2'147'483'647;
  const Expression bits = scattered_bits(place);
  const auto uniform = [&](float scale, float centre) {
    return (weft::cast<float>(bits >> 8U) * 0x1p-23F - 1) * scale + centre;
  };
  const bool is_integer = weft::is_integer(array.type);
  switch (array.fill) {
    case Fill::uniform: return uniform(is_integer ? 100 : 1, 0);
    case Fill::positive: return uniform(0.5F, 1);
    case Fill::logits: return uniform(8, 0);
    case Fill::below: return bits % static_cast<std::uint32_t>(array.bound);
    case Fill::distinct:
      return weft::iota(0) * large_prime % static_cast<std::int64_t>(array.bound);
    case Fill::zeros: return 0.0F;
    case Fill::poison: break;
  }
  return is_integer ? 127 : std::numeric_limits<float>::quiet_NaN();
}

/// Of a value, and of the output's root mean square: both sides round their sums on the way.
double relative_tolerance(Scalar type) {
  switch (type) {
    case Scalar::bf16: return 0x1p-6;
    case Scalar::f16: return 0x1p-9;
    case Scalar::f32: return 0x1p-14;
    case Scalar::f64: return 0x1p-40;
    default: return 0;
  }
}

std::string describe(const Array& array) {
  const weft::Layout& layout = array.layout;
  const std::string strides =
      layout.is_packed() ? "" : fmt::format(" :{}", fmt::join(layout.strides, ","));
  return fmt::format("{}[{}{}]", to_string(array.type), fmt::join(layout.shape, "x"), strides);
}

}  // namespace

Array Array::stored_as(const weft::Shape& order) const {
  Array stored = *this;
  std::size_t stride = 1;
  for (std::size_t i = order.rank(); i-- > 0;) {
    stored.layout.strides[order[i]] = stride;
    stride *= layout.shape[order[i]];
  }
  return stored;
}

Array Array::stored_along(std::size_t axis) const {
  weft::Shape order = layout.shape;
  for (std::size_t i = 0; i < order.rank(); ++i) order[i] = i;
  return stored_as(order.without(axis).with(order.rank() - 1, axis));
}

Array Array::within(std::size_t columns) const {
  Array part = *this;
  weft::Shape whole = layout.shape;
  whole[whole.rank() - 1] = columns;
  part.layout.strides = weft::Layout::packed(whole).strides;
  return part;
}

Array Array::as_output() const {
  Array output = *this;
  output.fill = Fill::poison;
  return output;
}

weft::View Array::make(weft::Queue& queue, std::size_t place) const {
  const weft::RawBuffer memory{queue.context(), weft::Type::of(type), layout.end()};
  weft::evaluate(queue, contents_of(*this, place), memory);
  return {memory, layout.shape, layout.strides};
}

Job Call::job(std::size_t repeats) const {
  std::vector<std::size_t> sizes{repeats, arrays.size() - 1};
  for (const Array& array : std::span{arrays}.first(arrays.size() - 1)) {
    const auto& [shape, strides, offset] = array.layout;
    sizes.insert(sizes.end(), {static_cast<std::size_t>(array.type),
                               static_cast<std::size_t>(array.fill), array.bound, shape.rank()});
    sizes.insert(sizes.end(), shape.begin(), shape.end());
    sizes.insert(sizes.end(), strides.begin(), strides.end());
  }
  sizes.insert(sizes.end(), options.begin(), options.end());
  return {"sweep." + function, sizes};
}

std::string Call::flaw_in(const Samples& samples) const {
  if (flaw) return flaw(samples);
  const auto& [places, ours, theirs] = samples;
  const double squares = std::inner_product(theirs.begin(), theirs.end(), theirs.begin(), 0.0);
  const double typical = std::sqrt(squares / static_cast<double>(theirs.size()));
  const double tolerance = relative_tolerance(precision.value_or(arrays.back().type));
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (std::abs(ours[i] - theirs[i]) <= tolerance * (std::abs(theirs[i]) + typical)) continue;
    return fmt::format("entry {} is {}, and PyTorch's is {}", places[i], ours[i], theirs[i]);
  }
  return "";
}

std::string to_string(const Call& call) {
  std::string text = call.function;
  for (const Array& array : call.arrays)
    text += (&array == &call.arrays.back() ? " -> " : " ") + describe(array);
  return call.options.empty() ? text : fmt::format("{} ({})", text, fmt::join(call.options, ", "));
}

std::vector<double> read_at(weft::Queue& queue, const weft::View& view, Indices places) {
  const weft::Layout& layout = view.layout();
  std::vector<std::uint64_t> addresses;
  for (std::size_t place : places) {
    addresses.push_back(layout.offset);
    for (std::size_t axis = layout.shape.rank(); axis-- > 0; place /= layout.shape[axis])
      addresses.back() += place % layout.shape[axis] * layout.strides[axis];
  }
  const weft::RawBuffer picked = queue.allocate(view.buffer().type(), places.size());
  const auto values = queue.allocate<double>(places.size());
  weft::gather(queue, view.buffer(), queue.upload(addresses), picked);
  weft::evaluate(queue, picked, values);
  return queue.download(values);
}

}  // namespace peers::sweep
