// An elementwise consumer becomes a formula of a product's or a convolution's sums. If it reads the
// two halves of a product's columns, or its even and odd ones, it is a gated activation.
#include <algorithm>

#include "graph/passes/elementwise.hpp"
#include "graph/passes/pass.hpp"
#include "ops/common/fused/fused.hpp"
#include "ops/conv2d/conv2d.hpp"
#include "ops/gemm/gemm.hpp"

namespace weft::graph {
namespace {

using ops::fused::Epilogue;

/// A kernel has the formula once for each of a work-item's sums, of which there may be 128.
void require_short(const fusion::Formula& formula) {
  constexpr std::size_t max_operations = 32;
  require(formula.iota_axes.empty(), "an epilogue has no iota");
  require(formula.count(fusion::Instruction::Kind::operation) <= max_operations,
          "the formula is too long for an epilogue");
  for (const fusion::Instruction& instruction : formula.instructions) {
    require(!instruction.callee.function, "a Function's names might clash with the kernel's");
  }
  require(!formula.has_long_functions(),
          "the formula has a function whose code is too long for an epilogue");
}

/// A matrix unit's kernel reads an array an element at a time, and has few warps to hide that.
void require_cheap_reads(const Link& link, const Elementwise& consumer) {
  constexpr std::size_t most_elements = 1 << 20;
  if (link.queue.device().info().type != DeviceType::gpu || size_of(link.result.type()) != 2)
    return;
  for (const Region& input : consumer.inputs) {
    require(may_overlap(input, link.result) || input.layout().count() <= most_elements,
            "reading so large an array there would take longer than a launch of its own");
  }
}

/// The consumer, by the producer's indices.
struct Match {
  /// What it reads of the result: the sums, and perhaps their partners.
  std::vector<Region> reads;
  std::size_t pair_distance = 0;
  /// Its inputs, and then its output.
  std::vector<Layout> layouts{};
};

/// One column of each pair that lie so far apart, which is 1 or half of them.
Layout pair_columns(Layout all, std::size_t distance, bool are_partners) {
  const std::size_t last = all.shape.rank() - 1;
  if (are_partners) all.offset += distance * all.strides[last];
  all.shape[last] /= 2;
  if (distance == 1) all.strides[last] *= 2;
  return all;
}

/// Whether the first of its reads is all of `sums`, element for element.
bool follow_sums(Match& match, const Elementwise& consumer, const Layout& sums) {
  const Shape& space = consumer.output.shape();
  if (sums.count() != consumer.output.layout().count()) return false;
  std::vector<Layout> layouts;
  layouts.reserve(consumer.inputs.size() + 1);
  for (const Region& input : consumer.inputs) layouts.push_back(input.layout());
  layouts.push_back(consumer.output.layout());
  auto followed = reindex(broadcast(match.reads.front().layout(), space), sums, std::move(layouts));
  if (followed) match.layouts = std::move(*followed);
  return followed.has_value();
}

Match match_of(const Elementwise& consumer, const Region& result, bool may_pair) {
  Match match;
  for (const Region& input : consumer.inputs) {
    if (!may_overlap(input, result) || std::ranges::count(match.reads, input) > 0) continue;
    require(input.type() == result.type(), "the result is read as another type");
    match.reads.push_back(input);
  }
  if (match.reads.size() == 1 && follow_sums(match, consumer, result.layout())) return match;

  const std::size_t columns = result.shape()[result.shape().rank() - 1];
  if (may_pair && match.reads.size() == 2 && columns % 2 == 0) {
    std::ranges::sort(match.reads, {}, [](const Region& read) { return read.layout().offset; });
    const auto second = static_cast<std::size_t>(
        std::ranges::find(consumer.inputs, match.reads[1]) - consumer.inputs.begin());
    for (const std::size_t distance : {columns / 2, std::size_t{1}}) {
      const Layout partners = pair_columns(result.layout(), distance, true);
      match.pair_distance = distance;
      if (follow_sums(match, consumer, pair_columns(result.layout(), distance, false)) &&
          match.layouts[second] == broadcast(partners, partners.shape))
        return match;
    }
  }
  throw InvalidArgument{"it does not read each element of the result once"};
}

SuiteCall merge_epilogue(const Link& link) {
  namespace fused = ops::fused;
  link.require_spent();
  const bool is_product = link.producer.is("gemm");
  const std::size_t own_place =
      is_product ? std::size_t{ops::gemm::c_place} : ops::conv2d::output_operand;
  const Elementwise consumer = as_elementwise(link.consumer);
  require_short(consumer.code());
  if (!is_product) require_cheap_reads(link, consumer);
  const Scalar type = link.result.type(), sum_type = fusion::value_type(type);
  require(is_product ? fusion::value_type(consumer.output.type()) == sum_type
                     : consumer.output.type() == type,
          "the kernel cannot store that type");
  const Match match = match_of(consumer, link.result, is_product);
  const Region output = consumer.output.with(match.layouts.back());

  SuiteCall call = *link.producer.call();
  const Use use = call.effect(own_place).use;
  require(use == Use::overwrite || (match.pair_distance == 0 && is_in_place(output, link.result)),
          "beta makes the product read c, which is not where the result goes");
  call.drop(own_place);
  call.set(fused::result_place, {output, use, true});

  // The sums have no memory. The offset tells a partner.
  const auto sums = [&](std::size_t which) {
    return Region{no_storage, {sum_type, {{}, {}, which}}};
  };
  Leaves leaves;
  auto layout = match.layouts.begin();
  const Expression expression = consumer.expression([&](const Region& input) {
    const Region followed = input.with(*layout++);
    if (std::ranges::count(match.reads, input) == 0) return leaves.of(followed);
    return stored_as(leaves.of(sums(input == match.reads.front() ? 0 : 1)), type);
  });
  const Elementwise whole =
      leaves.lower(expression, output, fused::max_arrays + match.reads.size());

  Epilogue epilogue{whole.formula, {}, match.pair_distance};
  std::size_t place = fused::first_array_place;
  for (const Region& input : whole.inputs) {
    if (!input.has_memory()) {
      epilogue.inputs.push_back(input == sums(0) ? Epilogue::Input::sum : Epilogue::Input::partner);
      continue;
    }
    epilogue.inputs.push_back(is_in_place(input, output) ? Epilogue::Input::old_result
                                                         : Epilogue::Input::array);
    call.set(place++, {input, Use::read, true});
  }
  const std::size_t numbers = whole.code().count(fusion::Instruction::Kind::number);
  require(fused::first_number_place + numbers <= dispatch::max_scalars,
          "together they are too much for one kernel");
  std::copy_n(whole.numbers.begin(), numbers, call.scalars.begin() + fused::first_number_place);
  fused::set_parts(call.key.problem, {.epilogue = std::move(epilogue)});
  return call;
}

}  // namespace

constinit const Fusion epilogues{.may_produce =
                                     [](const Command& command) {
                                       return is_plain(command, "gemm") ||
                                              is_plain(command, "conv2d");
                                     },
                                 .may_consume = is_arithmetic,
                                 .merge = merge_epilogue};

}  // namespace weft::graph
