#pragma once

#include "dispatch/operation.hpp"
#include "kernels/copy.hpp"
#include "ops/common/movement/walk.hpp"

namespace weft::ops::copy {

using movement::Walk;

/// The problem's walk, in units of at most `max_unit_bytes`. If `from` runs along another dimension
/// than `to`, that is the rows.
Walk arranged_walk(const dispatch::Problem& problem, std::size_t max_unit_bytes);

/// Whether `from` runs down the columns, so that following `to` would read it in scattered pieces.
bool is_crosswise(const Walk& walk);

dispatch::Plan plan_cpu(const dispatch::Problem& problem, dispatch::Planner& planner);
dispatch::Plan plan_portable(const dispatch::Problem& problem, dispatch::Planner& planner);

}  // namespace weft::ops::copy
