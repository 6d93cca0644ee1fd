#pragma once

#include <nlohmann/json.hpp>
#include <weft/build_record.hpp>
#include <weft/device.hpp>
#include <weft/geometry.hpp>

namespace weft::cli {

using Json = nlohmann::ordered_json;

/// The value as one line. Bytes that are not UTF-8 become U+FFFD.
std::string json_line(const Json& value);
void print_json(const Json& value);

/// As "2026-01-31T09:30:00.250Z".
std::string iso_time(std::chrono::system_clock::time_point time);

/// As "1.2".
std::string version_text(Version version);

/// The object that `devices`, `selftest` and `report` give for a device.
Json device_json(const DeviceInfo& info);

/// The object that `build` and `log` give for a build.
Json record_json(const BuildRecord& record);

/// An array with a number for each dimension.
Json extent_json(const Extent& extent);

}  // namespace weft::cli
