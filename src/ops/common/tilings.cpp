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
      *std::ranges::min_element(agreeing, {}, [&](const TilingOption& option) {
        return std::pair{std::max(option.registers, planner.max_registers), option.estimated_time};
      });
  planner.tiling_registers = chosen.registers;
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

std::size_t fit_to_registers(std::size_t wanted, std::initializer_list<std::int64_t> sizes,
                             const std::function<std::size_t(std::size_t)>& registers,
                             dispatch::Planner& planner) {
  auto chosen = static_cast<std::size_t>(*sizes.begin());
  for (const std::int64_t candidate : sizes) {
    const auto size = static_cast<std::size_t>(candidate);
    if (size <= wanted && registers(size) <= planner.max_registers) chosen = size;
  }
  planner.tiling_registers = registers(chosen);
  return chosen;
}

}  // namespace weft::ops
