#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <tuple>

namespace weft::dispatch {

/// An operation's own choices, such as an axis, in a form that any problem can hold and compare.
///
/// An operation declares them as a struct of integers and enumerations, plain or optional, whose
/// `fields()` ties them all. Their order is part of the names of stored tuning results, so a new
/// field goes last, and 0 means what held before it.
class PackedOptions {
 public:
  using Words = std::array<std::int64_t, 12>;

  /// Every field 0.
  PackedOptions() = default;

  template <class Options>
  requires requires(Options options) { options.fields(); }
  PackedOptions(Options options) {
    std::size_t at = 0;
    std::apply([&](const auto&... field) { (pack(at, field), ...); }, options.fields());
  }

  template <class Options>
  Options as() const {
    Options options{};
    std::size_t at = 0;
    std::apply([&](auto&... field) { (unpack(at, field), ...); }, options.fields());
    return options;
  }

  const Words& words() const { return words_; }

  friend bool operator==(const PackedOptions&, const PackedOptions&) = default;

 private:
  template <class Field>
  void pack(std::size_t& at, const Field& field) {
    words_.at(at++) = static_cast<std::int64_t>(field);
  }
  template <class Enum>
  void pack(std::size_t& at, const std::optional<Enum>& field) {
    pack(at, field ? static_cast<std::int64_t>(*field) + 1 : 0);
  }
  void pack(std::size_t& at, const std::optional<std::size_t>& field) {
    pack(at, field.has_value());
    pack(at, field.value_or(0));
  }

  template <class Field>
  void unpack(std::size_t& at, Field& field) const {
    field = static_cast<Field>(words_.at(at++));
  }
  template <class Enum>
  void unpack(std::size_t& at, std::optional<Enum>& field) const {
    const std::int64_t word = words_.at(at++);
    field = word == 0 ? std::nullopt : std::optional{static_cast<Enum>(word - 1)};
  }
  void unpack(std::size_t& at, std::optional<std::size_t>& field) const {
    const bool has_value = words_.at(at++) != 0;
    unpack(at, field.emplace());
    if (!has_value) field.reset();
  }

  Words words_{};
};

}  // namespace weft::dispatch
