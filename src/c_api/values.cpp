#include "c_api/values.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "c_api/graphs.hpp"

#include "base/text.hpp"

namespace weft::c_api {
namespace {

/// In the order of weft_type, which is frozen whatever becomes of Scalar.
constexpr std::array scalars{Scalar::opaque, Scalar::i8,  Scalar::u8,  Scalar::i16, Scalar::u16,
                             Scalar::i32,    Scalar::u32, Scalar::i64, Scalar::u64, Scalar::f16,
                             Scalar::f32,    Scalar::f64, Scalar::bf16};

std::string describe(const weft_value& value) {
  switch (value.kind) {
    case WEFT_INT: return fmt::format("the integer {}", value.as.i);
    case WEFT_UINT: return fmt::format("the integer {}", value.as.u);
    case WEFT_REAL: return fmt::format("the floating-point number {}", value.as.real);
    case WEFT_TEXT: return "text";
    case WEFT_ARRAY: return "an array";
    case WEFT_BUFFER: return "a buffer";
    case WEFT_LOCAL: return "local memory";
    case WEFT_BYTES: return "bytes";
    case WEFT_IMAGE: return "an image";
    case WEFT_SAMPLER: return "a sampler";
    default: return fmt::format("a value of the unknown kind {}", value.kind);
  }
}

/// Runs a part of the C++ API that does not know which operand it has.
template <class Make>
auto naming(std::string_view name, const Make& make) {
  try {
    return make();
  } catch (const InvalidArgument& error) {
    throw Misuse{fmt::format("'{}': {}", name, error.what())};
  }
}

Shape with_last_two_exchanged(Shape shape) {
  std::swap(shape[shape.rank() - 2], shape[shape.rank() - 1]);
  return shape;
}

/// For quantised weights, which have no gaps. Throws InvalidArgument if they do.
bool has_exchanged_dimensions(const weft_view& view) {
  if (view.strides == nullptr) return false;
  const Shape shape{std::span{view.shape, view.rank}}, strides{std::span{view.strides, view.rank}};
  // With one row or one column both orders agree, and the blocks lie along the other dimension.
  if (view.rank >= 2 && shape[view.rank - 2] != 1 &&
      Layout{with_last_two_exchanged(shape), with_last_two_exchanged(strides)}.is_packed() &&
      strides[view.rank - 2] == 1)
    return true;
  if (Layout{shape, strides}.is_packed()) return false;
  throw InvalidArgument{fmt::format("quantised weights of the shape {} cannot have the strides {}",
                                    to_string(shape), to_string(strides))};
}

}  // namespace

Type element_type(std::string_view name, weft_type type) {
  if (type < 0 || type >= std::ssize(scalars)) {
    throw Misuse{fmt::format("'{}' has the unknown type {}", name, type),
                 "give a weft_type, such as WEFT_F32"};
  }
  return Type::of(scalars[static_cast<std::size_t>(type)]);
}

RawBuffer buffer_of(const Context& context, std::string_view name, weft_type type, cl_mem memory) {
  const Type element = element_type(name, type);
  if (memory == nullptr) return RawBuffer{}.as(element);
  const RawBuffer* const temporary = find_temporary(memory);
  const RawBuffer bytes =
      temporary != nullptr ? *temporary
                           : naming(name, [&] { return RawBuffer::retain(context, {}, memory); });
  // One buffer may hold arrays of several types, so its size need not suit this one.
  return bytes.slice(0, bytes.size() - bytes.size() % element.stride()).as(element);
}

View view_of(const Queue& queue, std::string_view name, const weft_view* view) {
  if (required(name, view)->type == WEFT_UNTYPED) {
    throw Misuse{fmt::format("'{}' has no type", name), "give a weft_type, such as WEFT_F32"};
  }
  if (is_quantized(view)) {
    throw Misuse{fmt::format("'{}' cannot be quantised", name),
                 "weft_dequantize turns weights into numbers"};
  }
  const RawBuffer buffer = buffer_of(queue.context(), name, view->type, view->memory);
  return naming(name, [&] {
    const Shape shape{array_of("shape", view->shape, view->rank)};
    const Layout packed = Layout::packed(shape);
    if (packed.count() > 0) required("memory", view->memory);
    const Shape strides =
        view->strides != nullptr ? Shape{std::span{view->strides, view->rank}} : packed.strides;
    return View{buffer, shape, strides, view->offset};
  });
}

bool is_quantized(const weft_view* view) {
  return view != nullptr && view->type >= WEFT_Q8_0 && view->type <= WEFT_Q6_K;
}

QuantizedView quantized_view_of(const Queue& queue, std::string_view name, const weft_view* view) {
  if (!is_quantized(required(name, view))) {
    throw Misuse{fmt::format("'{}' must be quantised", name), "give a type such as WEFT_Q4_0"};
  }
  const auto format = static_cast<Quantization>(view->type - WEFT_Q8_0);
  const RawBuffer buffer = buffer_of(queue.context(), name, WEFT_U8, view->memory);
  return naming(name, [&] {
    Shape shape{array_of("shape", view->shape, view->rank)};
    const bool is_transposed = has_exchanged_dimensions(*view);
    if (is_transposed) shape = with_last_two_exchanged(shape);
    const std::size_t start = std::min(view->offset, buffer.size());
    const std::size_t bytes = std::min(quantized_bytes(format, shape), buffer.size() - start);
    const QuantizedView weights{buffer.slice(start, bytes), format, shape};
    return is_transposed ? weights.transposed() : weights;
  });
}

std::size_t find_word(std::string_view name, const char* word,
                      std::initializer_list<std::string_view> words) {
  const auto* found = std::ranges::find(words, required(name, word));
  if (found != words.end()) return static_cast<std::size_t>(found - words.begin());
  throw Misuse{fmt::format("'{}' cannot be '{}'", name, word),
               "its choices are: " + base::join(words, ", ")};
}

Value::Number Value::number() const {
  switch (raw.kind) {
    case WEFT_INT: return raw.as.i;
    case WEFT_UINT: return raw.as.u;
    case WEFT_REAL: return raw.as.real;
    default: refuse("a number");
  }
}

double Value::real() const {
  return std::visit([](auto value) { return static_cast<double>(value); }, number());
}

std::uint64_t Value::size() const {
  if (raw.kind == WEFT_INT && raw.as.i >= 0) return static_cast<std::uint64_t>(raw.as.i);
  if (raw.kind != WEFT_UINT) refuse("an integer of 0 or more");
  return raw.as.u;
}

std::int64_t Value::integer() const {
  if (raw.kind == WEFT_UINT && raw.as.u <= INT64_MAX) return static_cast<std::int64_t>(raw.as.u);
  if (raw.kind != WEFT_INT) refuse("an integer below 2^63");
  return raw.as.i;
}

bool Value::truth() const {
  if ((raw.kind != WEFT_INT && raw.kind != WEFT_UINT) || raw.as.u > 1) refuse("0 or 1");
  return raw.as.u == 1;
}

const char* Value::text() const {
  if (raw.kind != WEFT_TEXT) refuse("text");
  return required(name, static_cast<const char*>(raw.as.pointer));
}

View Value::view() const {
  if (raw.kind != WEFT_ARRAY) refuse("an array");
  return view_of(*required("queue", queue), name, static_cast<const weft_view*>(raw.as.pointer));
}

Image Value::image() const {
  auto* const native = static_cast<cl_mem>(const_cast<void*>(required(name, raw.as.pointer)));
  return naming(name, [&] { return Image::retain(queue->context(), native); });
}

Sampler Value::sampler() const {
  auto* const native = static_cast<cl_sampler>(const_cast<void*>(required(name, raw.as.pointer)));
  return naming(name, [&] { return Sampler::retain(queue->context(), native); });
}

void Value::refuse(std::string_view wanted) const {
  throw Misuse{fmt::format("'{}' takes {}, and was given {}", name, wanted, describe(raw))};
}

std::span<const weft_named> entries_of(const weft_named* list) {
  std::size_t count = 0;
  while (list != nullptr && list[count].name != nullptr) ++count;
  return {list, count};
}

}  // namespace weft::c_api
