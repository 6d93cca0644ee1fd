#pragma once

#include "dispatch/operation.hpp"
#include "tuning/record.hpp"

namespace weft::dispatch {

/// What a variant's tuned values for a problem are kept under. Problems share a class if they have
/// the same types, options and code, and operands of about the same sizes that run the same way.
tuning::Topic topic_of(const Operation& operation, const Variant& variant, const Problem& problem);

}  // namespace weft::dispatch
