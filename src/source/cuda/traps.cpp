#include "source/cuda/traps.hpp"

#include <utility>

#include <fmt/core.h>

#include "source/cuda/semantics.hpp"

namespace weft::source::cuda {
namespace {

bool is_trapping(const Expression& expression) {
  return expression.kind == Expression::Kind::trap ||
         (expression.callee != nullptr && expression.callee->may_trap);
}

bool holds_trap(Operand expression) {
  return any_expression(expression, is_trapping);
}

class TrapLowering {
 public:
  TrapLowering(Module& module, Routine& routine)
      : module_{module}, routine_{routine}, make_{module, &routine} {}

  void lower(Statement& block) {
    const std::vector<Statement*> statements = std::exchange(block.body, {});
    inside(block, [&] {
      for (Statement* statement : statements) lower_one(*statement);
    });
  }

 private:
  using Kind = Statement::Kind;

  template <class Write>
  Statement* inside(Statement& block, Write write) {
    Statement* const outer = std::exchange(out_, &block);
    write();
    out_ = outer;
    return &block;
  }

  void add(Statement statement) {
    statement.at = at_;
    out_->body.push_back(module_.add(std::move(statement)));
  }
  void evaluate(Operand expression) { add({.kind = Kind::expression, .expression = expression}); }
  void store(Operand target, Operand source) { evaluate(make_.assign("=", target, source, at_)); }
  Operand code(std::string pattern) {
    return make_.operation(int_type(), std::move(pattern), {}, at_, Cooperation::varying);
  }
  Operand truth(bool value) { return make_.constant(integer_constant(value, bool_type()), at_); }

  template <class Yes, class No = void (*)()>
  void branch(
      Operand test, Yes yes, No no = [] {}) {
    add({.kind = Kind::branch,
         .expression = test,
         .body = {inside(*module_.add(Statement{.at = at_}), yes),
                  inside(*module_.add(Statement{.at = at_}), no)}});
  }

  void lower_one(Statement& statement) {
    at_ = statement.at;
    if (statement.kind == Kind::expression) return perform(statement.expression);
    if (statement.kind == Kind::block) {
      lower(statement);
    } else {
      for (Statement* arm : statement.body) lower(*arm);
    }
    at_ = statement.at;
    if (statement.kind != Kind::loop && statement.kind != Kind::do_loop) {
      statement.expression = hoist(statement.expression);
    } else if (holds_trap(statement.expression) || holds_trap(statement.step)) {
      move_control_into_body(statement);
    }
    out_->body.push_back(&statement);
  }

  // The step and the test go to the head of the body, where `continue` leads too.
  void move_control_into_body(Statement& loop) {
    const Operand has_begun = make_.temporary(bool_type(), at_);
    store(has_begun, truth(false));
    const auto test = [&] {
      branch(make_.unary("!", hoist(loop.expression), at_),
             [&] { add({.kind = Kind::break_out, .target = &loop}); });
    };
    Statement* const round = inside(*module_.add(Statement{.at = at_}), [&] {
      branch(has_begun, [&] {
        if (loop.step != nullptr) perform(loop.step);
        if (loop.kind == Kind::do_loop) test();
      });
      if (loop.kind == Kind::loop) test();
    });
    round->body.push_back(loop.body[0]);
    loop = {.kind = Kind::loop,
            .at = at_,
            .expression = truth(true),
            .step = make_.assign("=", has_begun, truth(true), at_),
            .body = {round}};
  }

  void perform(Operand expression) {
    if (const Operand rest = hoist(expression); rest != nothing_) evaluate(rest);
  }

  // Moves what may trap into statements, and gives what remains of the expression.
  Operand hoist(Operand expression) {
    if (!holds_trap(expression)) return expression;
    const Operands& operands = expression->operands;
    switch (expression->kind) {
      case Expression::Kind::trap: return stop(*expression);
      case Expression::Kind::comma: perform(operands[0]); return hoist(operands[1]);
      case Expression::Kind::list: return keep(expression);
      case Expression::Kind::choice: {
        const Operand result = place_for(*expression);
        branch(
            hoist(operands[0]), [&] { yield(result, hoist(operands[1])); },
            [&] { yield(result, hoist(operands[2])); });
        return result;
      }
      default: break;
    }
    Expression rest = *expression;
    if (rest.kind == Expression::Kind::assignment && holds_trap(operands[0]) &&
        operands.size() > 1) {
      rest.operands[1] = keep(operands[1]);  // C++ evaluates the right side first.
    }
    for (Operand& operand : rest.operands) operand = hoist(operand);
    const Operand rebuilt = module_.add(std::move(rest));
    if (!is_trapping(*rebuilt)) return rebuilt;
    const Operand result = place_for(*rebuilt);
    yield(result, rebuilt);
    branch(code("(weft_fate->trap != 0)"), [&] { leave(); });
    return result;
  }

  // Evaluates it now, and a list's items in their order.
  Operand keep(Operand expression) {
    if (expression->is_constant()) return expression;
    if (expression->kind == Expression::Kind::list) {
      Expression list = *expression;
      for (Operand& item : list.operands) item = keep(item);
      return module_.add(std::move(list));
    }
    const Operand kept = place_for(*expression);
    yield(kept, hoist(expression));
    return kept;
  }

  Operand place_for(const Expression& value) {
    return value.type.is_void() ? nothing_ : make_.temporary(value.type, at_);
  }

  void yield(Operand place, Operand value) {
    if (place != nothing_) return store(place, value);
    if (value != nothing_) evaluate(value);
  }

  Operand stop(const Expression& trap) {
    const Position at = trap.at.line != 0 ? trap.at : at_;
    module_.traps.push_back({.line = at.line, .column = at.column, .message = trap.pattern});
    evaluate(code(fmt::format("(weft_fate->trap = {})", module_.traps.size())));
    leave();
    return nothing_;
  }

  void leave() {
    if (routine_.is_kernel) evaluate(code("weft_report_trap(weft_fate->record, weft_fate->trap)"));
    Type result = routine_.result;
    result.is_reference = false;
    add({.kind = Kind::return_value,
         .expression = result.is_void() ? nullptr : make_.zero(result, at_)});
  }

  Module& module_;
  Routine& routine_;
  Semantics make_;
  Statement* out_ = nullptr;
  Position at_;
  Operand nothing_ = make_.operation({}, "((void)0)", {}, at_);
};

}  // namespace

void lower_traps(Module& module) {
  for (Routine* routine : module.finished) {
    routine->may_trap = any_expression(*routine->body, is_trapping);
    if (routine->may_trap) TrapLowering{module, *routine}.lower(*routine->body);
  }
}

}  // namespace weft::source::cuda
