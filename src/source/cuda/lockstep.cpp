#include "source/cuda/lockstep.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include <fmt/core.h>

#include "source/cuda/divergence.hpp"
#include "source/cuda/semantics.hpp"

namespace weft::source::cuda {
namespace {

using Statements = std::vector<Statement*>;

bool holds_cooperation(const Statement* statement) {
  return any_expression(*statement, is_cooperative);
}

// The routines that wait for a whole block, and not just for a warp.
class BlockWaits {
 public:
  explicit BlockWaits(const Module& module) {
    for (const Routine* routine : module.finished) {
      if (are_in(*routine->body)) routines_.insert(routine);
    }
  }

  bool are_in(const Statement& statement) const {
    return any_expression(statement, [this](const Expression& part) {
      return part.pattern == block_barrier ||
             part.pattern.find("weft_block_count(") != std::string::npos ||
             is_warp_synchronous_store(part) || routines_.contains(part.callee);
    });
  }

 private:
  std::set<const Routine*> routines_;
};

struct Lockstep {
  Module& module;
  const Divergence divergence;
  const BlockWaits block_waits{module};
  /// The routines that idle threads call too.
  std::set<const Routine*> called_when_idle{};
  /// Places are numbered across the module, so a callee never wakes a thread for its caller.
  std::size_t places = 0;
};

class Flattener {
 public:
  Flattener(Lockstep& shared, Routine& routine)
      : shared_{shared}, module_{shared.module}, routine_{routine}, make_{module_, &routine} {}

  void run() {
    const Statements body = std::exchange(routine_.body->body, {});
    out_ = &routine_.body->body;
    at_ = routine_.at;
    if (!routine_.result.is_void()) result_ = make_.temporary(routine_.result, at_);
    bool may_be_idle = shared_.called_when_idle.contains(&routine_);
    auto next = body.begin();
    for (; next != body.end() && !may_be_idle; ++next) {
      const bool leaves_others_waiting = shared_.divergence.before_leaving.contains(*next) &&
                                         std::any_of(next, body.end(), holds_cooperation);
      if (leaves_others_waiting || shared_.divergence.before_cooperation.contains(*next)) {
        may_be_idle = any_statement(**next, [](const Statement& statement) {
          return statement.kind == Statement::Kind::return_value;
        });
        flatten({next, 1});
      } else {
        out_->push_back(*next);
      }
    }
    flatten({next, body.end()});
    if (may_be_idle && result_ != nullptr)
      add({.kind = Statement::Kind::return_value, .expression = result_});
  }

 private:
  /// Where the threads resume that break out of a flattened construct, and that continue it.
  struct Exits {
    std::size_t after;
    std::size_t next_round;
  };

  std::size_t new_place() { return ++shared_.places; }

  Statement* create(Statement statement) {
    statement.at = at_;
    return module_.add(std::move(statement));
  }
  void add(Statement statement) { out_->push_back(create(std::move(statement))); }
  Statement* evaluate(Operand expression) {
    return create({.kind = Statement::Kind::expression, .expression = expression});
  }
  Operand code(std::string pattern, Operands operands = {}, Cooperation cooperation = {}) {
    return make_.operation(int_type(), std::move(pattern), std::move(operands), at_, cooperation);
  }
  Operand store(Operand target, Operand source) { return code("($0 = $1)", {target, source}); }
  Statement* when(Operand test, Statements then) {
    return create({.kind = Statement::Kind::branch,
                   .expression = test,
                   .body = {create({.body = std::move(then)}), create({})}});
  }
  Statement* set_idle(std::size_t place) {
    return evaluate(code(fmt::format("(weft_idle = {})", place)));
  }

  void if_active(Operand work) { out_->push_back(when(code("!weft_idle"), {evaluate(work)})); }
  void rest_unless(Operand test, std::size_t place) {
    out_->push_back(when(code("(!weft_idle && !$0)", {hoist(test)}), {set_idle(place)}));
  }
  void resume(std::size_t place) {
    out_->push_back(when(code(fmt::format("(weft_idle == {})", place)), {set_idle(0)}));
  }
  void wait_for_all() { out_->push_back(evaluate(code(std::string{block_barrier}))); }

