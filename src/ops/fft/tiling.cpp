#include "ops/fft/tiling.hpp"

#include <algorithm>
#include <bit>

#include "base/checked.hpp"

namespace weft::ops::fft {
namespace {

/// Local memory's banks, side by side.
constexpr std::size_t bank_row_bytes = 128;

std::size_t point_bytes(const Pass& pass) {
  return 2 * size_of(pass.type);
}

std::size_t choose_lines(const Pass& pass, const TilingChoices& choices,
                         const geometry::DeviceLimits& limits) {
  const bool is_across = pass.reads_across() || pass.writes_across();
  const std::size_t least = is_across ? choices.row_bytes / point_bytes(pass) : 1;
  std::size_t lines = std::bit_floor(std::max(least, choices.tile_points / pass.length));
  const auto leaves_units_idle = [&] {
    return lines * pass.length >= 1024 && pass.lines() < 2 * lines * limits.compute_units &&
           (!is_across || lines * point_bytes(pass) > sector_bytes);
  };
  while (lines > 1 && (lines * pass.length > choices.most_tile_points || leaves_units_idle()))
    lines /= 2;
  return lines;
}

/// Beyond this many work-items, a tile does better to give each more points.
constexpr std::size_t usual_group_items = 512;

Factors choose_radices(const Pass& pass, std::size_t item_points) {
  // Along a line, the butterflies of one stage should fill a sector.
  const bool is_along = !pass.reads_across() || !pass.writes_across();
  const std::size_t most =
      is_along && pass.length >= 16 ? pass.length * point_bytes(pass) / sector_bytes : pass.length;
  return balanced_factors(pass.length, std::min(most, item_points));
}

std::vector<Stage> list_stages(const Pass& pass, const Factors& radices) {
  const bool reads_across = pass.reads_across(), writes_across = pass.writes_across();
  std::vector<Stage> stages;
  std::size_t span = 1;
  for (const std::size_t radix : radices) {
    stages.push_back({radix, span, reads_across || writes_across});
    span *= radix;
  }
  if (pass.convolves()) {
    stages.back().turns = true;
    span = radices.back();
    for (std::size_t i = radices.size() - 1; i-- > 0; span *= radices[i])
      stages.push_back({radices[i], span, reads_across || writes_across, false, true});
  }

  // With too few butterflies in a line, a stage of radix 1 reads or writes the points in order.
  const auto is_scattered = [&](const Stage& stage) {
    return stage.radix > 1 && pass.length / stage.radix * point_bytes(pass) < sector_bytes;
  };
  if (!reads_across && is_scattered(stages.front())) stages.insert(stages.begin(), {1, 1, false});
  if (pass.to.form != Form::untangled) {
    if (!writes_across && is_scattered(stages.back())) stages.push_back({1, pass.length, false});
    stages.back().deals_across = writes_across;
  }
  stages.front().deals_across = reads_across;
  return stages;
}

/// Pads so that neighbouring butterflies, and neighbouring lines, write to different banks.
Exchange exchange_after(const Stage& stage, const Pass& pass, std::size_t lines) {
  const std::size_t banks = bank_row_bytes / point_bytes(pass);
  const auto up_to = [&](std::size_t size, std::size_t remainder) {
    return (remainder % banks + banks - size % banks) % banks;
  };
  const std::size_t span = stage.turns ? 1 : stage.span;
  Exchange exchange{.run = span * stage.radix};
  if (exchange.run < pass.length && span < banks) {
    const std::size_t padding = span == 1 ? 1 - exchange.run % 2 : up_to(exchange.run, span);
    if (8 * padding <= exchange.run) exchange.padding = padding;
  }
  exchange.pitch = pass.length + pass.length / exchange.run * exchange.padding;
  if (lines == 1) return exchange;
  const std::size_t butterflies = pass.length / std::max<std::size_t>(stage.radix, 2);
  if (pass.reads_across() || pass.writes_across())
    exchange.pitch +=
        lines >= banks ? 1 - exchange.pitch % 2 : up_to(exchange.pitch, banks / lines);
  else if (pass.length < 2 * banks)
    exchange.pitch |= 1;
  else
    exchange.pitch += up_to(exchange.pitch, butterflies);
  return exchange;
}

}  // namespace

Tiling::Tiling(const Pass& pass, const TilingChoices& choices, const geometry::DeviceLimits& limits)
    : lines{choose_lines(pass, choices, limits)},
      group_items{std::min(limits.warp_width, limits.max_group_items)} {
  const bool is_large = lines * pass.length >
                        choices.item_points * std::min(usual_group_items, limits.max_group_items);
  const std::size_t points = is_large ? choices.most_item_points : choices.item_points;
  radices = choose_radices(pass, points);
  stages = list_stages(pass, radices);

  const std::size_t exchanges = stages.size() - (pass.to.form == Form::untangled ? 0 : 1);
  for (;; lines /= 2) {
    for (std::size_t i = 0; i < exchanges; ++i) {
      stages[i].to = exchange_after(stages[i], pass, lines);
      if (i + 1 < stages.size()) stages[i + 1].from = stages[i].to;
    }
    if (lines == 1 || local_points() * point_bytes(pass) <= choices.local_bytes) break;
  }

  const std::size_t step = group_items;
  const std::size_t most_points = std::max(points, radices.front());
  while (item_points(pass.length) > most_points && group_items + step <= limits.max_group_items)
    group_items += step;
}

std::size_t Tiling::item_points(std::size_t length) const {
  std::size_t most = 1;
  for (const Stage& stage : stages)
    most = std::max(most, stage.radix * base::ceil_div(lines * length / stage.radix, group_items));
  return most;
}

std::size_t Tiling::local_points() const {
  std::size_t most = 1;
  for (const Stage& stage : stages) most = std::max(most, lines * stage.to.pitch);
  return most;
}

}  // namespace weft::ops::fft
