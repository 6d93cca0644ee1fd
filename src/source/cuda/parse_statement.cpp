// The part of Parser that reads statements.
#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "source/cuda/parser.hpp"

namespace weft::source::cuda {
namespace {

// The arms of a chain of `else if` that are nested in each other.
constexpr std::size_t max_nested_arms = 12;

}  // namespace

Statement* Parser::routine_body() {
  Statement* body = block();
  routine_->end = lexeme(next_ - 1).at;
  for (const Statement* jump : gotos_) {
    if (labels_.contains(jump->text)) continue;
    throw Refusal{jump->at, fmt::format("there is no label '{}'", jump->text)};
  }
  return body;
}

Statement* Parser::statement() {
  const Nested nested{*this};
  const Position at = here();
  if (peek().is("[") && peek(1).is("[")) next_ = after_group(next_);
  if (accept(";")) return module_.add(Statement{.at = at});
  if (peek().is("{")) return block();
  if (peek().is(unroll_pragma)) return unrolled_loop();
  if (next_is({"for", "while", "do"})) return loop();
  if (peek().is("switch")) return selection();
  if (next_is({"break", "continue", "goto", "return"})) return jump();
  if (next_is({"case", "default"}) || (peek().is_identifier() && peek(1).is(":")))
    return labelled();
  if (peek().is("if")) return if_statement();
  const Operand evaluated = expression();
  expect(";");
  return module_.add(
      Statement{.kind = Statement::Kind::expression, .at = at, .expression = evaluated});
}

// Every pass recurses into an `else`, as the driver's compiler does, so a long chain is cut into
// short ones that follow each other. Each sets a flag if none of its arms is taken, and the next
// clears it. The flag is thus clear in every arm, however a thread has come there.
Statement* Parser::if_statement() {
  const Position at = here();
  Operand goes_on = nullptr;
  Statement* const first = branch(max_nested_arms, goes_on);
  if (goes_on == nullptr) return first;
  Statement whole{.at = at, .body = {first}};
  while (const Operand has_gone_on = std::exchange(goes_on, nullptr)) {
    const Operand clear = make_.assign("=", has_gone_on, make_.zero(bool_type(), at), at);
    Statement rest{.at = here()};
    rest.body = {
        module_.add(Statement{.kind = Statement::Kind::expression, .at = at, .expression = clear}),
        branch(max_nested_arms, goes_on)};
    whole.body.push_back(
        module_.add(Statement{.kind = Statement::Kind::branch,
                              .at = at,
                              .expression = has_gone_on,
                              .body = {module_.add(rest), module_.add(Statement{.at = at})}}));
  }
  return module_.add(std::move(whole));
}

// If the arms run out before the chain does, stops at the next `if` and makes the flag `goes_on`.
Statement* Parser::branch(std::size_t arms_left, Operand& goes_on) {
  const Position at = take().at;
  accept("constexpr");
  expect("(");
  // What the parentheses declare lives in a block round the branch.
  Statement whole{.at = at};
  scope_ = file_.add_scope(scope_);
  const std::size_t end = after_group(next_ - 1);
  std::size_t clause_end = next_;
  while (clause_end < end && !lexeme(clause_end).is(";")) ++clause_end;
  if (clause_end < end) block_item(whole.body);
  Statement branch{.kind = Statement::Kind::branch, .at = at};
  if (starts_type() && !peek(1).is("(") && !peek(1).is("{") && !peek(1).is("::")) {
    const Specifiers specified = specifiers();
    const Declarator declared = declarator(specified.type, true);
    if (!next_is({"=", "{"})) expected("'='");
    if (Statement* local = declare_object(specified, declared)) whole.body.push_back(local);
    branch.expression = make_.condition(Parser{file_, declared.index, scope_, routine_}.named());
  } else {
    branch.expression = make_.condition(expression());
  }
  expect(")");
  branch.body.push_back(scoped_statement());
  Statement* otherwise = module_.add(Statement{.at = at});
  // What this arm has declared must stay in scope for the rest of the chain.
  if (peek().is("else") && peek(1).is("if") && scope_->symbols.empty()) {
    const Nested nested{*this};
    take();
    if (arms_left > 1) {
      otherwise->body.push_back(this->branch(arms_left - 1, goes_on));
    } else {
      goes_on = make_.temporary(bool_type(), at);
      const Operand set = make_.assign("=", goes_on, make_.constant(integer_constant(1), at), at);
      otherwise->body.push_back(
          module_.add(Statement{.kind = Statement::Kind::expression, .at = at, .expression = set}));
    }
  } else if (accept("else")) {
    otherwise = scoped_statement();
  }
  branch.body.push_back(otherwise);
  scope_ = scope_->parent;
  if (whole.body.empty()) return module_.add(std::move(branch));
  whole.body.push_back(module_.add(std::move(branch)));
  return module_.add(std::move(whole));
}

// Always gives a block, in a scope of its own.
Statement* Parser::scoped_statement() {
  if (peek().is("{")) return block();
  Statement* single = module_.add(Statement{.at = here()});
  scope_ = file_.add_scope(scope_);
  do {
    block_item(single->body);
  } while (!single->body.empty() && (single->body.back()->kind == Statement::Kind::label ||
                                     single->body.back()->kind == Statement::Kind::case_label));
  scope_ = scope_->parent;
  return single;
}

Statement* Parser::block() {
  Statement* compound = module_.add(Statement{.at = here()});
  expect("{");
  scope_ = file_.add_scope(scope_);
  while (!accept("}")) block_item(compound->body);
  scope_ = scope_->parent;
  return compound;
}

void Parser::block_item(std::vector<Statement*>& statements) {
  if (alias_or_assertion()) return;
  // As at file scope, one outside the subset matters only if it is used.
  if (peek().is("typedef")) return declaration_or_host_code();
  if (peek().is("[") && peek(1).is("[")) next_ = after_group(next_);
  const bool is_functional_cast = peek(1).is("(") && !peek(2).is("*") && !peek(2).is("&") &&
                                  !peek().text.starts_with("__") &&
                                  !next_is({"alignas", "decltype"});
  if (is_functional_cast || !starts_type()) return statements.push_back(statement());

  const Specifiers specified = specifiers();
  if (peek().is(";") && specified.is_untagged) {
    if (Statement* declaration = anonymous_union(specified)) statements.push_back(declaration);
  }
  if (accept(";")) return;
  do {
    Statement* declaration = declare_object(specified, declarator(specified.type, true));
    if (declaration != nullptr) statements.push_back(declaration);
  } while (accept(","));
  expect(";");
}

Operand Parser::parenthesised_condition() {
  expect("(");
  const Operand test = make_.condition(expression());
  expect(")");
  return test;
}

void Parser::enclose(Statement* construct) {
  enclosing_.push_back(construct);
  construct->body.push_back(scoped_statement());
  enclosing_.pop_back();
}

// A `for` becomes a block that holds its first clause and then the loop.
Statement* Parser::loop(const std::string& pragma) {
  Statement* loop =
      module_.add(Statement{.kind = Statement::Kind::loop, .at = here(), .text = pragma});
  if (accept("while")) {
    loop->expression = parenthesised_condition();
    enclose(loop);
    return loop;
  }
  if (accept("do")) {
    loop->kind = Statement::Kind::do_loop;
    enclose(loop);
    expect("while");
    loop->expression = parenthesised_condition();
    expect(";");
    return loop;
  }
  take();
  expect("(");
  std::size_t clause_end = next_;
  while (lexeme(clause_end).text.find_first_of(";:?=") != 0 && clause_end < next_ + 8) ++clause_end;
  if (lexeme(clause_end).is(":")) {
    throw Refusal{loop->at, "a range-based for is not supported: use an index"};
  }
  Statement* whole = module_.add(Statement{.at = loop->at});
  scope_ = file_.add_scope(scope_);
  block_item(whole->body);
  loop->expression =
      make_.condition(peek().is(";") ? make_.constant(integer_constant(1), here()) : expression());
  expect(";");
  if (!peek().is(")")) loop->step = expression();
  expect(")");
  enclose(loop);
  scope_ = scope_->parent;
  whole->body.push_back(loop);
  return whole;
}

Statement* Parser::unrolled_loop() {
  take();
  std::string pragma = "#pragma unroll";
  if (!peek().is(";")) {
    // nvcc ignores a count that makes no sense.
    const std::uint64_t count = integer_constant_expression().bits;
    pragma = count > 0 && count < 1U << 16 ? fmt::format("{} {}", pragma, count) : "";
  }
  expect(";");
  return next_is({"for", "while", "do"}) ? loop(pragma) : module_.add(Statement{.at = here()});
}

Statement* Parser::selection() {
  Statement* choice = module_.add(Statement{.kind = Statement::Kind::selection, .at = take().at});
  expect("(");
  const Operand subject = expression();
  if (!subject->type.is_integral()) throw Refusal{subject->at, "a switch needs an integer"};
  choice->expression = make_.convert(subject, promoted(subject->type));
  expect(")");
  enclose(choice);
  return choice;
}

Statement* Parser::labelled() {
  const Lexeme& word = take();
  Statement label{.kind = Statement::Kind::label, .at = word.at, .text = word.text};
  if (word.is("case") || word.is("default")) {
    const auto owner = std::find_if(enclosing_.rbegin(), enclosing_.rend(), [](Statement* open) {
      return open->kind == Statement::Kind::selection;
    });
    if (owner == enclosing_.rend()) throw Refusal{word.at, "this label is not in a switch"};
    label.kind = Statement::Kind::case_label;
    label.target = *owner;
    if (word.is("case")) {
      label.expression = make_.convert(make_.constant(integer_constant_expression(), word.at),
                                       label.target->expression->type);
    }
  }
  expect(":");
  labels_.insert(word.text);
  return module_.add(std::move(label));
}

Statement* Parser::jump() {
  const Lexeme& word = take();
  if (word.is("return")) return return_statement(word.at);
  Statement& jump = *module_.add(Statement{.kind = Statement::Kind::go_to, .at = word.at});
  if (word.is("goto")) {
    jump.text = identifier();
    gotos_.push_back(&jump);
  } else {
    const auto target = std::find_if(enclosing_.rbegin(), enclosing_.rend(), [&](Statement* open) {
      return word.is("break") || open->kind != Statement::Kind::selection;
    });
    if (target == enclosing_.rend()) {
      throw Refusal{word.at, fmt::format("this '{}' is not in a loop", word.text)};
    }
    jump.kind = word.is("break") ? Statement::Kind::break_out : Statement::Kind::continue_loop;
    jump.target = *target;
  }
  expect(";");
  return &jump;
}

Statement* Parser::return_statement(Position at) {
  Operand result = peek().is(";") ? nullptr : peek().is("{") ? value_or_braces() : expression();
  expect(";");
  Type& type = routine_->result;
  const bool has_value =
      result != nullptr && (!result->type.is_void() || result->kind == Expression::Kind::list);
  if (has_value) type = deduce(type, *result);
  if (type.kind == Type::Kind::deduced) type = {};
  if (has_value == type.is_void()) {
    throw Refusal{at, fmt::format("'{}' returns '{}'", routine_->name, to_string(type))};
  }
  if (type.is_reference) {
    result = make_.lvalue(result);
    if (!result->space || !same_type(result->type, *type.element)) {
      throw Refusal{at, "this returns a reference to a temporary"};
    }
  }
  Statement* leave = module_.add(Statement{.kind = Statement::Kind::return_value, .at = at});
  if (has_value) leave->expression = make_.convert(result, type);
  if (has_value || result == nullptr) return leave;
  Statement* effect =
      module_.add(Statement{.kind = Statement::Kind::expression, .at = at, .expression = result});
  return module_.add(Statement{.at = at, .body = {effect, leave}});
}

}  // namespace weft::source::cuda
