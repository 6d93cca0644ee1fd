#pragma once

#include <span>
#include <string_view>

#include <weft/device.hpp>

namespace weft::device {

/// The order of `devices()`. It does not depend on the order in which drivers are listed.
bool is_stronger(const DeviceInfo& a, const DeviceInfo& b);

/// Whether the selector, or WEFT_DEVICE in its place, asks for more than any device.
bool names_a_device(std::string_view selector);

/// `select_device` over plain descriptions, which are in that order already.
std::size_t select_index(std::span<const DeviceInfo> devices, std::string_view selector);

}  // namespace weft::device
