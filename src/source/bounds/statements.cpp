// The interpreter's control flow.
#include <utility>

#include "source/bounds/interpreter.hpp"

namespace weft::source::bounds {
namespace {

/// A loop is followed round by round while its test is sure to pass, as that of a tree over the
/// group is. That is exact where a fixed point is not, but takes longer.
constexpr std::size_t max_unrolled_rounds = 32;
constexpr std::size_t max_steps_to_unroll = 50'000;

}  // namespace

void Interpreter::statement() {
  const Nested nested{*this};
  while (peek().is("_Pragma") || peek().text.starts_with("__attribute")) {
    next();
    skip_item();
  }
  const Token& first = peek();
  const bool is_word = first.kind == Token::Kind::identifier;
  if (accept(";")) return;
  if (first.is("{")) return block();
  if (first.is("if")) return if_statement();
  if (first.is("switch")) return switch_statement();
  if (first.is("for") || first.is("while") || first.is("do")) return loop_statement();
  if (first.is("return") || first.is("break") || first.is("continue") || first.is("goto")) {
    return jump(next().text);
  }
  if (first.is("case") || (is_word && peek(1).is(":"))) {
    if (accept("case")) conditional();
    if (!peek().is(":")) next();
    expect(":");
    label(first.text);
    return statement();
  }
  if (first.is("asm") || first.text.starts_with("__asm")) return assembly();
  if (starts_type() || (is_word && peek(1).kind == Token::Kind::identifier)) return declaration();
  comma();
  expect(";");
}

/// What it writes is as unknown as anything computed from what it reads.
void Interpreter::assembly() {
  while (!accept("(")) next();
  std::vector<Operand> outputs;
  Value result;
  for (bool writes = false; !accept(")");) {
    const Token& token = next();
    if (token.kind == Token::Kind::string) {
      writes = token.text.starts_with("\"=") || token.text.starts_with("\"+");
      if (token.text.find("tid.") != std::string::npos) result.traits |= group_size;
    }
    if (!token.is("(")) continue;
    const Operand operand = comma();
    expect(")");
    const Value value = value_of(operand);
    if (writes) outputs.push_back(operand);
    if (value.pointee != nullptr) access(value, true);
    if (value.pointee == nullptr && value.array != nullptr) throw Lost{};
    result = unknown_from(result, value);
  }
  for (const Operand& output : outputs) store(output.value, result);
}

void Interpreter::block() {
  const std::size_t symbols = symbols_.size();
  expect("{");
  while (!accept("}")) statement();
  close_scope(symbols);
}

void Interpreter::if_statement() {
  State ends;
  // A chain of `else if` is as long as it likes, so it is not followed by recursion.
  bool has_else = true;
  while (has_else && accept("if")) {
    expect("(");
    const Value condition = expression();
    expect(")");
    State otherwise = assuming(condition, false);
    state_ = assuming(condition, true);
    statement();
    merge(ends, std::exchange(state_, std::move(otherwise)));
    has_else = accept("else");
  }
  if (has_else) statement();
  merge(state_, ends);
}

void Interpreter::switch_statement() {
  expect("switch");
  expect("(");
  expression();
  expect(")");
  const State entering = state_;
  State leaving = state_;
  const State* outer_switch = std::exchange(frame_->switching, &entering);
  State* outer_break = std::exchange(frame_->breaking, &leaving);
  state_.is_reached = false;
  statement();
  frame_->switching = outer_switch;
  frame_->breaking = outer_break;
  merge(state_, leaving);
}

void Interpreter::loop_statement() {
  const std::size_t symbols = symbols_.size();
  const Token& keyword = next();
  Loop loop{.body = at_};
  if (!keyword.is("do")) {
    if (closers_[at_] == 0) throw Lost{};
    loop.body = closers_[at_] + 1;
    expect("(");
    if (keyword.is("for")) statement();
    loop.test = at_;
  }
  if (keyword.is("for")) {
    while (!accept(";")) skip_item();
    if (!peek().is(")")) loop.step = at_;
  }
  iterate(loop);
  at_ = loop.end;
  state_.is_reached = false;
  merge(state_, loop.leaving);
  close_scope(symbols);
}

/// Evaluates a loop's condition, and goes on as if it held. Says whether it was sure to.
bool Interpreter::test(Loop& loop) {
  if (peek().is(";")) return true;
  const Value condition = expression();
  loop.depends_on_group = loop.depends_on_group || condition.depends_on_group();
  const State failing = assuming(condition, false);
  merge(loop.leaving, failing);
  state_ = assuming(condition, true);
  return !failing.is_reached;
}

/// All of a round but a test at its start.
void Interpreter::round(Loop& loop) {
  State continuing;
  State* outer_break = std::exchange(frame_->breaking, &loop.leaving);
  State* outer_continue = std::exchange(frame_->continuing, &continuing);
  ++loops_;
  at_ = loop.body;
  statement();
  --loops_;
  frame_->breaking = outer_break;
  frame_->continuing = outer_continue;
  merge(state_, continuing);
  if (!loop.test) {
    expect("while");
    test(loop);
    expect(";");
  }
  loop.end = at_;
  if (loop.step) {
    at_ = *loop.step;
    comma();
  }
}

void Interpreter::iterate(Loop& loop) {
  const auto enter = [&] {
    at_ = loop.test.value_or(at_);
    return !loop.test || test(loop);
  };
  State entering = state_;
  for (std::size_t rounds = 0; rounds < max_unrolled_rounds && steps_ < max_steps_to_unroll &&
                               !loop.leaving.is_reached && enter();
       ++rounds) {
    round(loop);
    if (!state_.is_reached) return;
    entering = state_;
  }

  const bool was_tentative = std::exchange(is_tentative_, true);
  const State left_early = loop.leaving;
  for (State head = entering, before; head != before;) {
    state_ = before = head;
    enter();
    round(loop);
    merge(head, state_, widen);
  }
  is_tentative_ = was_tentative;
  // What counts the rounds is then as large as the group makes it.
  for (std::size_t i = 0;
       loop.depends_on_group && i < std::min(state_.values.size(), entering.values.size()); ++i) {
    Value& value = state_.values[i];
    if ((value.traits & induction) != 0 && !entering.values[i].range.holds(value.range))
      value.traits |= group_size;
  }
  // A last round, from bounds that the loop's own tests have narrowed again.
  loop.leaving = left_early;
  merge(entering, state_);
  state_ = std::move(entering);
  enter();
  round(loop);
}

void Interpreter::jump(std::string_view keyword) {
  if (keyword == "goto") {
    Label& target = frame_->labels[next().text];
    const State before = target.arriving;
    const bool goes_back = target.place < at_;
    merge(target.arriving, state_, goes_back ? widen : join);
    target.loops = target.loops || goes_back;
    frame_->must_repeat = frame_->must_repeat || (goes_back && target.arriving != before);
  } else if (keyword == "return") {
    const Value result = peek().is(";") ? Value{} : expression();
    if (state_.is_reached) frame_->result = join(frame_->result, result);
    merge(frame_->returning, state_);
  } else {
    State* target = keyword == "break" ? frame_->breaking : frame_->continuing;
    if (target == nullptr) throw Lost{};
    merge(*target, state_);
  }
  expect(";");
  state_.is_reached = false;
}

void Interpreter::label(std::string_view name) {
  if (name == "case" || name == "default") {
    if (frame_->switching == nullptr) throw Lost{};
    return merge(state_, *frame_->switching);
  }
  Label& own = frame_->labels[name];
  merge(state_, own.arriving);
  own.place = at_;
  // The next round of a loop around it has jumps of its own.
  if (!own.loops) own.arriving = {};
}

/// Runs the function whose parameters start at that token.
Value Interpreter::call(std::size_t parameters,
                        const std::function<Value(const Symbol&)>& argument) {
  Frame frame{.first_symbol = symbols_.size()};
  Frame* caller = std::exchange(frame_, &frame);
  const std::size_t resume = std::exchange(at_, parameters + 1);
  while (!accept(")")) {
    Symbol parameter = declarator(specifiers());
    if (parameter.type->kind == Layout::Kind::array) {
      parameter.type = pointer_to(parameter.type->element);
    }
    add_symbol(parameter, convert(argument(parameter), *parameter.type));
    accept(",");
  }
  qualifiers();

  const std::size_t body = at_;
  const State entering = state_;
  do {
    frame.must_repeat = false;
    at_ = body;
    state_ = entering;
    block();
  } while (frame.must_repeat);
  merge(state_, frame.returning);
  close_scope(frame.first_symbol);
  frame_ = caller;
  at_ = resume;
  return frame.result.range.is_empty() ? Value{} : frame.result;
}

}  // namespace weft::source::bounds
