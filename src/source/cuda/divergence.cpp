#include "source/cuda/divergence.hpp"

#include <algorithm>

namespace weft::source::cuda {
namespace {

// A value varies if it depends on threadIdx or on memory that may change, or is assigned where
// only some threads go. Everything starts uniform, and each pass can only mark more.
class DivergenceFinder {
 public:
  Divergence run(Module& module) {
    do {
      has_changed_ = false;
      for (const Routine* routine : module.finished) {
        routine_ = routine;
        for (const Statement* statement : routine->body->body) {
          outermost_ = statement;
          visit(*statement, false);
        }
      }
    } while (has_changed_);
    return found_;
  }

 private:
  void mark(bool& flag) {
    has_changed_ |= !flag;
    flag = true;
  }

  template <class Node>
  void mark(std::set<const Node*>& marked, const Node* node) {
    has_changed_ |= marked.insert(node).second;
  }

  // Whether the expression's value varies.
  bool visit(const Expression* expression, bool is_partial) {
    if (expression == nullptr) return false;
    using Kind = Expression::Kind;
    const auto& operands = expression->operands;
    bool varies = expression->cooperation != Cooperation::none;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const bool is_arm = expression->kind == Kind::choice && varies;
      if (is_arm && i == 1) found_.choices.insert(expression);
      const bool operand_varies = visit(operands[i], is_partial || is_arm);
      if (operand_varies && expression->callee != nullptr) {
        mark(expression->callee->parameters[i]->varies);
      }
      varies |= operand_varies;
    }
    if ((is_partial && is_cooperative(*expression)) || is_warp_synchronous_store(*expression)) {
      found_.before_cooperation.insert(outermost_);
    }
    if (expression->kind == Kind::assignment && (varies || is_partial)) {
      if (Variable* root = root_variable(*operands[0])) mark(root->varies);
    }
    return varies || reads_what_varies(*expression);
  }

  bool reads_what_varies(const Expression& expression) const {
    if (expression.callee != nullptr) return varying_results_.contains(expression.callee);
    const Variable* variable = expression.variable;
    if (variable != nullptr && variable->storage == Variable::Storage::automatic) {
      return variable->varies;
    }
    if (variable != nullptr)
      return variable->space == Space::shared || variable->space == Space::global;
    if (expression.kind != Expression::Kind::indirection) return false;
    const Space space = expression.space->get();
    const bool is_input = space == Space::global && innermost(expression.type).is_const;
    return space != Space::constant && !is_input;
  }

  void visit(const Statement& statement, bool is_partial) {
    using Kind = Statement::Kind;
    is_partial |= has_gone_to_.contains(routine_) || found_.left_early.contains(&statement);
    const bool varies = visit(statement.expression, is_partial);
    if (statement.kind == Kind::declaration && varies) mark(statement.variable->varies);
    if (statement.kind == Kind::return_value && (varies || is_partial)) {
      mark(varying_results_, routine_);
    }
    if (is_partial) {
      if (statement.kind == Kind::go_to) mark(has_gone_to_, routine_);
      if (statement.kind == Kind::go_to || statement.kind == Kind::return_value) {
        found_.before_leaving.insert(outermost_);
      }
      if (statement.kind == Kind::break_out || statement.kind == Kind::continue_loop) {
        mark(found_.left_early, static_cast<const Statement*>(statement.target));
      }
    }
    const bool is_loop = statement.kind == Kind::loop || statement.kind == Kind::do_loop;
    if (is_loop && varies) mark(found_.left_early, &statement);
    if (!is_loop && varies && !statement.body.empty()) found_.branches.insert(&statement);
    for (const Statement* inner : statement.body) visit(*inner, is_partial || varies);
    visit(statement.step, is_partial || varies);
  }

  Divergence found_;
  std::set<const Routine*> varying_results_;
  std::set<const Routine*> has_gone_to_;
  const Routine* routine_ = nullptr;
  const Statement* outermost_ = nullptr;
  bool has_changed_ = false;
};

}  // namespace

bool is_warp_synchronous_store(const Expression& expression) {
  if (expression.kind != Expression::Kind::assignment) return false;
  const Expression& target = *expression.operands[0];
  return target.type.is_volatile &&
         (target.space->get() == Space::shared || target.space->get() == Space::global);
}

bool is_cooperative(const Expression& expression) {
  return expression.cooperation >= Cooperation::barrier || is_warp_synchronous_store(expression) ||
         (expression.callee != nullptr && expression.callee->cooperates);
}

bool is_counted_loop(const Statement& block) {
  if (block.body.size() != 2) return false;
  const Statement& start = *block.body[0];
  const Statement& loop = *block.body[1];
  if (start.variable == nullptr || start.expression == nullptr ||
      !start.expression->is_constant() || !start.variable->type.is_integral() ||
      loop.step == nullptr) {
    return false;
  }
  const auto needs_more = [&](const Expression& part) {
    if (part.operands.empty()) return !part.is_constant() && part.variable != start.variable;
    return part.callee != nullptr || part.cooperation != Cooperation::none ||
           !part.type.is_integral();
  };
  const auto may_change_counter = [&](const Expression& part) {
    return (part.kind == Expression::Kind::assignment || part.type.is_pointer()) &&
           !part.operands.empty() && part.operands[0]->variable == start.variable;
  };
  const auto leaves = [&](const Statement& inner) {
    return inner.kind == Statement::Kind::return_value ||
           (inner.kind == Statement::Kind::break_out && inner.target == &loop);
  };
  return !any_expression(loop.expression, needs_more) && !any_expression(loop.step, needs_more) &&
         !any_expression(*loop.body[0], may_change_counter) && !any_statement(loop, leaves);
}

Divergence find_divergence(Module& module) {
  for (Routine* routine : module.finished) {
    routine->cooperates = any_expression(*routine->body, is_cooperative);
  }
  return DivergenceFinder{}.run(module);
}

}  // namespace weft::source::cuda
