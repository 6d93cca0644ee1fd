#include <algorithm>
#include <utility>

#include "json.hpp"
#include "output.hpp"
#include "tune.hpp"

namespace weft::cli {
namespace {

constexpr std::size_t bar_width = 24;
constexpr const char* clear_line = "\r\033[K";

std::string first_line_of(const std::string& failure) {
  // A build's first line only says that it failed.
  const std::size_t error = failure.find("error: ");
  const std::size_t start = error == std::string::npos ? 0 : error;
  return failure.substr(start, failure.find('\n', start) - start);
}

std::string spell_values(const Settings& settings) {
  return settings.empty() ? "the default values" : to_string(settings);
}

std::string describe_variants(const tuning::Result& result) {
  std::string lines;
  for (const tuning::Candidate& tried : result.variants) {
    lines += tried.outcome == tuning::Outcome::timed
                 ? fmt::format("  variant {}: {:.3f} ms\n", tried.variant, tried.ms)
                 : fmt::format("  variant {}: {}: {}\n", tried.variant, to_string(tried.outcome),
                               first_line_of(tried.failure));
  }
  return lines;
}

Json candidates_json(const std::vector<tuning::Candidate>& candidates) {
  Json objects = Json::array();
  for (const tuning::Candidate& candidate : candidates) {
    Json& object = objects.emplace_back(
        Json{{"settings", candidate.settings}, {"outcome", to_string(candidate.outcome)}});
    if (!candidate.variant.empty()) object["variant"] = candidate.variant;
    if (candidate.outcome == tuning::Outcome::timed)
      object["ms"] = candidate.ms;
    else
      object["failure"] = candidate.failure;
  }
  return objects;
}

Json search_json(const tuning::Result& result) {
  return {{"kernel", result.kernel},
          {"shape_class", result.shape_class},
          {"start", result.start},
          {"start_ms", result.start_ms},
          {"best", result.best},
          {"best_ms", result.best_ms},
          {"finished", result.is_finished},
          {"seconds", result.spent.count()},
          {"resumed", result.resumed},
          {"pruned", result.pruned},
          {"variants", candidates_json(result.variants)},
          {"candidates", candidates_json(result.candidates)}};
}

}  // namespace

SearchDisplay::~SearchDisplay() {
  if (is_decorated(stderr)) std::fputs(clear_line, stderr);
}

void SearchDisplay::show(const tuning::Result& result) {
  const auto& candidates = result.candidates;
  std::string lines;
  if (!shown_) {
    lines =
        fmt::format("tuning {} for {}{}\n", result.kernel, result.shape_class,
                    candidates.size() > 1 ? fmt::format(", with {} tried", candidates.size()) : "");
    lines += describe_variants(result);
    // The last may be the one that ended the worker before this.
    shown_ = std::max(result.resumed, candidates.size() - 1);
  }
  for (; *shown_ < candidates.size(); ++*shown_) {
    const tuning::Candidate& candidate = candidates[*shown_];
    if (candidate.outcome == tuning::Outcome::timed) continue;
    lines += fmt::format("  {}: {}: {}\n", to_string(candidate.outcome),
                         to_string(candidate.settings), first_line_of(candidate.failure));
  }
  if (std::exchange(best_, result.best) != result.best)
    lines += fmt::format("  {:.3f} ms: {}\n", result.best_ms, to_string(result.best));
  lines = printable(lines);

  if (is_decorated(stderr)) {
    const double share = std::min(result.spent.count() / budget_seconds_, 1.0);
    const auto filled = static_cast<std::size_t>(share * bar_width);
    lines = fmt::format("{}{}[{}{}] {:.0f}/{:.0f} s, {} tried, best {:.3f} ms ({:.2f}x)",
                        clear_line, lines, std::string(filled, '#'),
                        std::string(bar_width - filled, '.'), result.spent.count(), budget_seconds_,
                        candidates.size(), result.best_ms, result.start_ms / result.best_ms);
  }
  std::fputs(lines.c_str(), stderr);
}

void print_searches(const std::vector<tuning::Result>& results, bool json) {
  Json objects = Json::array();
  std::vector<std::vector<std::string>> rows{
      {"kernel", "start ms", "best ms", "gain", "tried", "failed", "finished", "values"}};
  for (const tuning::Result& result : results) {
    objects.push_back(search_json(result));
    const auto timed =
        std::ranges::count(result.candidates, tuning::Outcome::timed, &tuning::Candidate::outcome);
    rows.push_back({result.kernel, fmt::format("{:.3f}", result.start_ms),
                    fmt::format("{:.3f}", result.best_ms),
                    fmt::format("{:.2f}x", result.start_ms / result.best_ms),
                    std::to_string(result.candidates.size()),
                    std::to_string(std::ssize(result.candidates) - timed),
                    result.is_finished ? "yes" : "no",
                    result.best.empty() ? "none to tune" : to_string(result.best)});
  }
  if (json)
    print_json(objects);
  else if (!results.empty())
    print_table(rows, "lrrrrrll");
}

void print_saved(const std::vector<tuning::Saved>& results, bool json) {
  Json objects = Json::array();
  std::vector<std::vector<std::string>> rows{{"device", "kernel", "class", "best ms", "values"}};
  for (const tuning::Saved& saved : results) {
    objects.push_back({{"kernel", saved.kernel},
                       {"shape_class", saved.shape_class},
                       {"device", saved.device},
                       {"driver_version", saved.driver},
                       {"settings", saved.settings},
                       {"start_ms", saved.start_ms},
                       {"best_ms", saved.best_ms}});
    const bool is_choice = !saved.variant.empty();
    if (is_choice) objects.back()["variant"] = saved.variant;
    rows.push_back({saved.device, saved.kernel, saved.shape_class,
                    fmt::format("{:.3f}", saved.best_ms),
                    is_choice ? "the variant " + saved.variant : spell_values(saved.settings)});
  }
  if (json)
    print_json(objects);
  else if (results.empty())
    std::fputs("nothing has been tuned\n", stderr);
  else
    print_table(rows, "lllrl");
}

}  // namespace weft::cli
