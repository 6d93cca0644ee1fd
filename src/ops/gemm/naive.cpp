#include "ops/gemm/product.hpp"

namespace weft::ops::gemm {
namespace {

dispatch::Plan plan_naive(const dispatch::Problem& problem, dispatch::Planner&) {
  const Product given{problem};
  const Product product = given.b.format ? given : given.with_row_major_result();
  return {{product.complete({.file = "ops/gemm/naive.cl",
                             .kernel = kernels::gemm_naive{product.parameters()},
                             .geometry = entries_of(product)})}};
}

}  // namespace

constinit const dispatch::Variant naive_variant{"naive", dispatch::runs_anywhere, plan_naive};

}  // namespace weft::ops::gemm
