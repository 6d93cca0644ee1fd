#include "source/cuda/types.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include <fmt/core.h>

#include "base/checked.hpp"

namespace weft::source::cuda {
namespace {

// Far above any device's limits, and far below an overflow.
constexpr std::size_t max_object_bytes = std::size_t{1} << 40;

std::size_t nesting_of(const Type& type) {
  if (type.is_array() || type.is_pointer()) return nesting_of(*type.element) + 1;
  return type.is_record() ? type.record->nesting : 0;
}

std::shared_ptr<const Type> nest(Type element, Position at) {
  if (element.is_reference) throw Refusal{at, "nothing can point to or hold a reference"};
  if (nesting_of(element) >= max_nesting / 8) throw Refusal{at, "this type is nested too deeply"};
  return std::make_shared<const Type>(std::move(element));
}

std::string integer_name(std::size_t bytes) {
  constexpr std::array names{"char", "short", "int", "long"};
  return names.at(static_cast<std::size_t>(std::countr_zero(bytes)));
}

}  // namespace

std::string_view to_string(Space space) {
  constexpr std::array names{"unknown", "thread-local", "global", "shared", "constant"};
  return names.at(static_cast<std::size_t>(space));
}

SpaceVariable::SpaceVariable(Space space) : node_{std::make_shared<Node>(Node{.space = space})} {}

const std::shared_ptr<SpaceVariable::Node>& SpaceVariable::root() const {
  const auto* node = &node_;
  while ((*node)->parent) node = &(*node)->parent;
  return *node;
}

void SpaceVariable::unify(const SpaceVariable& other, Position at) const {
  auto large = root();
  auto small = other.root();
  if (large == small) return;
  if (large->space != Space::unknown && small->space != Space::unknown &&
      large->space != small->space) {
    Refusal clash{at, fmt::format("one pointer refers to both {} and {} memory, which OpenCL 1.2 "
                                  "cannot express: use a pointer for each",
                                  to_string(large->space), to_string(small->space))};
    clash.may_be_collateral = true;
    throw Refusal{clash};
  }
  if (large->members < small->members) std::swap(large, small);
  if (large->space == Space::unknown) large->space = small->space;
  large->members += small->members;
  small->parent = large;
}

bool Type::is_native_vector() const {
  return is_record() && record->is_native_vector;
}

std::string anonymous_name(std::size_t index) {
  return std::to_string(index);
}

bool Field::is_anonymous() const {
  return name.front() >= '0' && name.front() <= '9';
}

const Field* Record::find(std::string_view member) const {
  const auto found = std::ranges::find_if(fields, [&](const Field& field) {
    if (!field.is_anonymous()) return field.name == member;
    return field.type.is_record() && field.type.record->find(member) != nullptr;
  });
  return found == fields.end() ? nullptr : &*found;
}

void Record::complete(Position at) {
  // In C++ a struct without members takes a byte.
  if (fields.empty()) fields.push_back({anonymous_name(0), integer_type(1, true)});
  for (const Field& field : fields) {
    const std::size_t step = std::max(field.alignment, alignment_of(field.type, at));
    const std::size_t offset = is_union ? 0 : base::round_up(bytes, step);
    bytes = std::max(bytes, offset + size_of(field.type, at));
    alignment = std::max(alignment, step);
    nesting = std::max(nesting, nesting_of(field.type) + 1);
    has_pointer |= holds_pointer(field.type);
    has_defaults |= field.initial != nullptr || cuda::has_defaults(field.type);
    if (bytes > max_object_bytes) throw Refusal{at, "this struct is too large"};
  }
  if (nesting >= max_nesting / 8) throw Refusal{at, "this struct is nested too deeply"};
  bytes = base::round_up(bytes, alignment);
  is_complete = true;
}

Type bool_type() {
  return {.kind = Type::Kind::boolean, .bytes = 1};
}

Type integer_type(std::size_t bytes, bool is_signed) {
  return {.kind = Type::Kind::integer, .bytes = bytes, .is_signed = is_signed};
}

Type floating_type(std::size_t bytes) {
  return {.kind = Type::Kind::floating, .bytes = bytes, .is_signed = true};
}

Type record_type(const Record& record) {
  return {.kind = Type::Kind::record, .record = &record};
}

Type pointer_to(Type element, const SpaceVariable& space, Position at) {
  return {.kind = Type::Kind::pointer,
          .bytes = 8,
          .element = nest(std::move(element), at),
          .space = space};
}

Type array_of(Type element, std::size_t length, Position at) {
  const std::size_t stride = size_of(element, at);
  if (length > max_object_bytes / stride) throw Refusal{at, "this array is too large"};
  return {.kind = Type::Kind::array,
          .bytes = stride * length,
          .element = nest(std::move(element), at),
          .length = length};
}

const Type& innermost(const Type& type) {
  return type.is_array() ? innermost(*type.element) : type;
}

bool holds_pointer(const Type& type) {
  const Type& item = innermost(type);
  return item.is_pointer() || (item.is_record() && item.record->has_pointer);
}

bool has_defaults(const Type& type) {
  return innermost(type).is_record() && innermost(type).record->has_defaults;
}

Type qualified(Type type, bool is_const, bool is_volatile) {
  if (type.is_array()) {
    type.element = std::make_shared<const Type>(qualified(*type.element, is_const, is_volatile));
  } else {
    type.is_const |= is_const;
    type.is_volatile |= is_volatile;
  }
  return type;
}

Type unqualified(Type type) {
  type.is_const = type.is_volatile = type.is_restrict = false;
  return type;
}

Type with_fresh_spaces(Type type) {
  if (type.space) type.space.emplace();
  if (type.element) type.element = std::make_shared<const Type>(with_fresh_spaces(*type.element));
  return type;
}

std::vector<SpaceVariable> spaces_of(const Type& type) {
  std::vector<SpaceVariable> spaces;
  for (const Type* level = &type; level != nullptr; level = level->element.get()) {
    if (level->space) spaces.push_back(*level->space);
  }
  return spaces;
}

void unify_spaces(const Type& a, const Type& b, Position at) {
  const auto first = spaces_of(a);
  const auto second = spaces_of(b);
  for (std::size_t i = 0; i < std::min(first.size(), second.size()); ++i) {
    first[i].unify(second[i], at);
  }
}

bool same_type(const Type& a, const Type& b) {
  if (a.kind != b.kind || a.bytes != b.bytes || a.is_signed != b.is_signed) return false;
  if (a.element) return a.is_reference == b.is_reference && same_type(*a.element, *b.element);
  return !a.is_record() || a.record->opencl_name == b.record->opencl_name;
}

Type promoted(const Type& type) {
  return type.is_integral() && type.bytes < 4 ? int_type() : unqualified(type);
}

Type common_type(const Type& a, const Type& b) {
  const auto rank = [](const Type& type) {
    return std::tuple{type.is_floating(), type.bytes, !type.is_signed};
  };
  return std::ranges::max(promoted(a), promoted(b), {}, rank);
}

std::size_t size_of(const Type& type, Position at) {
  const bool is_laid_out = type.is_record() && type.record->is_complete;
  const std::size_t bytes = is_laid_out ? type.record->bytes : type.bytes;
  if (bytes == 0) throw Refusal{at, fmt::format("the size of '{}' is not known", to_string(type))};
  return bytes;
}

std::size_t alignment_of(const Type& type, Position at) {
  const Type& item = innermost(type);
  const std::size_t bytes = size_of(item, at);
  return item.is_record() ? item.record->alignment : bytes;
}

std::string to_string(const Type& type) {
  const std::string prefix = type.is_const ? "const " : "";
  switch (type.kind) {
    case Type::Kind::none: return prefix + "void";
    case Type::Kind::deduced: return prefix + "auto";
    case Type::Kind::boolean: return prefix + "bool";
    case Type::Kind::integer:
      return prefix + (type.is_signed ? "" : "unsigned ") + integer_name(type.bytes);
    case Type::Kind::floating: return prefix + opencl_scalar_name(type);
    case Type::Kind::pointer: return to_string(*type.element) + (type.is_reference ? "&" : "*");
    case Type::Kind::record: return prefix + type.record->name;
    case Type::Kind::array: break;
  }
  std::string text = to_string(innermost(type));
  for (const Type* level = &type; level->is_array(); level = level->element.get()) {
    text += level->length == 0 ? "[]" : fmt::format("[{}]", level->length);
  }
  return text;
}

std::string opencl_scalar_name(const Type& type) {
  if (type.is_floating()) return type.bytes == 4 ? "float" : "double";
  return (type.is_signed ? "" : "u") + integer_name(type.bytes);
}

}  // namespace weft::source::cuda
