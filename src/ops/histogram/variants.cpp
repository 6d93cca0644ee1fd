#include <algorithm>
#include <bit>

#include "base/checked.hpp"
#include "kernels/histogram.hpp"
#include "ops/histogram/histogram.hpp"

namespace weft::ops::histogram {
namespace {

/// Too few to overflow a group's counters.
constexpr std::size_t max_values_a_group = std::size_t{1} << 31;

struct Dimension {
  std::size_t size, stride;
};

/// The same elements in as few dimensions as will do, since their order is of no account. The first
/// is the one to read along: the densest, unless that is short.
std::vector<Dimension> dimensions_of(const Layout& layout) {
  constexpr std::size_t short_row = 256;
  std::vector<Dimension> given, merged;
  for (std::size_t i = 0; i < layout.shape.rank(); ++i) {
    if (layout.shape[i] > 1) given.push_back({layout.shape[i], layout.strides[i]});
  }
  // A stride of 0 wraps round, to come last.
  std::ranges::sort(given, {}, [](const Dimension& dimension) { return dimension.stride - 1; });
  for (const Dimension& dimension : given) {
    if (!merged.empty() && merged.back().size * merged.back().stride == dimension.stride)
      merged.back().size *= dimension.size;
    else
      merged.push_back(dimension);
  }
  if (merged.empty()) return {{1, 1}};
  if (merged.front().size < short_row)
    std::swap(merged.front(), *std::ranges::max_element(merged, {}, &Dimension::size));
  return merged;
}

/// A problem cut into the pieces of pieces.cl, and the launches that both variants make of it.
class Counting {
 public:
  Counting(const dispatch::Problem& problem, const dispatch::Planner& planner, std::string file,
           std::size_t piece_bytes)
      : values_{problem.operands[values_operand]},
        counts_{problem.operands[counts_operand]},
        file_{std::move(file)},
        dimensions_{dimensions_of(values_.layout)},
        piece_length_{piece_bytes / size_of(values_.type)},
        clearing_items_{std::min<std::size_t>(256, planner.limits.max_group_items)} {}

  std::size_t count() const { return values_.layout.count(); }
  std::size_t bins() const { return counts_.layout.count(); }
  bool counts_bytes() const { return size_of(values_.type) == 1; }

  /// As near to `wanted` as leaves each group some work, but no more than `most_values`.
  std::size_t groups(std::size_t wanted, std::size_t most_values = max_values_a_group) const {
    const std::size_t least = base::ceil_div(pieces(), most_values / piece_length_);
    return std::min(std::max(wanted, least), pieces());
  }

  kernels::CountingParameters parameters() const {
    using dispatch::ScalarAt;
    return {.pieces = pieces_parameters(),
            .bins = {.lower = ScalarAt{lower_scalar},
                     .upper = ScalarAt{upper_scalar},
                     .scale = ScalarAt{scale_scalar},
                     .divisor = ScalarAt{divisor_scalar},
                     .bin_count = bins()},
            .counts = counts_parameters()};
  }

  /// Clears the counts, and then runs `kernel` if there are values.
  void add_steps(dispatch::Plan& plan, dispatch::KernelCall kernel,
                 const GridBlock& geometry) const {
    dispatch::Step step{
        .file = file_,
        .defines = {dispatch::type_define("TYPE", values_.type)},
        .kernel = kernels::clear_counts{.counts = counts_parameters(), .bin_count = bins()},
        .geometry =
            GridBlock{Grid{base::ceil_div(bins(), clearing_items_)}, Block{clearing_items_}}};
    plan.steps.push_back(step);
    if (count() == 0) return;
    step.kernel = std::move(kernel);
    step.geometry = geometry;
    plan.steps.push_back(std::move(step));
  }

 private:
  const Dimension& row() const { return dimensions_.front(); }
  std::size_t pieces_a_row() const { return base::ceil_div(row().size, piece_length_); }
  std::size_t pieces() const { return count() / row().size * pieces_a_row(); }

  kernels::CountsParameters counts_parameters() const {
    return {.words = dispatch::OperandAt{counts_operand},
            .count_offset = dispatch::OffsetAt{counts_operand, counts_.layout.offset},
            .count_stride = counts_.layout.strides[0],
            .width = size_of(counts_.type) / 4};
  }

