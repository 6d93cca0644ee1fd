// What a step passes to its kernel. cmake/kernel_parameters.cmake makes a struct of these for each
// kernel's signature, so that a plan gives every argument by the parameter's name.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include <weft/argument.hpp>
#include <weft/error.hpp>

#include "dispatch/problem.hpp"

namespace weft::dispatch {

/// The whole allocation of one of the call's views; the kernel adds an OffsetAt.
struct OperandAt {
  std::size_t index;
};
/// A place in such an allocation. A plan is made for the least offset that is aligned like the
/// call's, so one plan serves a view wherever it lies, and the call adds the difference.
struct OffsetAt {
  std::size_t index;
  /// By the offset in the plan's problem.
  std::size_t planned;
  /// It counts in units of so many elements, to which the operand must be aligned.
  std::size_t unit_elements = 1;

  /// For a view that lies `shift` elements beyond the plan's.
  std::size_t shifted(std::size_t shift) const { return planned + shift / unit_elements; }
};
/// Uninitialised device memory for the length of the call, from `Plan::add_scratch`.
struct ScratchAt {
  std::size_t index;
};
/// Constants in device memory, from `Plan::add_table`.
struct TableAt {
  std::size_t index;
};
/// One of the call's Scalars.
struct ScalarAt {
  std::size_t index;
};

/// For a `global` pointer.
using Memory = std::variant<std::nullptr_t, OperandAt, ScratchAt, TableAt>;
/// For a number.
using Value = std::variant<Number, OffsetAt, ScalarAt>;
/// For a `ulong8`, which has a component for each dimension.
using PerDimension = std::array<std::uint64_t, Shape::max_rank>;
/// One of a varying number of arguments.
using Vararg = std::variant<Memory, Value, PerDimension>;

/// A member that an initialiser cannot leave out.
template <class T>
struct Required {
  template <std::convertible_to<T> From>
  Required(From given) : value(std::move(given)) {}

  T value;

  auto parameters() const { return std::tie(value); }
};

/// An integer in a struct. It takes any other that it can hold.
template <class T>
struct Field {
  template <std::integral From>
  Field(From number) : value{static_cast<T>(number)} {
    if (!std::in_range<T>(+number))
      throw InvalidArgument{"a size of " + std::to_string(number) + " is too large for a kernel"};
  }

  T value;
};

/// A struct or a vector among a KernelCall's `records`.
struct RecordAt {
  Type type;
  std::size_t start;
};

/// What a parameter gets. A plain Argument is a number, local memory or null.
using Binding = std::variant<OperandAt, OffsetAt, ScratchAt, TableAt, ScalarAt, RecordAt, Argument>;

Binding binding_of(const Memory& memory);
Binding binding_of(const Value& value);

/// Where an operand's first element lies.
inline OffsetAt offset_of(const Problem& problem, std::size_t index) {
  return {index, problem.operands[index].layout.offset};
}

/// An OffsetAt if the memory is an operand, and else the plain number.
Value offset_in(const Memory& memory, std::size_t planned, std::size_t unit_elements = 1);

/// A kernel's name, and its arguments in order.
struct KernelCall {
  KernelCall() = default;
  template <class Kernel>
  requires requires { Kernel::kernel_name; }
  KernelCall(const Kernel& kernel) : name{Kernel::kernel_name} {
    // Room for most, since planning is mostly allocation.
    arguments.reserve(20);
    records.reserve(384);
    add(kernel);
  }

  std::string_view name{};
  std::vector<Binding> arguments{};
  std::vector<std::byte> records{};

 private:
  template <class T>
  void add(const T& parameter) {
    if constexpr (requires { parameter.parameters(); }) {
      std::apply([&](const auto&... each) { (this->add(each), ...); }, parameter.parameters());
    } else if constexpr (requires { T::is_record; } || std::same_as<T, PerDimension>) {
      static_assert(std::has_unique_object_representations_v<T>, "a record must have no padding");
      add_record(type_of<T>(), std::as_bytes(std::span{&parameter, 1}));
    } else {
      add_plain(parameter);
    }
  }

  void add_plain(const Memory& memory);
  void add_plain(const Value& value);

  void add_plain(const RawLocal& local);
  void add_plain(const std::vector<Vararg>& varargs);
  void add_record(Type type, std::span<const std::byte> bytes);
};

}  // namespace weft::dispatch
