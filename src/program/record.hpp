#pragma once

#include "program/driver.hpp"

namespace weft::program {

/// The record of a build that is about to start, with its key.
BuildRecord start_record(const Input& input, const Device& device, const Compiler& compiler);

/// Gives a finished record to the log, the trace and the journal. `source` is the text that the
/// driver saw.
void publish_record(const runtime::ContextCore& context, const BuildRecord& record,
                    std::chrono::steady_clock::time_point start, std::string_view source);

}  // namespace weft::program