  // Runs of a thread's own work share one guard. Declarations stay outside it, to stay in scope.
  void flatten(std::span<Statement* const> statements) {
    const auto stands_alone = [&](const Statement* statement) {
      return statement->kind == Statement::Kind::declaration ||
             statement->kind == Statement::Kind::case_label || holds_cooperation(statement);
    };
    for (auto next = statements.begin(); next != statements.end();) {
      at_ = (*next)->at;
      const auto run_end = std::find_if(next, statements.end(), stands_alone);
      if (run_end == next) {
        flatten_one(**next++);
      } else {
        guard({next, run_end});
        next = run_end;
      }
    }
  }

  void guard(const Statements& work) {
    const std::string end = std::to_string(new_place());
    bool jumps = false;
    for (Statement* statement : work) jumps |= redirect_jumps(*statement, end);
    out_->push_back(when(code("!weft_idle"), work));
    if (jumps) add({.kind = Statement::Kind::label, .text = end});
  }

  // Turns each jump out of guarded work into idling, and a jump to the end of that work.
  bool redirect_jumps(Statement& statement, const std::string& end) {
    using Kind = Statement::Kind;
    const auto exits = exits_.find(statement.target);
    if (statement.kind == Kind::go_to || statement.kind == Kind::label ||
        (statement.kind == Kind::case_label && exits != exits_.end())) {
      throw Refusal{statement.at,
                    "this device emulates warps, and cannot combine a goto or a nested case label "
                    "with a shuffle, vote or barrier that only some threads reach"};
    }
    if (statement.kind != Kind::return_value && exits == exits_.end()) {
      bool jumps = false;
      for (Statement* inner : statement.body) jumps |= redirect_jumps(*inner, end);
      return jumps;
    }
    Statements steps;
    if (statement.expression != nullptr)
      steps.push_back(evaluate(store(result_, statement.expression)));
    steps.push_back(set_idle(statement.kind == Kind::return_value ? new_place()
                             : statement.kind == Kind::break_out  ? exits->second.after
                                                                  : exits->second.next_round));
    steps.push_back(create({.kind = Kind::go_to, .text = end}));
    statement = {.at = statement.at, .body = steps};
    return true;
  }

  void flatten_one(Statement& statement) {
    using Kind = Statement::Kind;
    switch (statement.kind) {
      case Kind::block:
        return is_counted_loop(statement) ? flatten_counted_loop(statement)
                                          : flatten_block(statement);
      case Kind::declaration: return flatten_declaration(statement);
      case Kind::branch:
        return flatten_branch(
            statement.expression, [&] { flatten_block(*statement.body[0]); },
            [&] { flatten_block(*statement.body[1]); });
      case Kind::loop:
      case Kind::do_loop: return flatten_loop(statement);
      case Kind::selection: return flatten_selection(statement);
      case Kind::case_label: return resume(cases_.at(&statement));
      case Kind::return_value:
        statement.expression = hoist(statement.expression);
        return guard({&statement});
      default: return perform(statement.expression);
    }
  }

  void flatten_block(const Statement& block) {
    Statement* scope = create({});
    out_->push_back(scope);
    Statements* const outer = std::exchange(out_, &scope->body);
    flatten(block.body);
    out_ = outer;
  }

  void flatten_declaration(Statement& declaration) {
    const Operand initial = declaration.expression;
    if (initial == nullptr || is_constant_data(*initial)) return out_->push_back(&declaration);
    Variable& variable = *declaration.variable;
    variable.type.is_reference = false;
    declaration.expression = make_.zero(variable.type, at_);
    out_->push_back(&declaration);
    initialize(make_.variable(variable, at_), initial);
  }

  void initialize(Operand target, Operand initial) {
    if (!target->type.is_array()) return if_active(store(target, hoist(initial)));
    for (std::size_t i = 0; i < initial->operands.size(); ++i) {
      const Operand index = make_.constant(integer_constant(i), at_);
      initialize(make_.subscript(target, index, at_), initial->operands[i]);
    }
  }

