#include "ops/gemm/gemm.hpp"

namespace weft::ops::gemm {
namespace {

dispatch::Plan plan_naive(const dispatch::Problem& problem, dispatch::Planner&) {
  const Product product{problem};
  dispatch::Step step{
      .file = "ops/gemm/naive.cl",
      .kernel = "gemm_naive",
      .geometry = AtLeast{product.n, product.m},
      .arguments = {product.m, product.n, product.k, Product::alpha, Product::beta}};
  for (const Matrix& matrix : {product.a, product.b, product.c}) matrix.pass_to(step);
  return {{std::move(step)}};
}

}  // namespace

constinit const dispatch::Variant naive_variant{"naive", dispatch::runs_anywhere, plan_naive};

}  // namespace weft::ops::gemm
