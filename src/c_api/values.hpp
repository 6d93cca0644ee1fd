// From C's values and views to the C++ API's.
#pragma once

#include <array>
#include <initializer_list>
#include <string>
#include <string_view>
#include <variant>

#include <weft/quantized.hpp>
#include <weft/view.hpp>

#include "c_api/boundary.hpp"

namespace weft::c_api {

/// `name` is what messages call the thing, here and below.
Type element_type(std::string_view name, weft_type type);

/// Shares the application's buffer, or is empty for null.
RawBuffer buffer_of(const Context& context, std::string_view name, weft_type type, cl_mem memory);

View view_of(const Queue& queue, std::string_view name, const weft_view* view);

bool is_quantized(const weft_view* view);
QuantizedView quantized_view_of(const Queue& queue, std::string_view name, const weft_view* view);

/// The enumerator with this word, given all of them in their order.
std::size_t find_word(std::string_view name, const char* word,
                      std::initializer_list<std::string_view> words);

/// A weft_value, to be read as what its place needs. Reading it as another kind throws Misuse.
struct Value {
  using Number = std::variant<std::int64_t, std::uint64_t, double>;

  Number number() const;
  double real() const;
  std::uint64_t size() const;
  std::int64_t integer() const;
  bool truth() const;
  const char* text() const;
  View view() const;
  /// For a launch's argument that is known to be of this kind.
  Image image() const;
  Sampler sampler() const;
  [[noreturn]] void refuse(std::string_view wanted) const;

  std::string_view name;
  const weft_value& raw;
  /// Where arrays can occur, the queue that will use them.
  const Queue* queue = nullptr;
};

/// The entries before the null name.
std::span<const weft_named> entries_of(const weft_named* list);

}  // namespace weft::c_api
