// The report as JSON.
#include "../roofs.hpp"
#include "report.hpp"

namespace weft::cli::report {
namespace {

template <class Item, class Convert>
Json array_of(const std::vector<Item>& items, Convert convert) {
  Json array = Json::array();
  for (const Item& item : items) array.push_back(convert(item));
  return array;
}

Json measurement_json(const Measurement& row) {
  const auto& [result, verdict] = row;
  Json object{{"op", result.operation},
              {"shape", to_string(Shape{result.shape})},
              {"dtype", to_string(result.type)},
              {"variant", result.variant},
              {"verified", result.failure.empty()}};
  const auto timed = [&](double value) {
    return row.result.failure.empty() ? Json(value) : Json{};
  };
  object["median_ms"] = timed(result.median_ms);
  object["gflops"] = timed(result.flops / result.median_ms / 1e6);
  object["gbytes_per_s"] = timed(result.bytes / result.median_ms / 1e6);
  object.update(verdict_json(verdict));
  return object;
}

Json bar_json(const Bar& bar) {
  return {{"name", bar.name},         {"kind", to_string(bar.kind)}, {"row", bar.row},
          {"start_us", bar.start_us}, {"end_us", bar.end_us},        {"count", bar.count},
          {"busy_us", bar.busy_us}};
}

Json view_json(const TimelineView& view) {
  const auto track_json = [](const TimelineTrack& track) {
    return Json{{"name", track.name}, {"bars", array_of(track.bars, bar_json)}};
  };
  return {{"title", view.title},
          {"start_us", view.start_us},
          {"end_us", view.end_us},
          {"hidden_slices", view.hidden_slices},
          {"tracks", array_of(view.tracks, track_json)}};
}

Json total_json(const TraceTotal& total) {
  return {{"kind", to_string(total.kind)}, {"name", total.name},         {"count", total.count},
          {"untimed", total.untimed},      {"total_ms", total.total_ms}, {"min_ms", total.min_ms},
          {"max_ms", total.max_ms},        {"bytes", total.bytes}};
}

Json timeline_json(const Timeline& timeline) {
  return {{"file", timeline.name},
          {"slices", timeline.slices},
          {"damage", timeline.damage},
          {"totals", array_of(timeline.totals, total_json)},
          {"views", array_of(timeline.views, view_json)}};
}

Json failure_json(const Failure& failure) {
  return {{"step", failure.step}, {"message", failure.message}};
}

}  // namespace

Json to_json(const Report& report) {
  return {{"ok", report.failures.empty()},
          {"weft", report.weft_version},
          {"time", iso_time(report.time)},
          {"device", device_json(report.device)},
          {"roofs", report.roofs ? roofs_json(*report.roofs) : Json{}},
          {"suite", array_of(report.suite, measurement_json)},
          {"curves", array_of(report.curves, curve_json)},
          {"timeline", report.timeline ? timeline_json(*report.timeline) : Json{}},
          {"builds", report.builds ? array_of(*report.builds, build_json) : Json{}},
          {"failures", array_of(report.failures, failure_json)}};
}

}  // namespace weft::cli::report