  template <class Yes, class No>
  void flatten_branch(Operand test, Yes yes, No no) {
    const std::size_t otherwise = new_place();
    const std::size_t after = new_place();
    rest_unless(test, otherwise);
    yes();
    out_->push_back(when(code("!weft_idle"), {set_idle(after)}));
    resume(otherwise);
    no();
    resume(after);
  }

  // The vote comes last, since CPU drivers cope best with a barrier loop that ends at its foot. A
  // round in which all are idle does no harm. Warps that are sub-groups need not wait for each
  // other, unless the loop itself does.
  void flatten_loop(const Statement& loop) {
    const char* const vote =
        shared_.block_waits.are_in(loop) ? "weft_block_count($W, 1) != 0" : "weft_warps_go_on($W)";
    const Exits exits = exits_[&loop] = {new_place(), new_place()};
    if (loop.kind == Statement::Kind::loop) rest_unless(loop.expression, exits.after);
    module_.support.insert(Support::warp);
    // Without this, PoCL 7 can lose what all threads but the first did since the last barrier.
    out_->push_back(evaluate(code("weft_sync_warp(~0U)")));
    Statement* round = create({});
    add({.kind = Statement::Kind::do_loop,
         .expression = code(vote, {}, Cooperation::exchange),
         .body = {round}});
    Statements* const outer = std::exchange(out_, &round->body);
    flatten_block(*loop.body[0]);
    resume(exits.next_round);
    if (loop.step != nullptr) perform(loop.step);
    rest_unless(loop.expression, exits.after);
    out_ = outer;
    resume(exits.after);
  }

  // It needs no vote on going on.
  void flatten_counted_loop(Statement& whole) {
    Statement& loop = *whole.body[1];
    const Exits exits = exits_[&loop] = {0, new_place()};
    const Statement* body = std::exchange(loop.body[0], create({}));
    loop.text.clear();
    out_->push_back(&whole);
    Statements* const outer = std::exchange(out_, &loop.body[0]->body);
    flatten_block(*body);
    resume(exits.next_round);
    out_ = outer;
  }

  // A switch of its own sends each thread to rest until its label.
  void flatten_selection(const Statement& selection) {
    const Exits exits = exits_[&selection] = {new_place(), 0};
    const Operand subject = keep(selection.expression);
    Statements routes;
    for (Statement* label : selection.body[0]->body) {
      if (label->kind != Statement::Kind::case_label) continue;
      routes.insert(routes.end(), {label, set_idle(cases_[label] = new_place()),
                                   create({.kind = Statement::Kind::break_out})});
    }
    const auto is_buried = [&](const Statement& label) {
      if (label.kind != Statement::Kind::case_label || label.target != &selection) return false;
      return !cases_.contains(&label);
    };
    if (any_statement(selection, is_buried)) {
      throw Refusal{selection.at,
                    "this device emulates warps, and needs the labels of this switch "
                    "to stand directly in its braces"};
    }
    Statement* dispatch = create({.kind = Statement::Kind::selection,
                                  .expression = subject,
                                  .body = {create({.body = routes})}});
    out_->push_back(when(code("!weft_idle"), {set_idle(exits.after), dispatch}));
    flatten_block(*selection.body[0]);
    resume(exits.after);
  }

  // Evaluates it now, in the active threads, and gives something that any thread may read.
  Operand keep(Operand expression) {
    if (expression->is_constant()) return expression;
    const Operand kept = make_.temporary(expression->type, at_);
    if_active(store(kept, hoist(expression)));
    return kept;
  }

  void perform(Operand expression) {
    const Operand rest = hoist(expression);
    if (rest->kind != Expression::Kind::variable && rest != nothing_) if_active(rest);
  }

