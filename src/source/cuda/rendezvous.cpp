#include "source/cuda/rendezvous.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "source/cuda/divergence.hpp"
#include "source/cuda/semantics.hpp"

namespace weft::source::cuda {
namespace {

bool is_block_barrier(const Expression& expression) {
  return expression.cooperation == Cooperation::barrier && expression.pattern == block_barrier;
}

// How many divergent paths in a stretch of code lead to a meeting. No lanes can meet across a
// __syncthreads, so one that all threads reach divides the count. Two stands for any more.
struct Paths {
  /// Up to the first such barrier, from the last, and between any two.
  std::size_t head = 0;
  std::size_t tail = 0;
  std::size_t most = 0;
  bool is_divided = false;

  static Paths undivided(std::size_t count) {
    count = std::min<std::size_t>(count, 2);
    return {count, count, count};
  }

  Paths then(const Paths& next) const {
    const std::size_t joined = undivided(tail + next.head).most;
    return {is_divided ? head : joined, next.is_divided ? next.tail : joined,
            std::max({most, joined, next.most}), is_divided || next.is_divided};
  }
};

class RendezvousChecker {
 public:
  explicit RendezvousChecker(Module& module) : module_{module} {}

  void run() {
    for (const Routine* routine : module_.finished) {
      if (meets(*routine->body)) meeting_.insert(routine);
    }
    if (meeting_.empty()) return;
    divergence_ = find_divergence(module_);
    for (const Routine* routine : module_.finished) paths_[routine] = paths_in(*routine->body);
    const std::vector<Routine*> callers_first(module_.finished.rbegin(), module_.finished.rend());
    for (Routine* routine : callers_first) {
      if (!checked_.contains(routine) && !(routine->is_kernel && paths_[routine].most > 1))
        continue;
      routine_ = routine;
      add_checks(*routine->body);
    }
    // Callers come after their callees, and may be other kernels.
    for (Routine* routine : module_.finished) {
      routine->checks_rendezvous |= any_expression(*routine->body, [](const Expression& part) {
        return part.callee != nullptr && part.callee->checks_rendezvous;
      });
    }
  }

 private:
  template <class Node>
  bool meets(const Node& node) const {
    return any_expression(node, [this](const Expression& part) {
      return part.takes_mask || meeting_.contains(part.callee);
    });
  }

  Paths paths_in(Operand expression) {
    if (expression == nullptr) return {};
    if (is_block_barrier(*expression)) return {.is_divided = true};
    Paths paths;
    for (const Operand operand : expression->operands) paths = paths.then(paths_in(operand));
    if (expression->callee != nullptr) return paths.then(paths_[expression->callee]);
    if (expression->kind != Expression::Kind::choice) return paths;
    // A barrier in an arm may be passed by, so it divides nothing.
    std::size_t count = paths.is_divided ? 2 * paths.most : paths.most;
    for (const Operand arm : {expression->operands[1], expression->operands[2]}) {
      if (divergence_.choices.contains(expression) && meets(arm)) ++count;
    }
    return Paths::undivided(count);
  }

  Paths paths_in(const Statement& statement) {
    Paths paths = paths_in(statement.expression);
    if (statement.kind == Statement::Kind::block) {
      for (const Statement* inner : statement.body) paths = paths.then(paths_in(*inner));
      return paths;
    }
    if (statement.body.empty()) return paths;
    const auto jumps = [](const Statement& inner) {
      using enum Statement::Kind;
      return inner.kind == return_value || inner.kind == break_out || inner.kind == continue_loop;
    };
    std::size_t count = paths.most + paths_in(statement.step).most;
    for (const Statement* inner : statement.body) {
      count += paths_in(*inner).most;
      if (!divergence_.branches.contains(&statement) || !meets(*inner)) continue;
      // A switch has many paths, and what an arm jumps over is a second one.
      const bool forks =
          statement.kind == Statement::Kind::selection || any_statement(*inner, jumps);
      count += forks ? 2U : 1U;
    }
    return Paths::undivided(count);
  }

  void add_checks(Statement& statement) {
    statement.expression = with_checks(statement.expression);
    statement.step = with_checks(statement.step);
    for (Statement* inner : statement.body) add_checks(*inner);
  }

  Operand with_checks(Operand expression) {
    const auto is_concerned = [](const Expression& part) {
      return part.takes_mask || is_block_barrier(part) ||
             (part.callee != nullptr && part.callee->cooperates);
    };
    if (!any_expression(expression, is_concerned)) return expression;
    Expression call = *expression;
    for (Operand& operand : call.operands) operand = with_checks(operand);
    if (call.callee != nullptr && call.callee->cooperates) checked_.insert(call.callee);
    if (call.takes_mask) return after_check(std::move(call));
    if (!is_block_barrier(call)) return module_.add(std::move(call));
    const Operand end = support_call("weft_end_rendezvous(weft_fate)", {}, call.at);
    return Semantics{module_, routine_}.comma(end, expression, call.at);
  }

  Operand support_call(std::string pattern, Operands operands, Position at) {
    routine_->checks_rendezvous = true;
    module_.support.insert(Support::warp);
    return Semantics{module_, routine_}.operation({}, std::move(pattern), std::move(operands), at,
                                                  Cooperation::exchange);
  }

  // The operands come first, since no other check may lie between this one and its call.
  Operand after_check(Expression call) {
    Semantics make{module_, routine_};
    const Position at = call.at;
    Operands steps;
    for (Operand& operand : call.operands) {
      if (operand->is_constant()) continue;
      const Operand kept = make.temporary(operand->type, at);
      steps.push_back(make.assign("=", kept, std::exchange(operand, kept), at));
    }
    module_.traps.push_back(
        {.line = at.line,
         .column = at.column,
         .message = "lanes of this mask made the matching call elsewhere, and this device "
                    "emulates warps: make one call, outside the branch"});
    steps.push_back(support_call(
        fmt::format("weft_check_rendezvous($W, weft_fate, $0, {})", module_.traps.size()),
        {call.operands[0]}, at));
    Operand whole = module_.add(std::move(call));
    std::ranges::reverse(steps);
    for (const Operand step : steps) whole = make.comma(step, whole, at);
    return whole;
  }

  Module& module_;
  /// The routines that call a warp function with a mask, themselves or through others.
  std::set<const Routine*> meeting_;
  Divergence divergence_;
  std::map<const Routine*, Paths> paths_;
  std::set<const Routine*> checked_;
  Routine* routine_ = nullptr;
};

}  // namespace

void check_rendezvous(Module& module) {
  RendezvousChecker{module}.run();
}

}  // namespace weft::source::cuda
