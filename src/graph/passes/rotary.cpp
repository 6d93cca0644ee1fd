// RoPE and the append to a KV cache both work on some heads of tokens x heads x head_dim. In that
// form they join each other, and then the product that makes those heads.
#include <algorithm>

#include "dispatch/overlap.hpp"
#include "graph/passes/pass.hpp"
#include "ops/common/fused/fused.hpp"
#include "ops/gemm/gemm.hpp"
#include "ops/rope/rope.hpp"

namespace weft::graph {
namespace {

namespace fused = ops::fused;

/// The operands of a fused::Rotary, which takes the heads from `x` to `y`.
struct HeadWork {
  Region x{}, y{};
  Region positions{}, frequencies{}, slots{}, cache{};
  fused::Rotary rotary{};

  std::size_t heads() const { return y.shape()[1]; }
  bool is_in_place() const { return graph::is_in_place(x, y); }
};

Region reshaped(const Region& region, const Shape& shape) {
  const std::optional<Layout> layout = Layout::packed(shape).count() == region.layout().count()
                                           ? region.layout().reshaped(shape)
                                           : std::nullopt;
  if (!layout) throw InvalidArgument{"their operands are not tokens x heads x head_dim"};
  return region.with(broadcast(*layout, shape));
}

/// Tokens are what the positions vary along.
HeadWork work_of_rope(const SuiteCall& call) {
  namespace rope = ops::rope;
  const Region x = call.region(rope::x_role), positions = call.region(rope::positions_role);
  const std::size_t last = x.shape().rank() - 1, head_dim = x.shape()[last];
  const Layout spread = broadcast(positions.layout(), x.shape().without(last));
  Layout of_tokens{.offset = spread.offset};
  std::vector<std::size_t> order;
  for (std::size_t d = 0; d < last; ++d) {
    const bool is_token = spread.strides[d] != 0;
    const std::size_t at = is_token ? of_tokens.shape.rank() : order.size();
    order.insert(order.begin() + static_cast<std::ptrdiff_t>(at), d);
    if (!is_token) continue;
    of_tokens.shape = of_tokens.shape.with(at, spread.shape[d]);
    of_tokens.strides = of_tokens.strides.with(at, spread.strides[d]);
  }
  const std::size_t tokens = of_tokens.count(), heads = x.layout().count() / tokens / head_dim;
  const auto by_token = [&](const Region& region) {
    Layout permuted = region.layout();
    for (std::size_t d = 0; d < last; ++d) {
      permuted.shape[d] = region.shape()[order[d]];
      permuted.strides[d] = region.layout().strides[order[d]];
    }
    return reshaped(region.with(permuted), {tokens, heads, head_dim});
  };
  const auto options = call.key.problem.options.as<rope::Options>();
  return {.x = by_token(x),
          .y = by_token(call.region(rope::y_role)),
          .positions = reshaped(positions.with(of_tokens), Shape{tokens}),
          .frequencies = call.region(rope::frequencies_role),
          .rotary = {.rotated = {0, heads},
                     .pairing = options.pairing,
                     .pairs = (options.rotary_dim != 0 ? options.rotary_dim : head_dim) / 2,
                     .base = options.base()}};
}

/// Tokens are what the indices run along. By default a head is the last dimension.
HeadWork work_of_scatter(const SuiteCall& call, std::size_t head_dim = 0) {
  const Region updates = call.region(0), indices = call.region(1), table = call.region(2);
  if (head_dim == 0) head_dim = table.shape()[table.shape().rank() - 1];
  require(table.has_memory(), "the target is empty");
  const std::size_t tokens = indices.layout().count();
  const std::size_t heads = updates.layout().count() / tokens / head_dim;
  const Region rows = reshaped(updates, {tokens, heads, head_dim});
  return {.x = rows,
          .y = rows,
          .slots = reshaped(indices, Shape{tokens}),
          .cache = reshaped(table, {table.shape()[0], heads, head_dim}),
          .rotary = {.appended = {0, heads}}};
}

HeadWork work_of(const SuiteCall& call) {
  if (call.is("scatter")) return work_of_scatter(call);
  const auto& rotary = fused::parts_of(call.key.problem).rotary;
  if (!rotary) return work_of_rope(call);
  return {call.region(fused::source_place),
          call.region(fused::result_place),
          call.region(fused::positions_place),
          call.region(fused::frequencies_place),
          call.region(fused::slots_place),
          call.region(fused::cache_place),
          *rotary};
}

void set_work(SuiteCall& call, const HeadWork& work) {
  require(work.y.shape()[2] % 2 == 0, "a head has an odd number of columns");
  call.set(fused::result_place, {work.y, Use::overwrite, true});
  call.set(fused::positions_place, {work.positions});
  call.set(fused::frequencies_place, {work.frequencies});
  call.set(fused::slots_place, {work.slots});
  call.set(fused::cache_place, {work.cache, Use::update});
  fused::set_parts(call.key.problem, {.rotary = work.rotary});
}

/// Which heads of `whole` are `part`.
fused::HeadRange range_in(const Region& whole, const Region& part) {
  const Layout& all = whole.layout();
  const std::size_t distance = part.layout().offset - std::min(all.offset, part.layout().offset);
  const std::size_t first = all.strides[1] != 0 ? distance / all.strides[1] : 0;
  Layout some = all;
  some.shape[1] = part.shape()[1];
  some.offset += first * all.strides[1];
  require(first + some.shape[1] <= all.shape[1] && whole.with(broadcast(some, some.shape)) == part,
          "they do not work on the same tokens and heads");
  return {first, first + some.shape[1]};
}

/// The heads of `a`, and any of `b` that come before or after them.
Region with_heads_of(const Region& a, const Region& b) {
  Layout both = a.layout();
  const std::size_t stride = both.strides[1] = std::max(both.strides[1], b.layout().strides[1]);
  if (stride == 0) return a;
  const auto end_of = [&](const Region& part) {
    return part.layout().offset + part.shape()[1] * stride;
  };
  both.offset = std::min(both.offset, b.layout().offset);
  both.shape[1] = (std::max(end_of(a), end_of(b)) - both.offset) / stride;
  require(!dispatch::may_repeat(both) && both.shape[1] < a.shape()[1] + b.shape()[1],
          "they do not work on the same tokens and heads");
  return a.with(both);
}

SuiteCall merge_append(const Link& link) {
  SuiteCall call = *link.producer.call();
  HeadWork work = work_of_rope(call);
  const HeadWork append = work_of_scatter(*link.consumer.call(), work.y.shape()[2]);
  if (work.is_in_place()) {
    const Region rotated = work.y;
    work.x = work.y = with_heads_of(rotated, append.x);
    work.rotary.rotated = range_in(work.y, rotated);
  }
  work.rotary.appended = range_in(work.y, append.x);
  work.slots = append.slots;
  work.cache = append.cache;
  for (std::size_t place = 0; place <= ops::rope::y_role; ++place) call.drop(place);
  call.set(fused::source_place, {work.x, Use::read, true});
  set_work(call, work);
  return call;
}

SuiteCall merge_ending(const Link& link) {
  SuiteCall call = *link.producer.call();
  HeadWork work = work_of(*link.consumer.call());
  require(call.effect(ops::gemm::c_place).use == Use::overwrite, "beta makes the product read c");
  const Shape& shape = link.result.shape();
  const std::size_t columns = shape[shape.rank() - 1], head_dim = work.x.shape()[2];
  const Region all =
      reshaped(link.result, {link.result.layout().count() / columns, columns / head_dim, head_dim});
  const std::size_t first = range_in(all, work.x).first;
  if (work.is_in_place()) {
    work.y = all;
    for (fused::HeadRange* range : {&work.rotary.rotated, &work.rotary.appended})
      *range = {range->first + first, range->end + first};
  } else {
    link.require_spent();
    require(work.heads() == all.shape()[1], "it takes only part of the result elsewhere");
    for (const Region& other : {work.positions, work.frequencies, work.slots, work.cache})
      require(!may_overlap(other, link.result), "the result has another use in it too");
  }
  call.drop(ops::gemm::c_place);
  set_work(call, work);
  return call;
}

}  // namespace

constinit const Fusion rope_with_append{
    .may_produce = [](const Command& command) { return command.is("rope"); },
    .may_consume = [](const Command& command) { return command.is("scatter"); },
    .merge = merge_append};

constinit const Fusion rotary_endings{
    .may_produce = [](const Command& command) { return is_plain(command, "gemm"); },
    .may_consume =
        [](const Command& command) { return command.is("rope") || command.is("scatter"); },
    .merge = merge_ending};

}  // namespace weft::graph
