// The part of Parser that declares variables, constants and aliases, at any scope.
#include <fmt/core.h>

#include "source/cuda/parser.hpp"

namespace weft::source::cuda {
namespace {

bool is_deduced(const Type& type) {
  return type.element ? is_deduced(*type.element) : type.kind == Type::Kind::deduced;
}

Type fill_in(const Type& declared, const Type& actual, Position at) {
  if (declared.kind == Type::Kind::deduced) {
    return qualified(with_fresh_spaces(actual), declared.is_const, declared.is_volatile);
  }
  if (!declared.is_pointer() || !(declared.is_reference || actual.is_pointer())) {
    throw Refusal{
        at, fmt::format("cannot deduce '{}' from '{}'", to_string(declared), to_string(actual))};
  }
  const Type& inner = declared.is_reference ? actual : *actual.element;
  Type pointer = pointer_to(fill_in(*declared.element, inner, at), SpaceVariable{}, at);
  pointer.is_reference = declared.is_reference;
  return pointer;
}

bool is_assignment_or_step(const Lexeme& word) {
  const bool is_comparison = word.is("==") || word.is("!=") || word.is("<=") || word.is(">=");
  return word.kind == Token::Kind::punctuator &&
         ((word.text.ends_with('=') && !is_comparison) || word.is("++") || word.is("--"));
}

}  // namespace

Type deduce(const Type& declared, const Expression& initial) {
  if (!is_deduced(declared)) return declared;
  const Type& given = initial.type;
  if (given.is_void()) throw Refusal{initial.at, "cannot deduce a type from this"};
  if (declared.is_reference) return fill_in(declared, given, initial.at);
  return fill_in(declared,
                 given.is_array() ? pointer_to(*given.element, SpaceVariable{}, initial.at)
                                  : unqualified(given),
                 initial.at);
}

bool Parser::alias_or_assertion() {
  const Position at = here();
  if (accept("static_assert")) {
    expect("(");
    const std::size_t end = after_group(next_ - 1);
    const Operand test = make_.condition(conditional());
    if (test->is_constant() && !test->value.is_true()) {
      const std::string failure =
          "static assertion failed" + (accept(",") ? ": " + peek().text : "");
      if (routine_ != nullptr) throw Refusal{at, failure};
      module_.report(Diagnostic::Severity::error, at, failure);
    }
    next_ = end;
  } else if (accept("namespace")) {
    const std::string alias = identifier();
    expect("=");
    const Name original = name();
    scope_->symbols[alias] = {
        .members = original.symbol != nullptr ? original.symbol->members : nullptr,
        .library = original.library};
  } else if (!accept("using")) {
    return false;
  } else if (accept("namespace")) {
    const Name original = name();
    if (!original.library.empty()) scope_->library = original.library;
    const Symbol* space = original.symbol;
    if (space != nullptr && space->members != nullptr) scope_->imports.push_back(space->members);
  } else if (peek(1).is("=")) {
    const std::string alias = identifier();
    take();
    const Type type = type_name();
    declare(alias, at).type = type;
  } else if (const Name original = name(); original.symbol != nullptr) {
    scope_->symbols[original.text] = Symbol{*original.symbol};
  } else if (!original.library.empty()) {
    scope_->symbols[original.text].library = original.library;
  }
  expect(";");
  return true;
}

Statement* Parser::declare_object(Specifiers specifiers, Declarator declarator) {
  if (declarator.name.empty()) expected("a name");
  while (attribute(specifiers)) continue;
  Type& type = declarator.type;
  const Position at = declarator.at;
  if (specifiers.is_typedef) {
    if (peek().is("(")) throw Refusal{at, "OpenCL has no pointers to functions"};
    if (specifiers.alignment != 0 &&
        !(type.is_record() && alignment_of(type, at) >= specifiers.alignment)) {
      throw Refusal{at, "an alignment on a typedef is not supported: put it after 'struct'"};
    }
    declare(declarator.name, at).type = type;
    return nullptr;
  }
  if (specifiers.is_constexpr) type = qualified(type, true, false);
  const bool is_device = specifiers.is_device || specifiers.is_constant || specifiers.is_shared;
  const bool is_known = innermost(type).is_const && next_is({"=", "{"});
  if (routine_ == nullptr && !is_device && !is_known) {
    declare(declarator.name, at).is_host_only = true;
    while (!next_is({",", ";"})) skip_group_or_lexeme();
    return nullptr;
  }

  const Operand initial = initializer(type);
  const bool is_open = specifiers.is_shared && specifiers.is_extern;
  if (!is_open) size_of(type, at);
  if (initial != nullptr && initial->is_constant() && type.is_arithmetic() && type.is_const &&
      !(specifiers.is_constant && may_change(declarator, initial, true))) {
    declare(declarator.name, at).constant = initial->value;
    return nullptr;
  }
  if (routine_ == nullptr || is_device || specifiers.is_static) {
    Variable*& variable = file_.statics[declarator.index];
    if (variable == nullptr)
      variable = module_.add(static_variable(specifiers, declarator, initial));
    declare(declarator.name, at).variable = variable;
    return nullptr;
  }

  if (type.is_reference && initial == nullptr) throw Refusal{at, "a reference needs a value"};
  Variable* variable = module_.add(
      Variable{.name = declarator.name, .type = type, .at = at, .alignment = specifiers.alignment});
  declare(declarator.name, at).variable = variable;
  const bool takes_defaults = initial == nullptr && has_defaults(type);
  return module_.add(Statement{.kind = Statement::Kind::declaration,
                               .at = at,
                               .expression = takes_defaults ? make_.zero(type, at) : initial,
                               .variable = variable});
}

// Completes the type too, where it has `auto` or an array's length is left out.
Operand Parser::initializer(Type& type) {
  const Position at = here();
  Operand initial = nullptr;
  if (accept("=") || peek().is("{")) {
    initial = value_or_braces();
  } else if (accept("(")) {
    initial = make_.braces(arguments(")"), at);
  } else {
    return nullptr;
  }
  const bool is_single = initial->kind == Expression::Kind::list && initial->type.is_void() &&
                         initial->operands.size() == 1;
  if (is_single && (is_deduced(type) || type.is_reference)) initial = initial->operands[0];
  type = deduce(type, *initial);
  initial = make_.convert(initial, type);
  if (type.is_array()) type = initial->type;
  return initial;
}

Variable Parser::static_variable(const Specifiers& specifiers, const Declarator& declarator,
                                 Operand initial) {
  const Position at = declarator.at;
  Variable variable{.name = declarator.name,
                    .type = declarator.type,
                    .at = at,
                    .alignment = specifiers.alignment};
  if (specifiers.is_shared) {
    if (initial != nullptr) throw Refusal{at, "a __shared__ variable cannot have an initial value"};
    variable.storage =
        specifiers.is_extern ? Variable::Storage::dynamic_shared : Variable::Storage::shared;
    variable.space = Space::shared;
    return variable;
  }
  const Type& item = innermost(variable.type);
  if (holds_pointer(item)) {
    throw Refusal{at, fmt::format("'{}' holds a pointer, which OpenCL 1.2 cannot keep outside a "
                                  "kernel: make it a parameter",
                                  variable.name)};
  }
  if (initial != nullptr && !is_constant_data(*initial)) {
    throw Refusal{at,
                  fmt::format("cannot work out the value of '{}' while compiling", variable.name)};
  }
  const bool is_fixed = item.is_const && !specifiers.is_constant;
  if (initial != nullptr &&
      (is_fixed || !may_change(declarator, initial, specifiers.is_constant))) {
    variable.storage = Variable::Storage::table;
    variable.space = Space::constant;
    variable.initializer = initial;
    return variable;
  }
  if (routine_ != nullptr) {
    throw Refusal{at, "OpenCL 1.2 has no static variables that change: pass a buffer instead"};
  }
  variable.storage = Variable::Storage::symbol;
  variable.space = specifiers.is_constant ? Space::constant : Space::global;
  variable.initializer = initial;
  if (specifiers.is_constant && variable.type.is_arithmetic()) {
    // A single number is passed as a value.
    variable.space = Space::thread;
    variable.type.is_const = true;
  }
  return variable;
}

// Whether the file may write to a variable: the host through cudaMemcpyToSymbol and its like, or a
// kernel. It goes by the lexemes, since the answer is needed before any body has been parsed. A
// write that it misses, through a pointer, is refused as one to constant memory.
bool Parser::may_change(const Declarator& declarator, Operand initial, bool by_host_only) const {
  // An array that is handed to a function is taken for a table, unless it starts as zeros.
  const bool is_blank =
      !any_expression(initial, [](const Expression& item) { return item.value.is_true(); });
  for (std::size_t use = next_; lexeme(use).kind != Token::Kind::end; ++use) {
    if (!lexeme(use).is(declarator.name) || lexeme(use - 1).is(".")) continue;
    for (std::size_t before = use - 2; before < use && before + 5 > use; --before) {
      const std::string& word = lexeme(before).text;
      if (word.find("ToSymbol") != word.npos || word.ends_with("GetSymbolAddress")) return true;
    }
    if (by_host_only) continue;
    std::size_t after = use + 1;
    const Type* type = &declarator.type;
    for (; lexeme(after).is("[") || lexeme(after).is(".");) {
      if (type->is_array()) type = type->element.get();
      after = lexeme(after).is(".") ? after + 2 : after_group(after);
    }
    const Lexeme& before = lexeme(use - 1);
    const bool is_operand =
        lexeme(use - 2).kind != Token::Kind::punctuator || lexeme(use - 2).is("]");
    if ((type->is_array() && is_blank) || is_assignment_or_step(lexeme(after)) || before.is("++") ||
        before.is("--") || (before.is("&") && !is_operand)) {
      return true;
    }
  }
  return false;
}

}  // namespace weft::source::cuda
