// The part of Parser that reads file scope, where device code lies among host code in any C++.
// Each declaration is first delimited by its brackets alone and then tried. One that fails
// matters only if it is a kernel, or once a kernel needs it.
#include <algorithm>

#include <fmt/core.h>

#include "source/cuda/parser.hpp"

namespace weft::source::cuda {
namespace {

bool takes_parentheses(const Lexeme& word) {
  return word.is("__attribute__") || word.is("__align__") || word.is("__builtin_align__") ||
         word.is("alignas") || word.is("__declspec") || word.is("__launch_bounds__") ||
         word.is("decltype") || word.is("__typeof__") || word.is("__maxnreg__");
}

// Whether it follows the parenthesis of a declarator such as `(*rows)[4]`.
bool starts_declarator(const Lexeme& word) {
  return word.is("*") || word.is("&");
}

bool is_declarator_end(const Lexeme& word) {
  return word.is(")") || word.is("(") || word.is("[");
}

bool has_same_parameters(const Function& a, const Function& b) {
  return std::ranges::equal(a.parameters, b.parameters, [](const auto& x, const auto& y) {
    return same_type(x.type, y.type) &&
           to_string(unqualified(x.type)) == to_string(unqualified(y.type));
  });
}

}  // namespace

void Parser::declarations(std::size_t end) {
  const Nested nested{*this};
  while (next_ < end) {
    if (accept(";")) continue;
    if (peek().is("}")) {
      if (file_.nesting > 1) return;
      throw Refusal{here(), "this '}' closes nothing"};
    }
    if (peek().is("inline") && peek(1).is("namespace")) take();
    if (peek().is("extern") && peek(1).kind == Token::Kind::string && peek(2).is("{")) {
      next_ += 3;
      declarations(end);
      expect("}");
    } else if (peek().is("namespace") && !peek(2).is("=")) {
      namespace_definition(end);
    } else {
      declaration_or_host_code();
    }
  }
}

void Parser::namespace_definition(std::size_t end) {
  Scope* const outer = scope_;
  const bool is_inline = lexeme(next_ - 1).is("inline");
  take();
  while (peek().is_identifier()) {
    Symbol& symbol = scope_->symbols[take().text];
    if (symbol.members == nullptr) symbol.members = file_.add_scope(scope_);
    // Host code may add to `std`, which must go on naming CUDA's functions.
    if (lexeme(next_ - 1).is("std")) symbol.members = file_.runtime;
    scope_ = symbol.members;
    accept("::");
  }
  if (is_inline) outer->imports.push_back(scope_);
  expect("{");
  declarations(end);
  expect("}");
  scope_ = outer;
}

std::size_t Parser::end_of_declaration() const {
  bool has_parameters = false;
  for (std::size_t index = next_;;) {
    const Lexeme& word = lexeme(index);
    if (word.kind == Token::Kind::end || word.is("}")) return index;
    if (word.is(";")) return index + 1;
    // The call of a macro from a header that was dropped may lack a semicolon.
    if (has_parameters && word.is("__global__")) return index;
    if (!word.is("(") && !word.is("{")) {
      ++index;
      continue;
    }
    has_parameters |= word.is("(") && !takes_parentheses(lexeme(index - 1));
    index = after_group(index);
    if (word.is("{") && has_parameters && !lexeme(index).is(",") && !lexeme(index).is("{")) {
      return index;
    }
  }
}

void Parser::declaration_or_host_code() {
  const std::size_t start = next_;
  const std::size_t end = end_of_declaration();
  Scope* const scope = scope_;
  try {
    file_declaration();
  } catch (const Refusal& refusal) {
    scope_ = scope;
    skip_declaration(start, end, refusal);
  }
  next_ = end;
}

// Notes, on each name that it seems to declare, why a declaration was skipped.
void Parser::skip_declaration(std::size_t start, std::size_t end, const Refusal& refusal) {
  const auto mentions = [&](std::string_view word) {
    const auto first = file_.lexemes.all.begin();
    return std::any_of(first + static_cast<std::ptrdiff_t>(start),
                       first + static_cast<std::ptrdiff_t>(end),
                       [&](const Lexeme& lexeme) { return lexeme.is(word); });
  };
  if (mentions("__global__")) return skip_kernel(start, end, refusal);
  const bool is_device = mentions("__device__") || mentions("__constant__");
  if (is_device) file_.survey.skipped.push_back(refusal);
  const bool is_for_host = !is_device && !mentions("constexpr");

  bool is_initializer = false;
  std::size_t open_angles = 0;
  for (std::size_t index = start; index < end;) {
    const Lexeme& word = lexeme(index);
    const Lexeme& after = lexeme(index + 1);
    if (word.is("(") && starts_declarator(after) && !is_initializer && open_angles == 0) {
      while (!lexeme(index).is(")") && !is_declarator_end(lexeme(index + 1)) && index < end)
        ++index;
      return note_skipped_name(index, false, refusal);
    }
    if (word.is("(") || word.is("{") || word.is("[")) {
      index = after_group(index);
      continue;
    }
    if (word.is("<") && !is_initializer && !lexeme(index - 1).is("operator")) ++open_angles;
    if (open_angles != 0) {
      if (word.is(">") || word.is(">>")) open_angles -= std::min(open_angles, word.text.size());
      ++index;
      continue;
    }
    if (word.is("=") || word.is(",")) is_initializer = word.is("=");
    const Lexeme& before = lexeme(index - 1);
    // As in `size_t (*read)(void*)` or `struct Tile : Shape {`, where a type is only used.
    const bool is_used = before.is("::") || before.is(":") || before.is("public") ||
                         before.is("private") || before.is("protected") ||
                         (after.is("(") && (starts_declarator(lexeme(index + 2)) ||
                                            Parser{file_, index, scope_}.starts_type()));
    const std::string_view ends = before.is("class") ? "{:;" : "(=;,[{:";
    const bool is_declared = word.is_identifier() && !is_initializer && !takes_parentheses(word) &&
                             !is_used && after.text.size() == 1 &&
                             after.text.find_first_of(ends) == 0;
    if (is_declared) note_skipped_name(index, after.is("(") && is_for_host, refusal);
    if (after.is("(") && (is_declared || before.is("::"))) return;
    ++index;
  }
}

void Parser::note_skipped_name(std::size_t index, bool is_host_function, const Refusal& refusal) {
  const Lexeme& word = lexeme(index);
  if (!word.is_identifier()) return;
  Symbol& symbol = scope_->symbols[word.text];
  if (is_host_function) {
    symbol.is_host_only = true;
    return;
  }
  if (symbol.tag != nullptr && !symbol.tag->is_complete) symbol.type.reset();
  if (!symbol.refusal) symbol.refusal = refusal;
}

// Only a definition is listed, and not a prototype or a template's instantiation.
void Parser::skip_kernel(std::size_t start, std::size_t end, const Refusal& refusal) {
  if (lexeme(end - 1).is(";")) return file_.survey.skipped.push_back(refusal);
  std::size_t index = start;
  while (!lexeme(index).is("__global__")) ++index;
  const auto is_name = [&] {
    return lexeme(index).is_identifier() && !takes_parentheses(lexeme(index)) &&
           (lexeme(index + 1).is("(") || lexeme(index + 1).is("<"));
  };
  while (index < end && !is_name()) index = lexeme(index).is("(") ? after_group(index) : index + 1;
  file_.survey.kernels.push_back({index < end ? lexeme(index).text : "", refusal});
}

void Parser::file_declaration() {
  if (alias_or_assertion()) return;
  const Specifiers specified = specifiers();
  if (accept(";")) return;
  do {
    const Declarator declared = declarator(specified.type, true);
    if (peek().is("::")) return define_member(specified, declared);
    if (peek().is("(") && !specified.is_typedef) return function_declaration(specified, declared);
    declare_object(specified, declared);
  } while (accept(","));
  expect(";");
}

// As in `const int Config::rows = 4;`, where `outer` has taken `Config` for the name.
void Parser::define_member(const Specifiers& specifiers, const Declarator& outer) {
  const Symbol* owner = scope_->find(outer.name);
  Scope* const home = owner != nullptr ? owner->inside() : nullptr;
  take();
  const Declarator declared = declarator(outer.type, true);
  if (home == nullptr || next_is({"::", "("})) {
    throw Refusal{declared.at, "define this inside its namespace or struct"};
  }
  if (next_is({"=", "{"})) Parser{file_, next_, home}.declare_object(specifiers, declared);
}

void Parser::function_declaration(const Specifiers& specifiers, const Declarator& declarator) {
  if (!specifiers.is_global && !specifiers.is_device && !specifiers.is_constexpr) {
    scope_->symbols[declarator.name].is_host_only = true;
    return;
  }
  Function function{.name = declarator.name,
                    .at = declarator.at,
                    .result = declarator.type,
                    .is_kernel = specifiers.is_global,
                    .is_constexpr = specifiers.is_constexpr,
                    .scope = scope_,
                    .declared = declarator.index};
  expect("(");
  if (peek().is("void") && peek(1).is(")")) take();
  while (!accept(")")) {
    if (!function.parameters.empty() && !accept(",")) expected("',' or ')'");
    function.parameters.push_back(parameter());
  }
  Specifiers trailing = specifiers;
  while (accept("noexcept") || attribute(trailing)) continue;
  if (accept("->")) function.result = type_name();
  function.max_block_items = trailing.max_block_items;
  if (function.is_kernel && !function.result.is_void()) {
    throw Refusal{function.at, "a kernel must return void"};
  }
  if (function.result.is_array()) throw Refusal{function.at, "a function cannot return an array"};
  if (!next_is({"{", ";"})) expected("'{' or ';'");
  if (peek().is("{")) function.body = next_;

  std::vector<Function*>& overloads = scope_->symbols[function.name].functions;
  const auto earlier = std::ranges::find_if(overloads, [&](const Function* other) {
    return has_same_parameters(*other, function) && !(other->body && function.body);
  });
  if (earlier == overloads.end()) {
    overloads.push_back(&file_.functions.emplace_back(std::move(function)));
  } else if (function.body) {
    function.declared = (*earlier)->declared;
    function.max_block_items = std::max(function.max_block_items, (*earlier)->max_block_items);
    for (std::size_t i = 0; i < function.parameters.size(); ++i) {
      auto& fallback = function.parameters[i].fallback;
      if (!fallback) fallback = (*earlier)->parameters[i].fallback;
    }
    **earlier = std::move(function);
  }
}

Function::Parameter Parser::parameter() {
  if (peek().is("...")) throw Refusal{here(), "variadic functions are not supported"};
  Specifiers specified = specifiers();
  Declarator declared = declarator(specified.type, true);
  while (attribute(specified)) continue;
  if (declared.type.is_array()) {
    declared.type = pointer_to(*declared.type.element, SpaceVariable{}, declared.at);
  }
  const Type* base = &declared.type;
  while (base->element) base = base->element.get();
  if (base->kind == Type::Kind::deduced) {
    throw Refusal{declared.at, std::string{why_unsupported("template")}};
  }
  if (declared.type.is_void()) throw Refusal{declared.at, "a parameter cannot be void"};
  Function::Parameter parameter{declared.name, declared.type, declared.at, specified.spelling};
  if (declared.type.is_pointer() && !specified.type.is_pointer()) parameter.spelling += '*';
  if (accept("=")) {
    parameter.fallback = next_;
    while (!next_is({",", ")"})) skip_group_or_lexeme();
  }
  return parameter;
}

}  // namespace weft::source::cuda
