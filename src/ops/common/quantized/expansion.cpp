#include "ops/common/quantized/expansion.hpp"

#include <algorithm>

#include "base/checked.hpp"
#include "dispatch/folded_grid.hpp"

namespace weft::ops::quantized {
namespace {

constexpr const char* expansion_file = "ops/common/quantized/expand.cl";

bool has_packed_rows(const dispatch::Operand& numbers) {
  const Layout& layout = numbers.layout;
  const std::size_t pack = 16 / size_of(numbers.type), last = layout.shape.rank() - 1;
  for (std::size_t i = 0; i < last; ++i) {
    if (layout.shape[i] > 1 && layout.strides[i] % pack != 0) return false;
  }
  return layout.strides[last] == 1 && layout.offset % pack == 0;
}

}  // namespace

std::pair<dispatch::Step, kernels::ShareParameters> block_shares(std::string file,
                                                                 const movement::Walk& walk,
                                                                 Quantization format) {
  constexpr std::size_t share_weights = 1 << 16;
  movement::Walk any_units = walk;
  any_units.unit_bytes = 1;  // So that the units' define does not make another program.
  return share_step(std::move(file), any_units, {}, share_weights / block_of(format).weights);
}

dispatch::Step item_step(std::string file, const movement::Walk& walk, std::size_t items,
                         const dispatch::Planner& planner) {
  const std::size_t group = std::min<std::size_t>(256, planner.limits.max_group_items);
  dispatch::Step step = walk_step(std::move(file), walk);
  dispatch::set_folded_grid(step, base::ceil_div(items, group), group, planner.limits);
  return step;
}

dispatch::Step Expansion::step(const dispatch::Planner& planner) const {
  dispatch::Step made = is_for_cpu
                            ? block_shares(expansion_file, walk, format).first
                            : item_step(expansion_file, walk, to.layout.count() / 8, planner);
  made.defines.insert(made.defines.end(), {format_define(format),
                                           dispatch::type_define("TYPE", to.type),
                                           {"HAS_PACKS", has_packed_rows(to)}});
  return made;
}

dispatch::KernelCall Expansion::kernel(dispatch::Memory status) const {
  const kernels::ExpansionParameters expansion{
      .walk = walk_parameters(walk),
      .indexing = arrays,
      .stride = to.layout.strides[to.layout.shape.rank() - 1],
      .status = status};
  if (!is_for_cpu) return kernels::expand_eights{.expansion = expansion, .blocks = walk.count()};
  return kernels::expand_blocks{.expansion = expansion,
                                .share = block_shares(expansion_file, walk, format).second};
}

}  // namespace weft::ops::quantized
