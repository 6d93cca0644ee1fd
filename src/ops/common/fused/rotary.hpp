// The host's side of <weft/ops/common/rotation.cl> and <weft/ops/common/rotary.cl>.
#pragma once

#include "dispatch/plan.hpp"
#include "ops/common/fused/fused.hpp"

namespace weft::ops::fused {

/// Gives a step what rotation.cl needs. `base` is nothing if the call has frequencies.
void add_rotation(dispatch::Step& step, Scalar type, Scalar position_type, RopePairing pairing,
                  std::size_t pairs, std::optional<double> base);

/// The same, and what rotary.cl needs, for a problem with a Rotary.
void add_rotary(dispatch::Step& step, const dispatch::Problem& problem);
/// Those of ROTARY_VARARGS.
void add_rotary_arguments(std::vector<dispatch::Vararg>& arguments,
                          const dispatch::Problem& problem);

}  // namespace weft::ops::fused
