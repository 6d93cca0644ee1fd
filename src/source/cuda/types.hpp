#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "source/cuda/refusal.hpp"

namespace weft::source::cuda {

enum class Space { unknown, thread, global, shared, constant };

std::string_view to_string(Space space);

/// The address space of a pointer. CUDA does not state it and OpenCL C 1.2 must, so it starts out
/// unknown and is unified with that of every pointer it meets. Copies refer to the same unknown.
class SpaceVariable {
 public:
  explicit SpaceVariable(Space space = Space::unknown);

  Space get() const { return root()->space; }
  /// Refuses if the two are known to differ.
  void unify(const SpaceVariable& other, Position at) const;

 private:
  struct Node {
    Space space = Space::unknown;
    std::size_t members = 1;
    std::shared_ptr<Node> parent{};
  };
  const std::shared_ptr<Node>& root() const;

  std::shared_ptr<Node> node_;
};

struct Expression;
struct Record;
struct Scope;

/// A C++ type as nvcc lays it out on 64-bit Linux. An enumeration is its underlying type, and a
/// reference is a pointer that is followed at each use.
struct Type {
  enum class Kind { none, deduced, boolean, integer, floating, pointer, array, record };

  Kind kind = Kind::none;
  std::size_t bytes = 0;
  bool is_signed = false;
  /// Those of an array are on its element.
  bool is_const = false;
  bool is_volatile = false;
  bool is_restrict = false;
  bool is_reference = false;
  /// Of a pointer or an array.
  std::shared_ptr<const Type> element{};
  /// 0 where an array's length is not given.
  std::size_t length = 0;
  std::optional<SpaceVariable> space{};
  const Record* record = nullptr;

  bool is_void() const { return kind == Kind::none; }
  bool is_bool() const { return kind == Kind::boolean; }
  bool is_integral() const { return is_bool() || kind == Kind::integer; }
  bool is_floating() const { return kind == Kind::floating; }
  bool is_arithmetic() const { return is_integral() || is_floating(); }
  bool is_pointer() const { return kind == Kind::pointer; }
  bool is_array() const { return kind == Kind::array; }
  bool is_open_array() const { return is_array() && length == 0; }
  bool is_record() const { return kind == Kind::record; }
  /// Whether it becomes one of OpenCL's own vector types.
  bool is_native_vector() const;
};

struct Field {
  std::string name{};
  Type type{};
  /// From `alignas`; 0 without it.
  std::size_t alignment = 0;
  /// Its default value, a constant.
  const Expression* initial = nullptr;

  bool is_anonymous() const;
};

/// What a field without a name is called, which is no identifier.
std::string anonymous_name(std::size_t index);

/// A struct or a union. CUDA's vector types are structs too.
struct Record {
  std::string name{};
  std::string opencl_name{};
  std::vector<Field> fields{};
  /// Its static members and the types inside it. Null for CUDA's own.
  Scope* scope = nullptr;
  bool is_union = false;
  /// Set where OpenCL has a vector with the same size and alignment.
  bool is_native_vector = false;
  /// Whether a field, at any depth, has a default value.
  bool has_defaults = false;
  bool is_complete = false;
  bool has_pointer = false;
  std::size_t bytes = 0;
  std::size_t alignment = 1;
  std::size_t nesting = 0;

  /// The field of that name, or the anonymous struct or union that holds it, or null.
  const Field* find(std::string_view member) const;
  /// Lays out the fields.
  void complete(Position at);
};

Type bool_type();
Type integer_type(std::size_t bytes, bool is_signed);
Type floating_type(std::size_t bytes);
Type record_type(const Record& record);
inline Type int_type() {
  return integer_type(4, true);
}
inline Type size_type() {
  return integer_type(8, false);
}
Type pointer_to(Type element, const SpaceVariable& space, Position at);
Type array_of(Type element, std::size_t length, Position at);

/// The type of an array's last dimension; any other type itself.
const Type& innermost(const Type& type);
/// Whether it is a pointer, or an array or a record with one inside.
bool holds_pointer(const Type& type);
bool has_defaults(const Type& type);
Type qualified(Type type, bool is_const, bool is_volatile);
Type unqualified(Type type);
/// The same type with every address space unknown again.
Type with_fresh_spaces(Type type);
/// The address spaces of every level of pointers, outermost first.
std::vector<SpaceVariable> spaces_of(const Type& type);
void unify_spaces(const Type& a, const Type& b, Position at);

/// Equality, but for qualifiers and address spaces.
bool same_type(const Type& a, const Type& b);
Type promoted(const Type& type);
/// The type in which C++ adds two numbers.
Type common_type(const Type& a, const Type& b);

/// Both refuse a type that is not complete.
std::size_t size_of(const Type& type, Position at);
std::size_t alignment_of(const Type& type, Position at);

/// As a CUDA programmer would write it.
std::string to_string(const Type& type);
/// The name of an arithmetic type in OpenCL C. A `bool` is a `uchar`, which has a known size.
std::string opencl_scalar_name(const Type& type);

}  // namespace weft::source::cuda
