// Single PTX instructions as patterns of expressions. Each is a statement expression, so a program
// holds only the instructions that it uses.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "source/cuda/tree.hpp"

namespace weft::source::cuda {

/// As `f32` or `u64`.
std::string ptx_type_name(const Type& number);

/// For an instruction that only computes, on numbers of 32 or 64 bits.
std::string ptx_pattern(std::string_view instruction, const Type& result,
                        const std::vector<const Expression*>& operands);

/// A load from the global memory at operand 0, and a store of operand 1 there. `item` is a number
/// or a native vector, and the cache operator is `cg` or one of its kin.
std::string ptx_load_pattern(std::string_view cache_operator, const Type& item);
std::string ptx_store_pattern(std::string_view cache_operator, const Type& item);

}  // namespace weft::source::cuda
