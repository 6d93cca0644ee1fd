#pragma once

#include <span>

#include "dispatch/plan_cache.hpp"

namespace weft::verify {

/// The plan that a trial's call asks for.
dispatch::PlanKey plan_key_of(const Queue& queue, const dispatch::Operation& operation,
                              const dispatch::Variant& variant, dispatch::Problem problem,
                              const Settings& settings = {});

/// Builds side by side what the calls would build one by one, and leaves no worker running. It
/// throws nothing: each call meets its own failure.
void prebuild(const Queue& queue, std::span<const dispatch::PlanKey> keys);

/// For a search's `Subject::compile`.
void compile_candidate(const Queue& queue, const dispatch::PlanKey& key);

}  // namespace weft::verify
