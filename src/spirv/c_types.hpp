#pragma once

#include <string>
#include <string_view>

#include "spirv/c_names.hpp"
#include "spirv/definitions.hpp"

namespace weft::spirv {

/// "global", "private" and so on.
std::string_view address_space(StorageClass storage);

/// Such as "image2d_array_t", without the access qualifier.
std::string image_type_name(const Instruction& image);
spv::AccessQualifier image_access(const Instruction& image);

/// How each of a module's types is written in OpenCL C.
///
/// - Integers are unsigned, so that they wrap. One of odd width has zeros above its bits.
/// - A vector of bools is a vector of `int`, with all bits set for true.
/// - An array is a struct with the one member `e`, so that it can be a value.
/// - Numbers in memory have the types `u32`, `f32` and so on, which may alias anything.
class CTypes {
 public:
  CTypes(const Module& module, const Definitions& definitions, NameScope& names);

  /// Whether halves are of the type `half`. In a module that only moves and converts them they are
  /// `ushort`, so that it needs no extension.
  bool computes_halves() const { return computes_halves_; }

  /// The type of a value.
  const std::string& name(Id type) const { return entry(type).name; }
  std::string name(Shape shape) const;
  std::string signed_name(Shape shape) const;
  /// The type of an object in memory.
  const std::string& memory_name(Id type) const { return entry(type).memory_name; }
  std::string pointer_to(Id type, StorageClass storage) const;
  /// What selects a member, an element or a lane, such as ".e[3]".
  std::string member(Id struct_type, std::uint64_t index) const;
  std::string element(Id array_type, std::string_view index) const;

  const Layout& layout(Id type) const;

  /// The typedefs and structs.
  const std::string& declarations() const { return declarations_; }

 private:
  struct Entry {
    std::string name{};
    std::string memory_name{};
    std::vector<std::string> members{};
    /// OpenCL C allows no event in a struct, so an array of them is a plain array.
    bool holds_events = false;
  };

  const Entry& entry(Id type) const;
  void name_type(const Instruction& type, NameScope& names);
  void define_aggregate(const Instruction& type);

  const Module& module_;
  const Definitions& definitions_;
  std::unordered_map<Id, Layout> layouts_;
  std::unordered_map<Id, Entry> entries_;
  bool computes_halves_ = false;
  std::string declarations_;
};

}  // namespace weft::spirv
