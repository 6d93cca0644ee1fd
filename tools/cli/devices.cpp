#include "commands.hpp"
#include "json.hpp"
#include "output.hpp"

namespace weft::cli {
namespace {

std::string version_text(Version version) {
  return fmt::format("{}.{}", version.major, version.minor);
}

Json device_json(std::size_t index, const DeviceInfo& info, bool selected) {
  Json spirv = Json::array();
  for (const Version version : info.spirv_versions) spirv.push_back(version_text(version));
  return {{"index", index},
          {"selected", selected},
          {"name", info.name},
          {"type", to_string(info.type)},
          {"vendor", info.vendor},
          {"platform", info.platform.name},
          {"platform_version", info.platform.version},
          {"driver_version", info.driver_version},
          {"opencl", version_text(info.opencl)},
          {"compute_units", info.compute_units},
          {"clock_mhz", info.clock_mhz},
          {"warp_width", info.warp_width},
          {"max_group_items", info.max_group_items},
          {"max_group_extent", info.max_group_extent},
          {"global_memory_bytes", info.global_memory_bytes},
          {"max_allocation_bytes", info.max_allocation_bytes},
          {"local_memory_bytes", info.local_memory_bytes},
          {"shares_host_memory", info.shares_host_memory},
          {"fp16", info.has_fp16},
          {"fp64", info.has_fp64},
          {"images", info.has_images},
          {"sub_groups", info.has_sub_groups},
          {"spirv_versions", spirv},
          {"extensions", info.extensions}};
}

ExitStatus list_devices(const Common& common) {
  const std::vector<Device> all = devices();
  if (all.empty() && common.json) print_json(Json::array());
  const Device selected = common.device();

  Json objects = Json::array();
  std::vector<std::vector<std::string>> rows{
      {"", "#", "device", "type", "units", "memory", "OpenCL", "platform", "driver"}};
  for (std::size_t i = 0; i < all.size(); ++i) {
    const DeviceInfo& info = all[i].info();
    objects.push_back(device_json(i, info, all[i] == selected));
    rows.push_back({all[i] == selected ? "*" : "", std::to_string(i), info.name,
                    std::string{to_string(info.type)}, std::to_string(info.compute_units),
                    human_bytes(info.global_memory_bytes), version_text(info.opencl),
                    info.platform.name, info.driver_version});
  }
  common.json ? print_json(objects) : print_table(rows, "lrllrrlll");
  return done;
}

}  // namespace

void add_devices_command(Command& tool) {
  tool.subcommand("devices", "List the devices, the strongest first; * marks the selected one",
                  "  weft devices\n"
                  "  weft devices --device cpu --json")
      .action(list_devices);
}

}  // namespace weft::cli
