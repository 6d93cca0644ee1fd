#include <algorithm>

#include <fmt/core.h>

#include "graph/dataflow.hpp"
#include "graph/passes/pass.hpp"

namespace weft::graph {
namespace {

/// From the last command back, so that one sweep removes whole chains. The application's kernels
/// stay, since they may print or trap.
std::vector<Origin> remove_dead_stores(Dataflow& flow) {
  std::vector<Origin> removed;
  for (std::size_t i = flow.size(); i-- > 0;) {
    const Command& command = *flow.at(i);
    if (command.is_barrier() || std::holds_alternative<Launch>(command.work)) continue;
    const auto is_needed = [&](const Effect& effect) {
      if (!effect.writes()) return false;
      const Dataflow::Fate fate = flow.fate_of(effect.region, i);
      return fate.is_seen || !fate.readers.empty();
    };
    if (std::ranges::any_of(command.effects(), is_needed)) continue;
    removed.push_back(command.origins.front());
    flow.replace(i, std::nullopt);
  }
  std::ranges::reverse(removed);
  return removed;
}

/// One kernel has no order between its reads and its writes.
bool has_hazard(const std::vector<Effect>& effects) {
  for (const Effect& write : effects) {
    for (const Effect& other : effects) {
      if (!write.writes() || &other == &write || !may_overlap(write.region, other.region)) continue;
      const bool is_pointwise = other.is_pointwise && write.is_pointwise;
      if (other.writes() || !is_pointwise || !is_in_place(other.region, write.region)) return true;
    }
  }
  return false;
}

class Fuser {
 public:
  Fuser(const Queue& queue, Dataflow& flow, const Fusion& fusion)
      : queue_{queue}, flow_{flow}, fusion_{fusion} {}

  /// From the last command back: once two readers of a result have become one, it can follow.
  void run() {
    for (std::size_t i = flow_.size(); i-- > 0;) {
      if (flow_.at(i) != nullptr && fusion_.may_produce(*flow_.at(i))) try_producer(i);
    }
  }

 private:
  void try_producer(std::size_t producer) {
    const std::vector<Effect> effects = flow_.at(producer)->effects();
    const Region result = std::ranges::find_if(effects, &Effect::writes)->region;
    const Dataflow::Fate fate = flow_.fate_of(result, producer);
    std::vector<std::size_t> consumers = fate.readers;
    std::erase_if(consumers, [&](std::size_t i) { return !fusion_.may_consume(*flow_.at(i)); });
    if (consumers.empty()) return;
    if (!fusion_.may_repeat) consumers.resize(1);
    const char* why_kept = fate.is_seen ? "the application keeps the result between them"
                           : consumers != fate.readers ? "other calls read the result between them"
                                                       : "";

    std::vector<Command> merged;
    for (const std::size_t consumer : consumers) {
      const Link link{queue_, *flow_.at(producer), *flow_.at(consumer), result, why_kept};
      try {
        merged.push_back(merge(link, producer, consumer));
      } catch (const InvalidArgument& reason) {
        const std::string_view text = reason.what();
        return flow_.remark(producer, fmt::format("not fused with {}: {}", link.consumer.name(),
                                                  text.substr(0, text.find('\n'))));
      }
    }
    flow_.replace(producer, std::nullopt);
    for (std::size_t i = 0; i < merged.size(); ++i)
      flow_.replace(consumers[i], std::move(merged[i]));
  }

  Command merge(const Link& link, std::size_t producer, std::size_t consumer) const {
    const SuiteCall call = fusion_.merge(link);
    if (const auto between = flow_.first_conflict(producer, consumer, !link.why_kept.empty())) {
      throw InvalidArgument{fmt::format("{} comes between them, and may use their memory",
                                        flow_.at(*between)->name())};
    }
    Command command{call, link.producer.origins, link.consumer.remark};
    require(!has_hazard(command.effects()), "together they would overwrite what they read");
    const dispatch::Plan plan = dispatch::PlanCache::of(queue_.context())
                                    .draft(queue_, dispatch::with_aligned_offsets(call.key));
    require(call.is_served_by(plan), "the kernel for these sizes and layouts cannot take it on");
    const std::vector<Origin>& others = link.consumer.origins;
    command.origins.insert(command.origins.end(), others.begin(), others.end());
    std::ranges::sort(command.origins, {}, &Origin::number);
    return command;
  }

  const Queue& queue_;
  Dataflow& flow_;
  const Fusion& fusion_;
};

}  // namespace

void require(bool condition, const char* reason) {
  if (!condition) throw InvalidArgument{reason};
}

void Link::require_spent() const {
  require(why_kept.empty(), why_kept.c_str());
}

bool is_plain(const Command& command, std::string_view operation) {
  return command.is(operation) &&
         !command.call()->key.problem.code[dispatch::Problem::fused_code].code;
}

Recording optimize(const Queue& queue, const Recording& recording) {
  Dataflow flow{recording};
  std::vector<Origin> removed = remove_dead_stores(flow);
  for (const Fusion* fusion :
       {&elementwise_chains, &epilogues, &rope_with_append, &rotary_endings, &norm_prologues})
    Fuser{queue, flow, *fusion}.run();
  return {recording.storages, std::move(flow).remaining(), std::move(removed)};
}

}  // namespace weft::graph
