#pragma once

#include "tuning/record.hpp"

namespace weft::tuning {

/// Brings a result from version 1 of the format, which named a tiling of the suite by its row in a
/// table, and some parameters in other words.
void migrate_from_version_1(Record& record);

}  // namespace weft::tuning
