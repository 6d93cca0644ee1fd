#pragma once

#include <optional>
#include <vector>

#include "spirv/module.hpp"

namespace weft::spirv {

/// A type, as far as arithmetic cares.
struct Shape {
  enum class Kind { boolean, integer, real, pointer, other };

  Kind kind = Kind::other;
  unsigned bits = 0;
  unsigned lanes = 1;

  bool is_vector() const { return lanes > 1; }
  bool is_half() const { return kind == Kind::real && bits == 16; }
  /// The width of the OpenCL C type that holds a lane.
  unsigned held_bits() const { return bits <= 8 ? 8 : bits <= 16 ? 16 : bits <= 32 ? 32 : 64; }
  /// An integer of a width that OpenCL C lacks, as optimisers make them.
  bool is_odd() const { return kind == Kind::integer && bits != held_bits(); }
  Shape lane() const { return {kind, bits, 1}; }
  Shape as_integer() const { return {Kind::integer, bits, lanes}; }
};

constexpr std::uint64_t low_bits(unsigned bits) {
  return bits >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << bits) - 1;
}

constexpr std::int64_t sign_extend(std::uint64_t value, unsigned bits) {
  const std::uint64_t sign = (low_bits(bits) >> 1) + 1;
  return static_cast<std::int64_t>(((value & low_bits(bits)) ^ sign) - sign);
}

/// Finds the instruction that defines an id. It points into the module, so it lasts only until
/// instructions are added or removed.
class Definitions {
 public:
  explicit Definitions(const Module& module);

  /// Makes a function's own ids the ones that are found, where copies share them.
  void enter(const Function& function);

  /// For an instruction with a new id.
  void add(const Instruction& definition);

  const Instruction* find(Id id) const { return id < table_.size() ? table_[id] : nullptr; }
  const Instruction& operator[](Id id) const;
  const Instruction& type_of(Id value) const { return (*this)[(*this)[value].type]; }

  Shape shape(Id type) const;
  Shape shape_of(Id value) const { return shape((*this)[value].type); }
  StorageClass storage_of(Id pointer) const { return pointer_type(pointer).as<StorageClass>(0); }
  Id pointee_of(Id pointer) const { return pointer_type(pointer)[1]; }
  /// The type of a member, an element or a lane.
  Id part_type(Id composite_type, std::uint64_t index) const;

  /// The bits of a scalar constant.
  std::optional<std::uint64_t> constant(Id id) const;
  /// The same, where SPIR-V or OpenCL C allows nothing else. `role` goes into the error.
  std::uint64_t required_constant(Id id, std::string_view role) const;

 private:
  const Instruction& pointer_type(Id pointer) const;

  std::vector<const Instruction*> table_;
};

/// The room that a type takes in memory, by OpenCL C's rules.
struct Layout {
  std::uint64_t bytes = 0;
  std::uint64_t alignment = 1;
  /// Whether it is or contains a pointer, and so depends on the width of addresses.
  bool holds_pointer = false;
  bool holds_bool = false;
  /// Of a struct's members.
  std::vector<std::uint64_t> offsets{};
};

/// The layout of every type of a specialised module. Opaque types have no bytes.
std::unordered_map<Id, Layout> lay_out_types(const Module& module, const Definitions& definitions);

}  // namespace weft::spirv
