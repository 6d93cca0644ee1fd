#include "source/cuda/guards.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

namespace weft::source::cuda {
namespace {

// Whether the host could tell that it has run. It errs towards yes.
bool has_effect(const Routine& routine, const std::set<const Routine*>& effective) {
  const auto acts = [&](const Expression& part) {
    using Kind = Expression::Kind;
    if (part.kind == Kind::assignment) return part.operands[0]->space->get() != Space::thread;
    if (part.kind == Kind::operation && part.precedence == 0 && part.operands.size() > 1) {
      return part.operands[0]->type.is_pointer();
    }
    return part.kind == Kind::trap || part.kind == Kind::string || effective.contains(part.callee);
  };
  for (const Statement* statement : routine.body->body) {
    if (any_expression(*statement, acts)) return true;
    if (statement->kind == Statement::Kind::return_value) break;
  }
  return false;
}

}  // namespace

void warn_of_guards(std::span<const ArchitectureGuard> guards, Module& module) {
  if (guards.empty()) return;
  const auto warn = [&](const ArchitectureGuard& guard, const std::string& outcome) {
    module.report(Diagnostic::Severity::warning, guard.at,
                  fmt::format("'{}' {}, since __CUDA_ARCH__ is {}: define it as more to compile "
                              "the code for later GPUs",
                              guard.condition, outcome, guard.architecture));
  };
  for (const ArchitectureGuard& guard : guards) {
    if (guard.leaves_gap) warn(guard, "leaves code out and puts none in its place");
  }
  std::set<const Routine*> effective;
  for (const Routine* routine : module.finished) {
    if (has_effect(*routine, effective)) effective.insert(routine);
    if (!routine->is_kernel || effective.contains(routine)) continue;
    const auto nearest = std::find_if(guards.rbegin(), guards.rend(), [&](const auto& guard) {
      return guard.at.line < routine->end.line;
    });
    if (nearest == guards.rend() || nearest->leaves_gap) continue;
    warn(*nearest, fmt::format("leaves the kernel '{}' with nothing to do", routine->name));
  }
}

}  // namespace weft::source::cuda
