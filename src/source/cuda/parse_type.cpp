// The part of Parser that reads specifiers and declarators.
#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include <fmt/core.h>

#include "base/text.hpp"
#include "source/cuda/parser.hpp"

namespace weft::source::cuda {
namespace {

constexpr auto type_words =
    std::to_array<std::string_view>({"void", "bool", "char", "short", "int", "long", "float",
                                     "double", "signed", "unsigned", "auto"});

// These change nothing that a kernel computes.
constexpr auto ignored_words = std::to_array<std::string_view>(
    {"inline", "__inline", "__inline__", "__forceinline", "__forceinline__", "__noinline__",
     "__host__", "register", "__grid_constant__", "__extension__"});

constexpr auto other_specifier_words = std::to_array<std::string_view>({"const",
                                                                        "volatile",
                                                                        "struct",
                                                                        "union",
                                                                        "enum",
                                                                        "class",
                                                                        "decltype",
                                                                        "__typeof__",
                                                                        "typedef",
                                                                        "extern",
                                                                        "static",
                                                                        "constexpr",
                                                                        "__device__",
                                                                        "__shared__",
                                                                        "__constant__",
                                                                        "__managed__",
                                                                        "alignas",
                                                                        "__align__",
                                                                        "__builtin_align__",
                                                                        "__attribute__"});

template <class Words>
bool is_one_of(const Lexeme& word, const Words& words) {
  return word.is_identifier() && std::ranges::count(words, word.text) != 0;
}

}  // namespace

bool Parser::starts_type() {
  const Lexeme& word = peek();
  if (is_one_of(word, type_words) || is_one_of(word, ignored_words) ||
      is_one_of(word, other_specifier_words)) {
    return true;
  }
  if (!word.is_identifier() && !(word.is("::") && peek(1).is_identifier())) return false;
  const std::size_t start = next_;
  const bool is_type = named_type(name()).has_value();
  next_ = start;
  return is_type;
}

std::optional<Type> Parser::named_type(const Name& name) {
  if (name.symbol != nullptr && name.symbol->is_type()) return name.symbol->type;
  if (name.symbol != nullptr || !name.may_be_builtin) return std::nullopt;
  return module_.vector_type(name.text);
}

Specifiers Parser::specifiers() {
  const Nested nested{*this};
  const Position at = here();
  Specifiers specified;
  std::optional<Type> type;
  std::vector<std::string_view> words;
  bool is_const = false;
  bool is_volatile = false;
  while (true) {
    if (storage_specifier(specified) || attribute(specified)) continue;
    if (next_is({"const", "volatile"})) {
      (take().is("const") ? is_const : is_volatile) = true;
    } else if (!type && is_one_of(peek(), type_words)) {
      words.emplace_back(take().text);
    } else if (type || !words.empty()) {
      break;
    } else if (next_is({"struct", "union", "enum"})) {
      type = peek().is("enum") ? enum_specifier() : record_specifier();
      specified.spelling = to_string(*type);
      specified.is_untagged = type->is_record() && type->record->name == "struct";
    } else if (next_is({"decltype", "__typeof__"})) {
      type = decltype_specifier();
      specified.spelling = to_string(*type);
    } else {
      if (!peek().is_identifier() && !peek().is("::")) expected("a type");
      const Name written = name();
      type = named_type(written);
      if (!type) refuse_name(written);
      specified.spelling = written.text;
    }
  }
  if (!type) {
    type = fundamental_type(words, at);
    specified.spelling = base::join(words, " ");
  }
  specified.type = qualified(*type, is_const, is_volatile);
  return specified;
}

Type Parser::fundamental_type(const std::vector<std::string_view>& words, Position at) const {
  const auto has = [&](std::string_view word) { return std::ranges::count(words, word) != 0; };
  if (has("void")) return {};
  if (has("auto")) return {.kind = Type::Kind::deduced};
  if (has("bool")) return bool_type();
  if (has("float")) return floating_type(4);
  if (!has("double")) {
    return integer_type(has("char") ? 1 : has("short") ? 2 : has("long") ? 8 : 4, !has("unsigned"));
  }
  if (has("long")) throw Refusal{at, "device code has no long double"};
  if (!module_.target.has_fp64) throw Refusal{at, "this device has no double precision: use float"};
  return floating_type(8);
}

bool Parser::storage_specifier(Specifiers& specifiers) {
  const Lexeme& word = peek();
  bool* const flag = word.is("typedef")        ? &specifiers.is_typedef
                     : word.is("extern")       ? &specifiers.is_extern
                     : word.is("static")       ? &specifiers.is_static
                     : word.is("constexpr")    ? &specifiers.is_constexpr
                     : word.is("__global__")   ? &specifiers.is_global
                     : word.is("__device__")   ? &specifiers.is_device
                     : word.is("__managed__")  ? &specifiers.is_device
                     : word.is("__shared__")   ? &specifiers.is_shared
                     : word.is("__constant__") ? &specifiers.is_constant
                                               : nullptr;
  if (flag == nullptr && !is_one_of(word, ignored_words)) return false;
  take();
  if (word.is("extern") && peek().kind == Token::Kind::string) {
    take();
  } else if (flag != nullptr) {
    *flag = true;
  }
  return true;
}

bool Parser::attribute(Specifiers& specifiers) {
  if (peek().is("[") && peek(1).is("[")) {
    next_ = after_group(next_);
    return true;
  }
  const bool is_gnu = peek().is("__attribute__");
  const bool is_bound = peek().is("__launch_bounds__");
  if (next_is({"__declspec", "__maxnreg__"}) && peek(1).is("(") && !peek(2).is("align")) {
    next_ = after_group(next_ + 1);
    return true;
  }
  if (!is_gnu && !is_bound && !next_is({"alignas", "__align__", "__builtin_align__"})) return false;
  take();
  expect("(");
  const std::size_t end = after_group(next_ - 1);
  const auto align = [&] {
    const Position at = here();
    const std::size_t bytes = starts_type() ? alignment_of(type_name(), at) : size_expression();
    if (!std::has_single_bit(bytes) || bytes > 4096) {
      throw Refusal{at, "an alignment must be a power of two, up to 4096"};
    }
    specifiers.alignment = std::max(specifiers.alignment, bytes);
  };
  if (is_bound) specifiers.max_block_items = size_expression();
  if (!is_gnu && !is_bound) align();
  while (is_gnu && next_ < end) {
    if (next_is({"packed", "__packed__", "vector_size", "__vector_size__", "ext_vector_type",
                 "mode", "__mode__"})) {
      throw Refusal{here(), fmt::format("the attribute '{}' is not supported", peek().text)};
    }
    const bool is_alignment = next_is({"aligned", "__aligned__"});
    take();
    if (is_alignment && !peek().is("(")) specifiers.alignment = 16;
    if (is_alignment && peek().is("(")) align();
  }
  next_ = end;
  return true;
}

// A name or a member gives its declared type, and any other lvalue a reference.
Type Parser::decltype_specifier() {
  const bool keeps_references = take().is("decltype");
  expect("(");
  const std::size_t first = next_;
  const Symbol* symbol = peek().is_identifier() ? name().symbol : nullptr;
  const bool is_name = next_ != first && peek().is(")");
  next_ = first;
  const Operand operand = expression();
  const Lexeme& last = lexeme(next_ - 1);
  const bool ends_in_member = lexeme(next_ - 2).is(".") || lexeme(next_ - 2).is("->");
  expect(")");

  if (!keeps_references) return operand->type;
  if (is_name) {
    const bool is_variable = symbol != nullptr && symbol->variable != nullptr && !symbol->is_member;
    return is_variable ? symbol->variable->type : operand->type;
  }
  using Kind = Expression::Kind;
  if (ends_in_member && operand->kind == Kind::part) {
    const Type& object = operand->operands[0]->type;
    const Field* field = object.is_record() ? object.record->find(last.text) : nullptr;
    if (field != nullptr) return field->type;
  }
  const bool is_assignment =
      operand->kind == Kind::assignment &&
      !(operand->operands.size() == 1 && operand->pattern.starts_with("($0"));
  const Operand last_evaluated = operand->kind == Kind::comma ? operand->operands[1] : operand;
  const bool is_lvalue =
      is_assignment || (make_.lvalue(last_evaluated)->space && !lexeme(first).is("+"));
  if (!is_lvalue) return operand->type;
  Type reference = pointer_to(operand->type, SpaceVariable{}, operand->at);
  reference.is_reference = true;
  return reference;
}

Type Parser::enum_specifier() {
  take();
  const bool is_scoped = accept("class") || accept("struct");
  const std::string tag = peek().is_identifier() ? take().text : "";
  const Position at = here();
  const bool is_fixed = accept(":");
  Type type = is_fixed ? unqualified(specifiers().type) : int_type();
  if (!type.is_integral()) throw Refusal{at, "an enumeration needs an integer type"};
  if (!accept("{")) {
    const Symbol* known = scope_->find(tag);
    return known != nullptr && known->type ? *known->type : type;
  }
  Scope* const outer = scope_;
  Scope* const members = scope_ = file_.add_scope(outer);
  for (std::uint64_t next = 0; !accept("}"); ++next) {
    const std::string name = identifier();
    if (accept("=")) {
      const Constant given = integer_constant_expression();
      next = given.bits;
      const bool fits = integer_constant(next, type).bits == next;
      if (!is_fixed && !fits) type = common_type(type, given.type);
    }
    members->symbols[name].constant = integer_constant(next, type);
    if (!is_scoped) outer->symbols[name] = members->symbols[name];
    if (!peek().is("}")) expect(",");
  }
  scope_ = outer;
  outer->symbols[tag] = {.type = type, .members = members};
  return type;
}

Declarator Parser::declarator(Type type, bool is_named) {
  const Nested nested{*this};
  type = with_fresh_spaces(type);
  while (true) {
    Specifiers ignored;
    if (type.is_reference && next_is({"&", "&&"})) {
      take();
    } else if (next_is({"*", "&", "&&"})) {
      type = pointer_to(type, SpaceVariable{}, here());
      type.is_reference = !take().is("*");
    } else if (next_is({"__restrict__", "__restrict"})) {
      take();
      type.is_restrict = type.is_pointer();
    } else if (next_is({"const", "volatile"})) {
      const bool is_const = take().is("const");
      type = qualified(type, is_const, !is_const);
    } else if (!attribute(ignored)) {
      break;
    }
  }
  if (peek().is("(") && (peek(1).is("*") || peek(1).is("&")) &&
      (is_named || !peek(2).is_identifier() || peek(3).is(")"))) {
    // In `(*rows)[4]` what follows the parentheses applies first.
    const std::size_t inside = next_ + 1;
    next_ = after_group(next_);
    if (peek().is("(")) throw Refusal{here(), "OpenCL has no pointers to functions"};
    if (is_named || peek().is("[")) {
      type = array_suffixes(type);
      const std::size_t end = std::exchange(next_, inside);
      Declarator inner = declarator(type, is_named);
      expect(")");
      next_ = end;
      return inner;
    }
    next_ = inside - 1;
  }
  Declarator declared{.at = here(), .index = next_};
  if (is_named && peek().is_identifier()) declared.name = take().text;
  if (is_named && peek().is("(") && declared.name.empty() && peek(1).is_identifier() &&
      peek(2).is(")")) {
    declared.name = peek(1).text;
    next_ += 3;
  }
  if (declared.name == "operator") {
    while (!peek().is("(")) declared.name += take().text;
  }
  declared.type = array_suffixes(type);
  return declared;
}

Type Parser::array_suffixes(const Type& element) {
  const Position at = here();
  if (peek(1).is("[") || !accept("[")) return element;
  const Nested nested{*this};
  const bool is_open = peek().is("]");
  const std::size_t length = is_open ? 0 : size_expression();
  if (!is_open && length == 0) throw Refusal{at, "an array cannot have a length of 0"};
  expect("]");
  return array_of(array_suffixes(element), length, at);
}

Type Parser::type_name() {
  return declarator(specifiers().type, false).type;
}

}  // namespace weft::source::cuda
