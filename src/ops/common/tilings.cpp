#include "ops/common/tilings.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "base/text.hpp"

namespace weft::ops {

std::size_t choose_tiling(std::initializer_list<std::string_view> size_names,
                          const std::vector<TilingOption>& options, dispatch::Planner& planner) {
  const std::span names{size_names};
  std::vector<TilingOption> agreeing = options;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto setting = planner.settings.find(names[i]);
    if (setting == planner.settings.end()) continue;
    const auto differs = [&](const TilingOption& option) {
      return std::cmp_not_equal(option.sizes[i], setting->second);
    };
    if (!std::ranges::all_of(agreeing, differs)) {
      std::erase_if(agreeing, differs);
    } else if (!planner.is_searching) {
      const auto spell = [](const TilingOption& option) { return to_string(Shape{option.sizes}); };
      throw InvalidArgument{fmt::format("no tiling with {} fits {}",
                                        weft::to_string(planner.settings), planner.device.name),
                            fmt::format("as {}, try one of {}", base::join(names, " x "),
                                        base::join(options, ", ", spell))};
    }
  }

  const TilingOption& chosen =
      *std::ranges::min_element(agreeing, {}, &TilingOption::estimated_time);
  for (std::size_t i = 0; i < names.size(); ++i) {
    std::set<std::int64_t> values;
    for (const TilingOption& option : options) {
      if (planner.is_searching) values.insert(static_cast<std::int64_t>(option.sizes[i]));
    }
    planner.tunables.push_back({std::string{names[i]},
                                static_cast<std::int64_t>(chosen.sizes[i]),
                                {values.begin(), values.end()}});
  }
  return chosen.row;
}

}  // namespace weft::ops
