#include "roofs.hpp"

#include <algorithm>
#include <cmath>

#include "command.hpp"
#include "output.hpp"

namespace weft::cli {
namespace {

/// Calls `visit(type's name, roof)`.
template <class Visit>
void for_each_compute_roof(const roofline::Roofs& roofs, const Visit& visit) {
  for (const roofline::ComputeRoof& roof : roofs.compute)
    visit(std::string{to_string(roof.type)}, roof);
  if (roofs.tf32) visit("tf32", *roofs.tf32);
}

Json transfers_json(const roofline::Transfers& transfers) {
  return {{"upload", transfers.upload}, {"download", transfers.download}};
}

}  // namespace

std::optional<roofline::Roofs> roofs_or_warning(const Queue& queue) {
  try {
    return roofline::roofs(queue);
  } catch (const Error& error) {
    const std::string warning =
        fmt::format("warning: no roofs to compare with: {}\n", error.what());
    std::fputs(printable(warning).c_str(), stderr);
    return std::nullopt;
  }
}

Json verdict_json(const std::optional<roofline::Verdict>& verdict) {
  const roofline::Verdict shown = verdict.value_or(roofline::Verdict{});
  Json fields{{"intensity", shown.intensity},
              {"roof", to_string(shown.roof)},
              {"roof_share", shown.share},
              {"roof_gflops", shown.roof_gflops},
              {"roof_gbytes_per_s", shown.roof_gbytes_per_s},
              {"bound", to_string(shown.bound)},
              {"verdict", shown.text}};
  if (!verdict) std::fill(fields.begin(), fields.end(), nullptr);
  return fields;
}

Json roofs_json(const roofline::Roofs& roofs) {
  Json compute = Json::array();
  for_each_compute_roof(roofs, [&](const std::string& type, const roofline::ComputeRoof& roof) {
    compute.push_back({{"dtype", type}, {"gflops", roof.gflops}, {"method", roof.method}});
  });
  Json memory = Json::array();
  for (const roofline::MemoryRoof& roof : roofs.memory) {
    memory.push_back({{"working_set_bytes", roof.working_set_bytes},
                      {"read", roof.read},
                      {"write", roof.write},
                      {"copy", roof.copy},
                      {"update", roof.update}});
  }
  return {{"driver_version", roofs.driver},
          {"compute", compute},
          {"memory", memory},
          {"local_gbytes_per_s", roofs.local_gbytes_per_s},
          {"pageable", transfers_json(roofs.pageable)},
          {"pinned", transfers_json(roofs.pinned)},
          {"launch_latency_us", roofs.launch_latency_us},
          {"launch_interval_us", roofs.launch_interval_us}};
}

void print_roofs(const roofline::Roofs& roofs) {
  print("The roofs of {}, with driver {}\n\n", roofs.device, roofs.driver);
  std::vector<std::vector<std::string>> rows{{"compute", "GFLOP/s", "from"}};
  for_each_compute_roof(roofs, [&](const std::string& type, const roofline::ComputeRoof& roof) {
    rows.push_back({type, rough_number(roof.gflops), roof.method});
  });
  print_table(rows, "lrl");

  rows = {{"global memory, GB/s", "read", "write", "copy", "update"}};
  for (const roofline::MemoryRoof& roof : roofs.memory) {
    rows.push_back({human_bytes(roof.working_set_bytes), rough_number(roof.read),
                    rough_number(roof.write), rough_number(roof.copy), rough_number(roof.update)});
  }
  print("\n");
  print_table(rows, "lrrrr");

  print("\n");
  print_table(
      {{"transfers, GB/s", "upload", "download"},
       {"ordinary memory", rough_number(roofs.pageable.upload),
        rough_number(roofs.pageable.download)},
       {"pinned memory", rough_number(roofs.pinned.upload), rough_number(roofs.pinned.download)}},
      "lrr");
  print("\nLocal memory is read at {} GB/s.\n", rough_number(roofs.local_gbytes_per_s));
  print("A launch takes {} us to complete, or {} us as one of many.\n",
        rough_number(roofs.launch_latency_us), rough_number(roofs.launch_interval_us));
}

Json curve_json(const costs::Curve& curve) {
  const auto axis_json = [](const costs::Axis& axis) {
    return Json{{"label", axis.label}, {"unit", axis.unit}, {"logarithmic", axis.logarithmic}};
  };
  Json all_series = Json::array();
  for (const costs::Series& series : curve.series) {
    Json points = Json::array();
    for (const costs::Sample& point : series.points) points.push_back({point.x, point.y});
    all_series.push_back({{"name", series.name}, {"points", points}});
  }
  return {{"name", curve.name},      {"title", curve.title}, {"x", axis_json(curve.x)},
          {"y", axis_json(curve.y)}, {"series", all_series}, {"finding", curve.finding}};
}

std::string rough_number(double value) {
  if (!std::isfinite(value) || value <= 0) return fmt::format("{}", value);
  const double decimals = std::clamp(2 - std::floor(std::log10(value)), 0.0, 6.0);
  return fmt::format("{:.{}f}", value, static_cast<int>(decimals));
}

}  // namespace weft::cli