  kernels::PiecesParameters pieces_parameters() const {
    dispatch::PerDimension sizes{}, strides{};
    for (std::size_t i = 1; i < dimensions_.size(); ++i) {
      sizes[i - 1] = dimensions_[i].size;
      strides[i - 1] = dimensions_[i].stride;
    }
    return {.values = dispatch::OperandAt{values_operand},
            .offset = dispatch::OffsetAt{values_operand, values_.layout.offset},
            .sizes = sizes,
            .strides = strides,
            .row_length = row().size,
            .stride = row().stride,
            .pieces_a_row = pieces_a_row(),
            .piece_count = pieces(),
            .piece_length = piece_length_};
  }

  dispatch::Operand values_, counts_;
  std::string file_;
  std::vector<Dimension> dimensions_;
  std::size_t piece_length_;
  /// The same for any number of bins, since some drivers compile again for each size of group.
  std::size_t clearing_items_;
};

dispatch::Plan plan_cpu(const dispatch::Problem& problem, dispatch::Planner& planner) {
  constexpr std::size_t piece_bytes = 128 << 10, max_bins_in_sets = 2048, line_words = 32;
  const Counting counting{problem, planner, "ops/histogram/cpu.cl", piece_bytes};
  // A core's table should not cost more to clear and add up than its values do to count.
  const std::size_t table_bins = counting.counts_bytes() ? 256 : counting.bins();
  const std::size_t groups = counting.groups(
      std::clamp<std::size_t>(counting.count() / table_bins, 1, planner.limits.compute_units));
  const GridBlock geometry{Grid{groups}, Block{1}};

  dispatch::Plan plan;
  if (counting.counts_bytes()) {
    counting.add_steps(plan, kernels::count_bytes{counting.parameters()}, geometry);
  } else {
    const std::size_t sets = table_bins <= max_bins_in_sets ? 4 : 1;
    const std::size_t pitch = base::round_up((table_bins + 1) * sets, line_words);
    counting.add_steps(plan,
                       kernels::count_numbers{.counting = counting.parameters(),
                                              .tables = plan.add_scratch(4 * pitch * groups),
                                              .pitch = pitch,
                                              .sets = sets},
                       geometry);
  }
  return plan;
}

dispatch::Plan plan_portable(const dispatch::Problem& problem, dispatch::Planner& planner) {
  constexpr std::size_t banks = 32;
  const geometry::DeviceLimits& limits = planner.limits;
  const Counting counting{problem, planner, "ops/histogram/portable.cl",
                          planner.tunable("piece_kib", 64, {16, 32, 64, 128, 256}) << 10};
  const Block block{
      std::min(planner.tunable("items", 512, {128, 256, 512, 1024}), limits.max_group_items)};
  const std::size_t most_groups =
      limits.compute_units * planner.tunable("groups_a_unit", 4, {1, 2, 3, 4, 6, 8, 16});
  // llvmpipe breaks off a kernel's loops after 65535 rounds.
  const std::size_t most_values = limits.is_cpu ? 1 << 18 : max_values_a_group;
  // Some drivers keep a little local memory for themselves.
  const std::size_t room = (std::min<std::size_t>(limits.local_memory_bytes, 48 << 10) - 256) / 4;
  const std::size_t bins = counting.counts_bytes() ? 256 : counting.bins();
  const std::size_t windows = base::ceil_div(bins, room);

  dispatch::Plan plan;
  // Each window reads all the values once more.
  if (windows <= planner.tunable("max_windows", 8, {1, 2, 4, 8, 16})) {
    const std::size_t slots = base::ceil_div(bins, windows);
    const std::size_t copies = std::bit_floor(std::min({room / slots, banks, block[0]}));
    const Grid grid{counting.groups(most_groups / windows, most_values), windows};
    counting.add_steps(plan,
                       kernels::count_in_windows{.counting = counting.parameters(),
                                                 .counters = Local<std::uint32_t>{slots * copies},
                                                 .slots = slots,
                                                 .copies = copies},
                       {grid, Block{block[0], 1}});
  } else {
    const std::size_t slots = room / 4;
    counting.add_steps(plan,
                       kernels::count_through_cache{.counting = counting.parameters(),
                                                    .counters = Local<std::uint32_t>{2 * slots},
                                                    .slots = slots},
                       {Grid{counting.groups(most_groups, most_values)}, block});
  }
  return plan;
}

}  // namespace

constinit const dispatch::Variant cpu_variant{"cpu", dispatch::needs_cpu, plan_cpu};
constinit const dispatch::Variant portable_variant{"portable", dispatch::runs_anywhere,
                                                   plan_portable};

}  // namespace weft::ops::histogram
