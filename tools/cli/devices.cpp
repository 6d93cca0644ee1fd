#include "commands.hpp"
#include "json.hpp"
#include "output.hpp"

namespace weft::cli {
namespace {

ExitStatus list_devices(const Common& common) {
  const std::vector<Device> all = common.devices();
  if (all.empty() && common.json) print_json(Json::array());
  const Device selected = common.device();

  Json objects = Json::array();
  std::vector<std::vector<std::string>> rows{
      {"", "#", "device", "type", "units", "memory", "OpenCL", "platform", "driver"}};
  for (std::size_t i = 0; i < all.size(); ++i) {
    const DeviceInfo& info = all[i].info();
    objects.emplace_back(Json{{"index", i}, {"selected", all[i] == selected}})
        .update(device_json(info));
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
