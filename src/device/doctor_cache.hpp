#pragma once

#include <optional>
#include <string_view>

#include <weft/doctor.hpp>

#include "device/doctor_verdict.hpp"

namespace weft::device {

/// Whether the bytes are LLVM bitcode whose outermost blocks fill them.
bool is_whole_bitcode(std::string_view bytes);

/// Looks for damage in the cache that a driver keeps for itself, and loads code from unchecked.
std::optional<Finding> examine_driver_cache(const TriedDriver& driver, const IcdLoader& loader,
                                            const DoctorOptions& options);

}  // namespace weft::device