  // Moves the cooperative parts of an expression into statements, and gives what remains.
  Operand hoist(Operand expression) {
    using Kind = Expression::Kind;
    if (!any_expression(expression, is_cooperative)) return expression;
    if (expression->kind == Kind::comma) {
      perform(expression->operands[0]);
      return hoist(expression->operands[1]);
    }
    if (is_warp_synchronous_store(*expression)) return hoist_store(*expression);
    if (expression->kind != Kind::choice && !is_cooperative(*expression)) {
      Expression rest = *expression;
      for (Operand& operand : rest.operands) operand = hoist(operand);
      return module_.add(std::move(rest));
    }

    const bool has_value = !expression->type.is_void();
    const Operand result = has_value ? make_.temporary(expression->type, at_) : nothing_;
    const auto yield = [&](Operand value) { return has_value ? store(result, value) : value; };
    if (expression->kind == Kind::choice) {
      const Operands& operands = expression->operands;
      flatten_branch(
          operands[0], [&] { perform(yield(operands[1])); }, [&] { perform(yield(operands[2])); });
      return result;
    }
    Expression call = *expression;
    for (Operand& operand : call.operands) operand = keep(operand);
    if (call.callee != nullptr) shared_.called_when_idle.insert(call.callee);
    out_->push_back(evaluate(yield(module_.add(std::move(call)))));
    return result;
  }

  // All threads read before any writes, and all have written before any goes on.
  Operand hoist_store(Expression assignment) {
    Operands& operands = assignment.operands;
    if (operands.size() > 1) operands[1] = keep(operands[1]);
    operands[0] = hoist(operands[0]);
    wait_for_all();
    const Operand result = make_.temporary(assignment.type, at_);
    if_active(store(result, module_.add(std::move(assignment))));
    wait_for_all();
    return result;
  }

  Lockstep& shared_;
  Module& module_;
  Routine& routine_;
  Semantics make_;
  Statements* out_ = nullptr;
  Position at_;
  Operand nothing_ = code("((void)0)");
  Operand result_ = nullptr;
  std::map<const Statement*, Exits> exits_;
  std::map<const Statement*, std::size_t> cases_;
};

// CPU drivers add barriers of their own to inner loops that all threads seem to reach together.
// They overlook that an outer loop, which all enter, may last longer for some. A test that they
// cannot see through keeps them out.
void shield_uneven_loops(Lockstep& shared, Statement& parent) {
  for (Statement*& statement : parent.body) {
    shield_uneven_loops(shared, *statement);
    const auto is_loop = [](const Statement& any) {
      return any.kind == Statement::Kind::loop || any.kind == Statement::Kind::do_loop;
    };
    const auto is_call = [](const Expression& any) { return any.callee != nullptr; };
    if (!is_loop(*statement) || !shared.divergence.left_early.contains(statement) ||
        holds_cooperation(statement) ||
        !(any_statement(*statement->body[0], is_loop) || any_expression(*statement, is_call))) {
      continue;
    }
    Module& module = shared.module;
    const Position at = statement->at;
    const Operand always =
        module.add({.type = bool_type(), .at = at, .pattern = "get_local_id(0) != UINT_MAX"});
    statement =
        module.add(Statement{.kind = Statement::Kind::branch,
                             .at = at,
                             .expression = always,
                             .body = {module.add(Statement{.at = at, .body = {statement}})}});
  }
}

}  // namespace

void run_in_lockstep(Module& module) {
  Lockstep shared{module, find_divergence(module)};
  const std::vector<Routine*> callers_first(module.finished.rbegin(), module.finished.rend());
  for (Routine* routine : callers_first) {
    if (routine->cooperates) Flattener{shared, *routine}.run();
  }
  const bool has_barriers = std::ranges::any_of(module.finished, &Routine::cooperates);
  for (Routine* routine : module.finished) {
    if (has_barriers) shield_uneven_loops(shared, *routine->body);
    routine->exchanges = any_expression(*routine->body, [](const Expression& expression) {
      return expression.cooperation == Cooperation::exchange ||
             (expression.callee != nullptr && expression.callee->exchanges);
    });
  }
}

}  // namespace weft::source::cuda
