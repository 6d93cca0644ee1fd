// Keeps a driver's compiler from its known faults. Drivers offer no other way than settings of the
// whole process, so each is made as late as it can be, and lasts. A variable that is set stays so.
#pragma once

#include <vector>

#include "device/device.hpp"

namespace weft::device {

/// The device's, or none if WEFT_WORKAROUNDS is `off`.
Workarounds wanted_workarounds(const Quirks& quirks, const DeviceInfo& device);

/// Call it before making or wrapping a context on the device.
void avoid_compiler_faults(const DeviceState& device);

/// Whether the driver gets such groups wrong and cannot be told not to, so that a planner has to
/// choose others.
bool has_unavoidable_fault(const DeviceState& device, const Extent& group, bool may_have_barriers);

/// Call it before a launch in such groups.
void avoid_group_faults(const DeviceState& device, const Extent& group, bool may_have_barriers);
/// For the application's own launches, which Weft does not see: the faults that any kernel can
/// meet.
void avoid_faults_of_own_launches(const DeviceState& device);

/// The driver's variables and its compiler's options that change code, as parts of a key.
std::vector<KeyPart> compiler_settings(const DeviceState& device);

/// A program with what the driver has to compile around it. Its lines keep their numbers.
std::string text_for_compiler(const DeviceState& device, const std::string& text);

}  // namespace weft::device
