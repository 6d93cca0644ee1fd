// How a generic pointer carries its address space at run time: see generic_pointers.cpp.
#pragma once

#include <algorithm>
#include <array>

#include "spirv/editor.hpp"
#include "spirv/points_to.hpp"

namespace weft::spirv {

// Tags count from 1 in this order. A global address has none: its top bits are all alike, or its
// highest is set.
inline constexpr std::array tagged_classes{StorageClass::Function, StorageClass::Workgroup,
                                           StorageClass::UniformConstant};
inline constexpr unsigned tag_shift = 61;

inline std::uint64_t tag_of(StorageClass storage) {
  const auto found = std::ranges::find(tagged_classes, storage);
  return found == tagged_classes.end()
             ? 0
             : static_cast<std::uint64_t>(found - tagged_classes.begin() + 1);
}

// A pointer as the resolved code has it.
struct Pointer {
  Id id = 0;
  StorageClass storage = StorageClass::Generic;
  Id pointee = 0;
  Spaces spaces = 0;
};

// Emits the code that takes a pointer from one form to another.
class PointerCasts {
 public:
  explicit PointerCasts(Editor& editor) : editor_{editor} {}

  Id tagged_address(const Pointer& pointer) {
    Id address = editor_.emit(OpConvertPtrToU, address_type(), {{pointer.id}});
    if (tag_of(pointer.storage) == 0) return address;
    // PoCL crashes on a constant expression that uses a local variable's address twice.
    if (pointer.storage == StorageClass::Workgroup) address = pinned(address);
    const Id tagged = arithmetic(OpBitwiseXor, address, tag_of(pointer.storage) << tag_shift);
    if ((pointer.spaces & at_null) == 0) return tagged;
    // A null pointer to local or private memory need not be zero.
    const Id null = editor_.null(editor_.pointer_type(pointer.storage, pointer.pointee));
    const Id is_null = editor_.emit(OpPtrEqual, bool_type(), {{pointer.id}, {null}});
    return editor_.emit(OpSelect, address_type(), {{is_null}, {editor_.integer(64, 0)}, {tagged}});
  }

  // For an integer of the kernel's own, which may or may not have its tag.
  Id from_integer(Id address, const Pointer& wanted) {
    if (tag_of(wanted.storage) == 0) return from_address(address, wanted);
    return from_address(arithmetic(OpBitwiseAnd, address, low_bits(tag_shift)), wanted, address);
  }

  Id convert(const Pointer& pointer, StorageClass storage) {
    if (pointer.storage == storage) return pointer.id;
    const Id type = editor_.pointer_type(storage, pointer.pointee);
    if ((pointer.spaces & ~at_null) == 0) return editor_.null(type);
    if (tag_of(pointer.storage) == 0 && tag_of(storage) == 0) {
      return editor_.emit(OpBitcast, type, {{pointer.id}});
    }
    const Pointer wanted{0, storage, pointer.pointee, pointer.spaces};
    const Id tagged = tagged_address(pointer);
    if (tag_of(storage) == 0) return from_address(tagged, wanted);
    // Unlike a mask, this cancels where a compiler sees both. NVIDIA's follows a subtraction back
    // to the global pointer, and takes the result for null.
    return from_address(arithmetic(OpBitwiseXor, tagged, tag_of(storage) << tag_shift), wanted,
                        tagged);
  }

  Id tag_in(const Pointer& pointer) {
    return arithmetic(OpShiftRightLogical, tagged_address(pointer), tag_shift);
  }

  Id is_tag_of(Id tag, StorageClass storage) {
    if (tag_of(storage) != 0) return compare(OpIEqual, tag, tag_of(storage));
    return compare(OpUGreaterThanEqual, arithmetic(OpISub, tag, 1), tagged_classes.size());
  }

  Id address_type() { return editor_.type({Shape::Kind::integer, 64}); }
  Id bool_type() { return editor_.type({Shape::Kind::boolean, 1}); }

 private:
  // A copy that a CPU's compiler cannot see through.
  Id pinned(Id address) {
    const Id copy = editor_.emit(OpCopyObject, address_type(), {{address}});
    editor_.module.decorate(copy, Decoration::Volatile);
    return editor_.emit(OpCopyObject, address_type(), {{copy}});
  }

  Id arithmetic(Op op, Id address, std::uint64_t constant) {
    return editor_.emit(op, address_type(), {{address}, {editor_.integer(64, constant)}});
  }

  Id compare(Op op, Id address, std::uint64_t constant) {
    return editor_.emit(op, bool_type(), {{address}, {editor_.integer(64, constant)}});
  }

  // `tagged`, if given, is zero for null.
  Id from_address(Id address, const Pointer& wanted, Id tagged = 0) {
    const Id type = editor_.pointer_type(wanted.storage, wanted.pointee);
    const Id pointer = editor_.emit(OpConvertUToPtr, type, {{address}});
    if (tagged == 0 || (wanted.spaces & at_null) == 0) return pointer;
    return editor_.emit(OpSelect, type,
                        {{compare(OpIEqual, tagged, 0)}, {editor_.null(type)}, {pointer}});
  }

  Editor& editor_;
};

}  // namespace weft::spirv
