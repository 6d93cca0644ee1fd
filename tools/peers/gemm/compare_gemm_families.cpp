// Families of products that each take a path of their own, beside cuBLAS through PyTorch.
#include <array>

#include "../sweep/products.hpp"
#include "../sweep/trial.hpp"

namespace peers {
namespace {

using sweep::Product;

/// Cubes, an odd size, a blocked factorisation's update, layers, and a Gram matrix.
constexpr std::array wide_products{
    Product{1, 1024, 1024, 1024}, Product{1, 4096, 4096, 4096}, Product{1, 2000, 2001, 1999},
    Product{1, 8192, 8192, 256},  Product{1, 8192, 3072, 768},  Product{1, 256, 4096, 4096},
    Product{1, 512, 512, 65536},
};

/// Attention's two products in ViT, Swin, CLIP and Stable Diffusion, and small matrices.
constexpr std::array odd_batches{
    Product{768, 197, 197, 64}, Product{768, 197, 64, 197},   Product{6144, 49, 49, 32},
    Product{6144, 49, 32, 49},  Product{2048, 77, 77, 64},    Product{128, 4096, 40, 77},
    Product{4096, 33, 65, 17},  Product{1024, 100, 100, 100},
};

/// Each with b as it is, and transposed.
void race_family(Session& session, const std::string& name, std::span<const Product> products,
                 sweep::GemmForm form, double target, Milliseconds burst = Milliseconds{1}) {
  std::vector<sweep::Call> calls;
  for (const Product& product : products) {
    for (const bool is_transposed : {false, true}) {
      form.b_is_transposed = is_transposed;
      calls.push_back(gemm_call(product, form));
    }
  }
  sweep::print_outcome_heading();
  const std::vector<sweep::Outcome> outcomes = try_calls(session, calls, burst);
  require_right(outcomes);
  print_row(mean_row(name, outcomes, target));
}

}  // namespace

void compare_gemm_families(Session& session) {
  using weft::Scalar;
  if (!session.on_gpu() || !session.peers.contains("PyTorch")) return;
  race_family(session, "gemm f64", wide_products, {Scalar::f64}, 0.8);
  race_family(session, "gemm TF32", wide_products, {.type = Scalar::f32, .allow_tf32 = true}, 0.75);
  race_family(session, "gemm f16, odd batches", odd_batches, {Scalar::f16}, 0.9);
  // Long enough for the GPU to reach its limit of power.
  race_family(session, "gemm f16 4096^3, sustained", std::array{Product{1, 4096, 4096, 4096}},
              {Scalar::f16}, 0.97, Milliseconds{60});
}

}  // namespace peers
