// The interpreter's types and declarations.
#include <algorithm>
#include <cmath>

#include <weft/type.hpp>

#include "source/bounds/interpreter.hpp"

namespace weft::source::bounds {
namespace {

using Kind = Layout::Kind;

constexpr std::array<std::string_view, 17> qualifier_words{
    "const",    "volatile", "restrict",  "static",     "extern",    "inline",
    "kernel",   "global",   "local",     "constant",   "private",   "generic",
    "register", "pipe",     "read_only", "write_only", "read_write"};

/// `__local` and `__restrict__` without their underscores.
std::string_view bare(std::string_view word) {
  if (!word.starts_with("__")) return word;
  word.remove_prefix(2);
  return word.ends_with("__") ? word.substr(0, word.size() - 2) : word;
}

bool is_qualifier(const Token& token) {
  return std::ranges::count(qualifier_words, bare(token.text)) > 0;
}

bool is_attribute(const Token& token) {
  return token.text.starts_with("__attribute") || token.is("_Pragma");
}

double round_up(double bytes, double alignment) {
  return std::ceil(bytes / alignment) * alignment;
}

Layout layout_of(Type type) {
  const auto bytes = static_cast<double>(type.bytes);
  if (!is_integer(type.scalar)) return {Kind::real, bytes, bytes};
  if (type.lanes > 1) return {Kind::vector, bytes, bytes};
  const bool is_signed = to_string(type).front() != 'u';
  const double count = bytes < 4 ? std::exp2(8 * bytes) : infinity;
  return {Kind::integer, bytes, bytes,
          is_signed ? Interval{-count / 2, count / 2 - 1} : Interval{0, count - 1}};
}

}  // namespace

const Layout* Interpreter::make_type(Layout layout) {
  return &types_.emplace_back(std::move(layout));
}

const Layout* Interpreter::pointer_to(const Layout* element) {
  return make_type({.kind = Kind::pointer, .bytes = 8, .alignment = 8, .element = element});
}

/// Null if it is none. `name` must outlive the interpreter.
const Layout* Interpreter::built_in_type(std::string_view name) {
  if (const auto known = built_in_types_.find(name); known != built_in_types_.end()) {
    return known->second;
  }
  std::string_view plain = name.starts_with("atomic_") ? name.substr(7) : name;
  if (plain == "size_t" || plain == "uintptr_t") plain = "ulong";
  if (plain == "ptrdiff_t" || plain == "intptr_t") plain = "long";
  const Layout* type = nullptr;
  if (const auto number = parse_type(plain)) type = make_type(layout_of(*number));
  if (name == "bool") type = make_type({.kind = Kind::integer, .range = {0, 1}});
  if (name == "void") type = make_type({});
  return built_in_types_[name] = type;
}

bool Interpreter::starts_type(std::size_t ahead) {
  const Token& word = peek(ahead);
  if (word.kind != Token::Kind::identifier) return false;
  if (const auto symbol = find_symbol(word.text)) return symbols_[*symbol].is_type;
  return is_qualifier(word) || built_in_type(word.text) != nullptr || word.is("typedef") ||
         word.is("struct") || word.is("union") || word.is("enum") || word.is("unsigned") ||
         word.is("signed") || bare(word.text) == "typeof";
}

/// Passes qualifiers and attributes, and says whether `local` was among them.
bool Interpreter::qualifiers() {
  bool is_local = false;
  while (is_qualifier(peek()) || is_attribute(peek())) {
    const Token& word = next();
    is_local = is_local || bare(word.text) == "local";
    if (is_attribute(word)) skip_item();
  }
  return is_local;
}

/// What a declaration's names have in common.
Interpreter::Symbol Interpreter::specifiers() {
  const Nested nested{*this};
  Symbol common;
  bool is_unsigned = false;
  while (true) {
    common.is_local = qualifiers() || common.is_local;
    if (accept("typedef")) {
      common.is_type = true;
    } else if (peek().is("unsigned") || peek().is("signed")) {
      is_unsigned = next().is("unsigned");
      if (common.type == nullptr) common.type = built_in_type("int");
    } else if (peek().is("struct") || peek().is("union")) {
      common.type = record();
    } else if (accept("enum")) {
      common.type = enumeration();
    } else if (const Layout* number = built_in_type(peek().text)) {
      // As in `short int`.
      if (!next().is("int") || common.type == nullptr) common.type = number;
    } else if (common.type != nullptr) {
      break;
    } else if (bare(peek().text) == "typeof") {
      throw Lost{};
    } else if (const auto named = find_symbol(next().text)) {
      common.type = symbols_[*named].type;
      common.is_local = common.is_local || symbols_[*named].is_local;
    } else {
      common.type = make_type({});  // An image, an event, or another of the driver's.
    }
  }
  if (is_unsigned && common.type->range.low < 0) {
    Layout type = *common.type;
    type.range = {0, 2 * type.range.high + 1};
    common.type = make_type(std::move(type));
  }
  return common;
}

const Layout* Interpreter::record() {
  const bool is_union = next().is("union");
  qualifiers();
  Layout* unnamed = nullptr;
  Layout*& type = peek().is("{") ? unnamed : tags_[next().text];
  if (type == nullptr) type = &types_.emplace_back();
  if (!accept("{")) return type;

  Layout whole{.bytes = 0};
  while (!accept("}")) {
    const Symbol common = specifiers();
    do {
      const Symbol field = declarator(common);
      const double offset = is_union ? 0 : round_up(whole.bytes, field.type->alignment);
      whole.members[field.name] = {offset, field.type};
      for (const auto& [name, inner] : field.type->members) {
        if (field.name.empty()) whole.members[name] = {offset + inner.offset, inner.layout};
      }
      whole.bytes = std::max(whole.bytes, offset + field.type->bytes);
      whole.alignment = std::max(whole.alignment, field.type->alignment);
    } while (accept(","));
    expect(";");
  }
  whole.bytes = round_up(whole.bytes, whole.alignment);
  *type = std::move(whole);
  return type;
}

const Layout* Interpreter::enumeration() {
  const Layout* type = built_in_type("int");
  if (!peek().is("{")) next();
  if (!accept("{")) return type;
  for (Value value = Value::of(0); !accept("}"); value = apply("+", value, Value::of(1))) {
    const std::string_view name = next().text;
    if (accept("=")) value = value_of(conditional());
    add_symbol({name, type}, value);
    accept(",");
  }
  return type;
}

/// The name may be missing. In a pointer, `is_local` is about what it points to.
Interpreter::Symbol Interpreter::declarator(Symbol symbol) {
  const Nested nested{*this};
  for (; accept("*"); qualifiers()) symbol.type = pointer_to(symbol.type);
  const std::size_t inner = at_ + 1;
  const bool is_nested = peek().is("(");
  if (is_nested) skip_item();
  if (!is_nested && peek().kind == Token::Kind::identifier) symbol.name = next().text;
  if (peek().is("(")) {
    symbol.parameters = at_;
    skip_item();
  }
  symbol.type = dimensions(symbol.type);
  qualifiers();
  if (!is_nested) return symbol;
  const std::size_t end = std::exchange(at_, inner);
  symbol = declarator(symbol);
  at_ = end;
  return symbol;
}

const Layout* Interpreter::dimensions(const Layout* element) {
  if (!accept("[")) return element;
  const Nested nested{*this};
  const Interval size = peek().is("]") ? Interval{} : expression().range;
  expect("]");
  element = dimensions(element);
  const double count = size.is_single() ? std::max(size.low, 0.0) : 0;
  return make_type({Kind::array, count * element->bytes, element->alignment, {}, element, count});
}

const Layout* Interpreter::type_name() {
  return declarator(specifiers()).type;
}

/// For a list, any of its values.
Value Interpreter::initializer() {
  if (!accept("{")) return value_of(assignment());
  const Nested nested{*this};
  Value any = Value::of(0);
  while (!accept("}")) {
    if (peek().is(".") || peek().is("[")) {
      while (!accept("=")) skip_item();
    }
    any = join(any, initializer());
    accept(",");
  }
  return any;
}

void Interpreter::declaration() {
  const Symbol common = specifiers();
  while (!accept(";")) {
    Symbol symbol = declarator(common);
    if (symbol.parameters && peek().is("{")) {
      functions_.emplace(symbol.name, *symbol.parameters);
      return skip_item();
    }
    if (symbol.name.empty()) throw Lost{};
    const Layout* element = symbol.type;
    while (element->kind == Kind::array) element = element->element;
    if (symbol.is_local && element->kind != Kind::pointer && !symbol.is_type &&
        !symbol.parameters && frame_ != nullptr) {
      symbol.array = local_array(symbol.name, symbol.type->bytes);
    }
    if (!symbol.parameters) {
      const std::size_t variable = add_symbol(symbol, Value::uninitialised());
      if (accept("=")) store({.pointee = symbol.type, .variable = variable}, initializer());
    }
    accept(",");
  }
}

/// A declaration that is not understood matters only to the kernels that use it.
void Interpreter::read_program() {
  while (peek().kind != Token::Kind::end) {
    const std::size_t start = at_;
    steps_ = 0;
    try {
      if (!accept(";")) declaration();
    } catch (const Lost&) {
      frame_ = nullptr;
      at_ = start;
      steps_ = 0;
      while (at_ + 2 < tokens_.size() && !peek().is(";") && !peek().is("{")) {
        at_ = std::max(at_, closers_[at_]) + 1;
      }
      at_ = std::min(std::max(at_, closers_[at_]) + 1, tokens_.size() - 1);
      has_unread_code_ = true;
    }
  }
}

}  // namespace weft::source::bounds
