// The part of Parser that reads structs and unions, and finds their members.
#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "source/cuda/parser.hpp"

namespace weft::source::cuda {
namespace {

void declare_members(const Record& record, Variable& variable, Scope& scope) {
  for (const Field& field : record.fields) {
    if (!field.is_anonymous()) {
      scope.symbols[field.name] = {.variable = &variable, .is_member = true};
    } else if (field.type.is_record()) {
      declare_members(*field.type.record, variable, scope);
    }
  }
}

}  // namespace

Type Parser::record_specifier() {
  const Lexeme& keyword = take();
  Specifiers attributes;
  while (attribute(attributes)) continue;
  const std::string tag = peek().is_identifier() ? take().text : "";
  if (tag.empty() && !peek().is("{")) expected("a name or '{'");
  if (peek().is(":")) throw Refusal{here(), std::string{why_unsupported("class")}};

  Symbol* known = peek().is("{") ? &scope_->symbols[tag] : scope_->find(tag);
  if (!peek().is("{")) {
    if (known != nullptr && known->refusal && !known->type) refuse_name({tag, keyword.at, known});
    if (known != nullptr && known->tag != nullptr) return record_type(*known->tag);
    if (const auto vector = module_.vector_type(tag)) return *vector;
    // A struct that a member is the first to mention belongs outside.
    Scope* home = scope_;
    while (home->is_record && !peek().is(";")) home = home->parent;
    known = &home->symbols[tag];
  }
  if (known->tag == nullptr || known->tag->scope != nullptr) {
    known->tag = &module_.add_record(tag.empty() ? "struct" : tag);
    known->type = record_type(*known->tag);
  }
  Record& record = *known->tag;
  if (!accept("{")) return record_type(record);

  if (keyword.is_packed) throw Refusal{keyword.at, "#pragma pack is not supported"};
  record.is_union = keyword.is("union");
  scope_ = record.scope = file_.add_scope(scope_);
  scope_->is_record = true;
  const std::size_t opening = next_;
  while (!accept("}")) record_members(record);
  // Static functions see each other, whatever their order.
  for (auto& [name, symbol] : scope_->symbols) {
    for (Function* function : symbol.functions) function->declared = opening;
  }
  scope_ = scope_->parent;
  while (attribute(attributes)) continue;
  record.alignment = std::max(record.alignment, attributes.alignment);
  record.complete(keyword.at);
  return record_type(record);
}

void Parser::record_members(Record& record) {
  if (accept(";") || alias_or_assertion()) return;
  if (accept("public")) return expect(":");
  const Position at = here();
  const auto require_plain = [&](bool is_plain, std::string_view feature) {
    if (is_plain) return;
    throw Refusal{at, fmt::format("classes are not supported, and '{}' has {}: use a plain struct "
                                  "and free functions",
                                  record.name, feature)};
  };
  require_plain(!next_is({"~", "explicit", "operator"}), "member functions");
  accept("mutable");
  Specifiers specified = specifiers();
  require_plain(!peek().is("(") || peek(1).is("*"), "member functions");
  if (accept(";")) {
    if (!specified.is_untagged) return;
    record.fields.push_back(
        {anonymous_name(record.fields.size()), specified.type, specified.alignment});
    return;
  }
  do {
    Declarator declared = declarator(specified.type, true);
    if (peek().is("(") && specified.is_static && routine_ == nullptr) {
      function_declaration(specified, declared);
      while (!next_is({"{", ";"})) skip_group_or_lexeme();
      return skip_group_or_lexeme();
    }
    require_plain(!peek().is("("), "member functions");
    if (specified.is_static || specified.is_typedef) {
      declare_object(specified, declared);
      continue;
    }
    require_plain(!peek().is(":"), "bit-fields");
    require_plain(!declared.type.is_reference, "a reference");
    if (declared.name.empty()) expected("a name");
    while (attribute(specified)) continue;
    size_of(declared.type, declared.at);
    const Operand initial = initializer(declared.type);
    require_plain(initial == nullptr || (is_constant_data(*initial) && !record.is_union),
                  "a default value that is not constant");
    record.fields.push_back({declared.name, declared.type, specified.alignment, initial});
  } while (accept(","));
  expect(";");
}

// `union { float real; int bits; };` in a function declares its members.
Statement* Parser::anonymous_union(const Specifiers& specifiers) {
  const std::string name = anonymous_name(next_);
  Statement* declaration = declare_object(specifiers, {name, specifiers.type, here(), next_});
  if (Variable* variable = scope_->symbols[name].variable) {
    declare_members(*specifiers.type.record, *variable, *scope_);
  }
  return declaration;
}

Operand Parser::member(Operand object, const std::string& name, Position at) {
  const Record* record = object->type.record;
  const Field* field = record != nullptr ? record->find(name) : nullptr;
  if (field != nullptr && field->is_anonymous()) {
    return member(make_.member(object, field->name, at), name, at);
  }
  const bool may_be_static = field == nullptr && record != nullptr && record->scope != nullptr;
  const Symbol* symbol = may_be_static ? record->scope->find_here(name) : nullptr;
  const Operand shared = symbol != nullptr ? value_of(*symbol, name, at) : nullptr;
  if (shared == nullptr) return make_.member(object, name, at);
  const bool has_effect = any_expression(object, [](const Expression& part) {
    return part.kind == Expression::Kind::assignment || part.callee != nullptr ||
           part.cooperation != Cooperation::none;
  });
  return has_effect ? make_.comma(object, shared, at) : shared;
}

}  // namespace weft::source::cuda
