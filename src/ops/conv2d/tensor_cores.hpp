// What the plans for the tensor cores share. Their problems' operands are as gather.cl takes them.
#pragma once

#include "ops/conv2d/parts.hpp"

namespace weft::ops::conv2d {

/// A step with the defines that all their kernels have.
dispatch::Step tensor_step(std::string_view file, const Convolution& conv, const TileSpeed& tile);
kernels::TensorParameters tensor_parameters(const Convolution& conv, const TileGrid& grid);

/// The plan of shallow.cl, if that suits the problem. It alone takes the operands as they are.
std::optional<dispatch::Plan> plan_shallow(const Convolution& conv, dispatch::Planner& planner);

/// Adds the step of halo.cl if that suits the problem, and says whether it did.
bool add_halo_step(dispatch::Plan& plan, const Convolution& conv, dispatch::Planner& planner);

}  // namespace weft::ops::conv2d
