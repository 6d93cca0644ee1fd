// The part of Semantics that gives braces their type.
#include <algorithm>

#include <fmt/core.h>

#include "source/cuda/semantics.hpp"

namespace weft::source::cuda {
namespace {

bool is_text_for(const Expression& item, const Type& type) {
  return item.kind == Expression::Kind::string && type.is_array() && type.element->is_integral() &&
         type.element->bytes == 1;
}

bool is_designated(const Expression& item) {
  return item.kind == Expression::Kind::list && !item.pattern.empty();
}

void refuse_if_designated(const Expression& item) {
  if (!is_designated(item)) return;
  throw Refusal{item.at,
                fmt::format("'.{}' cannot stand here: name a struct's members in the order "
                            "of their declarations",
                            item.pattern)};
}

}  // namespace

Operand Semantics::braces(Operands items, Position at) {
  return module_.add({.kind = Expression::Kind::list, .at = at, .operands = std::move(items)});
}

Operand Semantics::zero(const Type& type, Position at) {
  std::span<const Operand> none;
  if (type.is_array() || type.is_record()) return initialize_members(none, type, at);
  return convert(constant(integer_constant(0), at), type);
}

Operand Semantics::initialize(const Expression& list, const Type& type) {
  refuse_if_designated(list);
  std::span<const Operand> items = list.operands;
  if (items.empty()) return zero(type, list.at);
  if (items.size() == 1 && is_text_for(*items[0], type)) {
    Operands characters;
    for (const char character : items[0]->pattern + '\0') {
      characters.push_back(
          constant(integer_constant(static_cast<std::uint8_t>(character)), list.at));
    }
    return initialize(*braces(characters, list.at), type);
  }
  const bool has_members =
      type.is_array() || (type.is_record() && !same_type(items[0]->type, type));
  const Operand result =
      has_members ? initialize_members(items, type, list.at) : initialize_next(items, type);
  if (!items.empty()) {
    refuse_if_designated(*items[0]);
    throw Refusal{items[0]->at, fmt::format("too many values for '{}'", to_string(type))};
  }
  return result;
}

// The braces round an inner array or struct may be left out, so this can take several items.
Operand Semantics::initialize_next(std::span<const Operand>& items, const Type& type) {
  const Operand item = items.front();
  const bool is_whole =
      item->type.is_void() || is_text_for(*item, type) || same_type(item->type, type);
  if (!is_whole && (type.is_array() || type.is_record())) {
    return initialize_members(items, type, item->at);
  }
  items = items.subspan(1);
  return convert(item, type);
}

Operand Semantics::initialize_members(std::span<const Operand>& items, const Type& type,
                                      Position at) {
  Expression list{.kind = Expression::Kind::list, .type = unqualified(type), .at = at};
  Operands& members = list.operands;
  if (type.is_array()) {
    while (!items.empty() && (type.length == 0 || members.size() < type.length)) {
      members.push_back(initialize_next(items, *type.element));
    }
    // OpenCL C fills in the rest with zeros.
    while (members.empty() || (has_defaults(type) && members.size() < type.length)) {
      members.push_back(zero(*type.element, at));
    }
    if (type.length == 0) list.type = array_of(*type.element, members.size(), at);
    return module_.add(std::move(list));
  }
  size_of(type, at);
  const Record& record = *type.record;
  for (const Field& field : record.fields) {
    const bool has_designator = !items.empty() && is_designated(*items[0]);
    const Field* designated = has_designator ? record.find(items[0]->pattern) : nullptr;
    if (record.is_union && designated != nullptr && designated != &field) continue;
    if (!items.empty() && !has_designator) {
      members.push_back(initialize_next(items, field.type));
    } else if (designated == &field && field.is_anonymous()) {
      members.push_back(initialize_members(items, field.type, at));
    } else if (designated == &field) {
      members.push_back(convert(items[0]->operands[0], field.type));
      items = items.subspan(1);
    } else {
      members.push_back(field.initial != nullptr ? field.initial : zero(field.type, at));
    }
    if (!record.is_union) continue;
    list.field = &field;
    break;
  }
  return module_.add(std::move(list));
}

}  // namespace weft::source::cuda
