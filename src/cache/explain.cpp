#include <algorithm>
#include <map>

#include <fmt/core.h>
#include <weft/cache.hpp>

#include "base/text.hpp"

namespace weft {
namespace {

/// Parts that share a name count as one.
std::map<std::string, std::string> values_by_name(const BuildRecord& record) {
  std::map<std::string, std::string> values;
  for (const KeyPart& part : record.key_parts) {
    const auto [place, is_new] = values.emplace(part.name, part.value);
    if (!is_new) place->second += " " + part.value;
  }
  return values;
}

std::vector<KeyChange> changes_between(const BuildRecord& previous, const BuildRecord& record) {
  auto before = values_by_name(previous);
  std::vector<KeyChange> changes;
  for (const auto& [name, after] : values_by_name(record)) {
    const auto part = before.extract(name);
    if (part.empty()) {
      changes.push_back({.name = name, .after = after});
    } else if (part.mapped() != after) {
      changes.push_back({.name = name, .before = part.mapped(), .after = after});
    }
  }
  for (const auto& [name, value] : before) changes.push_back({.name = name, .before = value});
  // The whole text changes with any of its parts, so it is news only where none of them has.
  const auto is_text = [](const KeyChange& change) { return change.name == "text"; };
  if (changes.size() > 1) std::erase_if(changes, is_text);
  return changes;
}

/// How surely `other` is a build of the same program as `record`; 0 if it is not.
int kinship(const BuildRecord& record, const BuildRecord& other) {
  if (other.cache == CacheResult::off || other.key_parts.empty()) return 0;
  const bool same_file =
      !record.files.empty() && !other.files.empty() && record.files[0] == other.files[0];
  const bool same_name = record.name == other.name && record.application == other.application;
  if (!same_file && !same_name) return 0;
  return (same_file ? 4 : 2) + (record.device == other.device ? 1 : 0);
}

std::string describe_change(const KeyChange& change) {
  return change.name + (!change.before ? " is new" : !change.after ? " is gone" : " changed");
}

std::string describe_changes(std::span<const KeyChange> changes) {
  if (changes.empty()) return "its parts are in another order, or Weft's cache format changed";
  const auto shown = changes.first(std::min<std::size_t>(changes.size(), 3));
  const std::string list = base::join(shown, ", ", describe_change);
  const std::size_t more = changes.size() - shown.size();
  return more == 0 ? list : fmt::format("{}, and {} more", list, more);
}

}  // namespace

MissExplanation explain_miss(const BuildRecord& record, std::span<const BuildRecord> earlier) {
  const BuildRecord* previous = nullptr;
  int closest = 1;
  for (const BuildRecord& other : earlier) {
    if (const int closeness = kinship(record, other); closeness >= closest) {
      closest = closeness;
      previous = &other;
    }
  }
  if (previous == nullptr) return {.reason = "no earlier build of this program is on record"};

  MissExplanation explanation{.previous_key = previous->key,
                              .changes = changes_between(*previous, record)};
  if (previous->key != record.key) {
    const bool was_cached = std::ranges::any_of(earlier, [&](const BuildRecord& other) {
      return other.key == record.key && other.ok && other.cache != CacheResult::off;
    });
    explanation.reason = describe_changes(explanation.changes) +
                         (was_cached ? ", back to a build whose entry is gone" : "");
  } else if (!previous->ok) {
    explanation.reason = "nothing changed, but a build that fails is not cached";
  } else {
    explanation.reason = "nothing changed, but its entry was removed, unusable or never written";
  }
  return explanation;
}

}  // namespace weft
