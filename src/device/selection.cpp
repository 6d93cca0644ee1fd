#include "device/selection.hpp"

#include <algorithm>
#include <charconv>
#include <tuple>

#include <fmt/core.h>
#include <weft/error.hpp>

#include "base/system.hpp"
#include "base/text.hpp"
#include "device/loader.hpp"
#include "device/quirks.hpp"

namespace weft::device {
namespace {

bool matches(const DeviceInfo& info, const std::string& word) {
  if (word == "gpu" || word == "cpu" || word == "accelerator") return word == to_string(info.type);
  const auto holds_word = [&](std::string_view name) {
    return base::lowercase(name).find(word) != std::string::npos;
  };
  return holds_word(info.name) || holds_word(info.vendor) || holds_word(info.platform.name) ||
         word == find_quirks(info.platform).alias;
}

std::optional<std::size_t> find_device(std::span<const DeviceInfo> devices,
                                       const std::string& word) {
  // One or two digits are an index; more, as in "4090", are part of a name.
  std::size_t index = 0;
  const char* end = word.data() + word.size();
  if (word.empty() || word.size() > 2 || std::from_chars(word.data(), end, index).ptr != end) {
    const auto is_match = [&](const DeviceInfo& info) { return matches(info, word); };
    index = static_cast<std::size_t>(std::ranges::find_if(devices, is_match) - devices.begin());
  }
  return index < devices.size() ? std::optional{index} : std::nullopt;
}

}  // namespace

bool is_stronger(const DeviceInfo& a, const DeviceInfo& b) {
  // Vendors' compute units differ too much to rank a card against an integrated GPU, so having
  // memory of its own counts first.
  const auto rank = [](const DeviceInfo& info) {
    const auto speed = info.compute_units * std::max<std::size_t>(info.clock_mhz, 1);
    const Quirks& quirks = find_quirks(info.platform);
    using Name = const std::string&;
    return std::tuple<DeviceType, bool, bool, bool, bool, long long, Name, Name>{
        info.type,
        !info.has_compiler,
        quirks.is_simulator,
        quirks.is_layered,
        info.type == DeviceType::gpu && info.shares_host_memory,
        -static_cast<long long>(speed),
        info.platform.name,
        info.name};
  };
  return rank(a) < rank(b);
}

bool names_a_device(std::string_view selector) {
  return !selector.empty() || base::environment("WEFT_DEVICE");
}

std::size_t select_index(std::span<const DeviceInfo> devices, std::string_view selector) {
  const auto skipped = base::environment(SkipList::variable);
  const std::string note =
      skipped ? fmt::format("\n  {} leaves out {}", SkipList::variable, *skipped) : "";
  if (devices.empty()) {
    throw NoDeviceError{"no OpenCL device was found" + note,
                        "install your GPU's OpenCL driver, or PoCL for the CPU; 'weft doctor' says "
                        "what is missing"};
  }
  const std::string wanted =
      selector.empty() ? base::environment("WEFT_DEVICE").value_or("") : std::string{selector};
  if (const auto index = find_device(devices, base::lowercase(base::trim(wanted)))) return *index;

  std::string message = fmt::format("no device matches '{}'{}; there {}:", wanted,
                                    selector.empty() ? " (from WEFT_DEVICE)" : "",
                                    devices.size() == 1 ? "is" : "are");
  for (std::size_t i = 0; i < devices.size(); ++i) {
    message += fmt::format("\n  {}: {} ({}, {})", i, devices[i].name, to_string(devices[i].type),
                           devices[i].platform.name);
  }
  throw NoDeviceError{message + note,
                      "try an index, 'gpu', 'cpu' or part of a name; 'weft doctor' says "
                      "why a device is missing"};
}

}  // namespace weft::device
