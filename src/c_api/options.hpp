// Reads a list of options into the members of one of the C++ API's structs, which has the defaults.
#pragma once

#include <concepts>
#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include <weft/image_batch.hpp>

#include "base/path.hpp"
#include "c_api/values.hpp"

namespace weft::c_api {

template <class T>
void read(const Value& value, T& member) {
  if constexpr (std::same_as<T, bool>) {
    member = value.truth();
  } else if constexpr (std::unsigned_integral<T>) {
    member = value.size();
  } else if constexpr (std::signed_integral<T>) {
    member = value.integer();
  } else if constexpr (std::floating_point<T>) {
    member = value.real();
  } else if constexpr (std::same_as<T, Size2d>) {
    member = value.size();
  } else if constexpr (std::same_as<T, std::filesystem::path>) {
    member = base::to_path(value.text());
  } else {
    member = value.text();
  }
}

template <class T>
void read(const Value& value, std::optional<T>& member) {
  if constexpr (std::same_as<T, View>) {
    member = value.view();
  } else {
    read(value, member.emplace());
  }
}

/// Each entry with the name adds one element.
template <class T>
void read(const Value& value, std::vector<T>& member) {
  read(value, member.emplace_back());
}

/// It refers to what it is made of, so it lasts only for the call of `read_options` that lists it.
struct Option {
  using Take = std::function<void(const Value&)>;

  template <class T>
  Option(std::string_view name, T& member)
      : name{name}, take{[&member](const Value& value) { read(value, member); }} {}

  /// An enumeration, given the words for all its enumerators in their order.
  template <class T>
  Option(std::string_view name, T& member, std::initializer_list<std::string_view> words)
      : name{name}, take{[&member, words](const Value& value) {
          using Enum = decltype(enumerator_of(member));
          member = static_cast<Enum>(find_word(value.name, value.text(), words));
        }} {}

  /// A name that ends in ".NAME" stands for any with that start. `take` gets the whole name.
  Option(std::string_view name, Take take) : name{name}, take{std::move(take)} {}

  std::string_view name;
  Take take;

 private:
  template <class T>
  static T enumerator_of(T);
  template <class T>
  static T enumerator_of(std::optional<T>);
};

/// In the order of the list, so a later entry wins. Throws Misuse for one that is not known.
void read_options(const weft_named* list, std::initializer_list<Option> options,
                  const Queue* queue = nullptr);

/// "TILE" for the option "defines.TILE".
std::string own_name(const Value& value);

}  // namespace weft::c_api
