// What operations have in common that make each output element from the same element of one or two
// inputs. Their kernel files define `apply` and include <weft/common/elementwise.cl>.
#pragma once

#include "dispatch/operation.hpp"

namespace weft::dispatch {

struct Elementwise {
  std::string_view name;
  std::string_view file;
  std::size_t inputs;
  /// Whether the kernel only moves bits, and so needs no arithmetic of the operands' type.
  bool moves_bits;

  /// Throws InvalidArgument unless all operands have one shape and one type.
  void validate(const Problem& problem) const;

  /// A work-item for each element.
  Plan plan_naive(const Problem& problem) const;
  /// If the operands have no gaps, a work-item for each vector, or for each long run on a CPU.
  Plan plan_portable(const Problem& problem, Planner& planner) const;
  Plan plan_cpu(const Problem& problem, Planner& planner) const;

  Cost cost(const Problem& problem) const;
  std::vector<Case> contract_cases(std::initializer_list<Scalar> other_types) const;
  Case packed_case(const Shape& shape, Scalar type) const;
  static std::vector<std::size_t> usual_shape(const DeviceInfo& device);
};

/// The three variants, for an Elementwise that is a constant.
template <const Elementwise& op>
struct ElementwiseVariants {
  static constexpr Variant cpu{"cpu", needs_cpu, [](const Problem& problem, Planner& planner) {
                                 return op.plan_cpu(problem, planner);
                               }};
  static constexpr Variant portable{
      "portable", runs_anywhere,
      [](const Problem& problem, Planner& planner) { return op.plan_portable(problem, planner); }};
  static constexpr Variant naive{"naive", runs_anywhere, [](const Problem& problem, Planner&) {
                                   return op.plan_naive(problem);
                                 }};
  static constexpr std::array<const Variant*, 3> all{&cpu, &portable, &naive};
};

}  // namespace weft::dispatch
