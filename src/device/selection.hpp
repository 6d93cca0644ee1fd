#pragma once

#include <span>
#include <string_view>

#include <weft/device.hpp>

namespace weft::device {

/// The order of `devices()`. It does not depend on the order in which drivers are listed.
bool is_stronger(const DeviceInfo& a, const DeviceInfo& b);

/// `select_device` over plain descriptions, which are in that order already.
std::size_t select_index(std::span<const DeviceInfo> devices, std::string_view selector);

}  // namespace weft::device
