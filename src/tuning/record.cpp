#include "tuning/record.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <weft/error.hpp>

#include "base/text.hpp"
#include "source/encoding.hpp"
#include "source/lexer.hpp"
#include "tuning/migration.hpp"

namespace weft {
namespace tuning {
namespace {

using Json = nlohmann::json;

struct Format {
  const char* name;
  /// The one that is written. All from 1 on are read.
  int version;
};

constexpr int max_depth = 8;
constexpr Format records_format{"weft-tuning", 2};
constexpr Format journal_format{"weft-tuning-search", 1};
constexpr std::array<std::string_view, 6> outcome_names{"timed", "not built", "not launched",
                                                        "wrong", "crashed",   "hung"};

std::string dump(const Format& format, Json body) {
  body["format"] = format.name;
  body["version"] = format.version;
  return body.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

template <class Read>
auto parse(const Format& format, std::string_view text, const Read& read) {
  const auto refuse_nesting = [](int depth, Json::parse_event_t, const Json&) {
    return depth <= max_depth ? true : throw FileError{"it is nested too deeply"};
  };
  try {
    const Json body = Json::parse(source::normalize(std::string{text}), refuse_nesting);
    if (!body.is_object() || body.value("format", "") != format.name)
      throw FileError{fmt::format("its format is not \"{}\"", format.name)};
    const Json& version = body.at("version");
    if (!version.is_number_integer() || version < 1 || version > format.version) {
      throw FileError{fmt::format("it has version {}, and this Weft reads up to version {}",
                                  version.dump(), format.version)};
    }
    return read(body);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw FileError{fmt::format("it is damaged:{}", message.substr(message.find(']') + 1))};
  }
}

/// A name becomes a macro's, so no other text may pass for one.
Settings read_settings(const Json& object) {
  Settings settings;
  for (const auto& [name, value] : object.get_ref<const Json::object_t&>()) {
    if (!source::is_identifier(name) || !value.is_number_integer())
      throw FileError{fmt::format("the setting '{}' is not a name with a whole number", name)};
    settings[name] = value.get<std::int64_t>();
  }
  return settings;
}

std::vector<std::size_t> read_sizes(const Json& record, const char* name) {
  const auto sizes = record.value(name, Json::array_t{});
  const auto is_size = [](const Json& size) { return size.is_number_unsigned() && size != 0; };
  if (sizes.size() > 3 || !std::ranges::all_of(sizes, is_size))
    throw FileError{fmt::format("'{}' is not one to three sizes", name)};
  return Json(sizes).get<std::vector<std::size_t>>();
}

Outcome read_outcome(const std::string& name) {
  const auto found = std::ranges::find(outcome_names, name);
  if (found == outcome_names.end()) throw FileError{fmt::format("'{}' is no outcome", name)};
  return static_cast<Outcome>(found - outcome_names.begin());
}

}  // namespace

std::string_view to_string(Outcome outcome) {
  return outcome_names.at(static_cast<std::size_t>(outcome));
}

Identity Identity::of(const DeviceInfo& info) {
  const std::string maker = source::to_utf8(info.vendor + ", " + info.platform.name);
  Identity identity{source::to_utf8(info.driver_version), source::to_utf8(info.name), "", maker};
  if (info.type == DeviceType::cpu) {
    // What suits one width of vectors is slower than the defaults on another.
    identity.architecture = fmt::format("{}, {} lanes", maker, info.float_vector_width);
    identity.vendor.clear();
  } else if (!info.architecture.empty()) {
    identity.architecture = maker + ", " + source::to_utf8(info.architecture);
  }
  return identity;
}

int Identity::closeness(const Identity& other) const {
  if (vendor != other.vendor) return 0;
  if (architecture == other.architecture) {
    if (device == other.device) return driver == other.driver ? 4 : 3;
    if (!architecture.empty()) return 2;
  }
  return vendor.empty() ? 0 : 1;
}

std::size_t size_class(std::size_t size) {
  const std::size_t below = std::bit_floor(size);
  return size - below > below / 2 ? 2 * below : below;
}

std::string encode(const std::vector<Record>& records) {
  Json results = Json::array();
  for (const Record& record : records) {
    Json result{{"kernel", record.key.kernel},
                {"shape_class", record.key.shape_class},
                {"driver", record.where.driver},
                {"device", record.where.device},
                {"architecture", record.where.architecture},
                {"vendor", record.where.vendor},
                {"settings", record.settings},
                {"start_ms", record.start_ms},
                {"best_ms", record.best_ms}};
    if (!record.tiling.block.empty()) result["block"] = record.tiling.block;
    if (!record.tiling.per_item.empty()) result["per_item"] = record.tiling.per_item;
    if (record.tiling.shared_bytes != 0) result["shared_bytes"] = record.tiling.shared_bytes;
    if (!record.variant.empty())
      result.update({{"variant", record.variant}, {"instead_of", record.instead_of}});
    results.push_back(std::move(result));
  }
  return dump(records_format, {{"results", results}});
}

std::vector<Record> decode_records(std::string_view text) {
  return parse(records_format, text, [](const Json& body) {
    std::vector<Record> records;
    for (const Json& result : body.at("results").get_ref<const Json::array_t&>()) {
      const auto field = [&](const char* name) { return result.at(name).get<std::string>(); };
      Record& record = records.emplace_back();
      record.key.kernel = field("kernel");
      record.key.shape_class = field("shape_class");
      record.where.driver = field("driver");
      record.where.device = field("device");
      record.where.architecture = field("architecture");
      record.where.vendor = field("vendor");
      record.settings = read_settings(result.at("settings"));
      record.tiling.block = read_sizes(result, "block");
      record.tiling.per_item = read_sizes(result, "per_item");
      record.tiling.shared_bytes = result.value("shared_bytes", std::size_t{0});
      record.start_ms = result.value("start_ms", 0.0);
      record.best_ms = result.value("best_ms", 0.0);
      record.variant = result.value("variant", "");
      record.instead_of = result.value("instead_of", "");
      if (body.at("version") == 1) migrate_from_version_1(record);
    }
    return records;
  });
}

std::string encode(const Journal& journal) {
  Json candidates = Json::array();
  for (const Candidate& candidate : journal.candidates) {
    candidates.push_back({{"settings", candidate.settings},
                          {"outcome", to_string(candidate.outcome)},
                          {"ms", candidate.ms},
                          {"failure", candidate.failure}});
  }
  return dump(journal_format, {{"candidates", candidates},
                               {"best", journal.best},
                               {"under_way", journal.under_way ? Json(*journal.under_way) : Json()},
                               {"interruptions", journal.interruptions},
                               {"run", journal.run},
                               {"resumed", journal.resumed},
                               {"spent_seconds", journal.spent_seconds}});
}

Journal decode_journal(std::string_view text) {
  return parse(journal_format, text, [](const Json& body) {
    Journal journal;
    for (const Json& object : body.at("candidates").get_ref<const Json::array_t&>()) {
      Candidate& candidate = journal.candidates.emplace_back();
      candidate.settings = read_settings(object.at("settings"));
      candidate.outcome = read_outcome(object.at("outcome").get<std::string>());
      object.at("ms").get_to(candidate.ms);
      object.at("failure").get_to(candidate.failure);
      if (candidate.outcome == Outcome::timed && !(candidate.ms > 0))
        throw FileError{"a candidate took no time"};
    }
    journal.best = read_settings(body.at("best"));
    if (!body.at("under_way").is_null()) journal.under_way = read_settings(body.at("under_way"));
    body.at("interruptions").get_to(journal.interruptions);
    body.at("run").get_to(journal.run);
    body.at("resumed").get_to(journal.resumed);
    body.at("spent_seconds").get_to(journal.spent_seconds);
    return journal;
  });
}

}  // namespace tuning

std::string to_string(const Settings& settings) {
  return base::join(settings, " ", [](const auto& setting) {
    return fmt::format("{}={}", setting.first, setting.second);
  });
}

}  // namespace weft
