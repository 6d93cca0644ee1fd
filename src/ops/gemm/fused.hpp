// What a graph has fused into a product. The kernels' side is in product.cl, norm.cl and pairs.cl.
#pragma once

#include "ops/gemm/product.hpp"

namespace weft::ops::gemm {

/// How far apart the columns are that its ending takes together; 0 if it takes them one by one.
std::size_t pair_distance_of(const Product& product);

/// For a kernel of few rows: the product with its norm and its pairs taken on, as far as they can
/// be. `run` is PAIR_RUN, or 0 if the kernel cannot bring pairs together.
Product with_few_row_fusions(Product product, std::size_t run);

/// The run for a kernel that needs so many neighbouring columns at least, in groups of `columns`.
std::size_t pair_run(const Product& product, std::size_t neighbours, std::size_t columns);

/// The arguments for FUSED_VARARGS.
std::vector<dispatch::Vararg> fused_arguments(const Product& product);
void add_fused_code(dispatch::Step& step, const Product& product, std::size_t vector_width);

}  // namespace weft::ops::gemm
