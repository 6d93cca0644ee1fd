#include "graph/lowering.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"
#include "dispatch/binding.hpp"
#include "dispatch/prebuilder.hpp"
#include "graph/arena.hpp"
#include "program/command_buffer.hpp"
#include "program/loop_limit.hpp"
#include "runtime/transfers.hpp"

namespace weft::graph {
namespace {

using Plans = std::vector<std::shared_ptr<const dispatch::Prepared>>;

/// For each command; null unless it is a call of the suite.
Plans build_plans(const Queue& queue, const Recording& recording, const BuildObserver& observer) {
  dispatch::Prebuilder programs{queue};
  for (const Command& command : recording.commands) {
    if (const SuiteCall* call = command.call()) programs.add(with_aligned_offsets(call->key));
    if (const auto* launch = std::get_if<Launch>(&command.work))
      programs.add(launch->kernel, launch->geometry, launch->arguments.get());
  }
  const auto is_fused = [](const Command& command) { return command.origins.size() > 1; };
  try {
    programs.build(observer);
  } catch (const BuildError& error) {
    if (std::ranges::none_of(recording.commands, is_fused)) throw;
    throw UnbuiltFusion{error.what()};
  }

  Plans plans(recording.commands.size());
  for (std::size_t i = 0; i < plans.size(); ++i) {
    const SuiteCall* call = recording.commands[i].call();
    if (call == nullptr) continue;
    plans[i] = dispatch::PlanCache::of(queue.context()).get(queue, with_aligned_offsets(call->key));
    if (call->is_served_by(plans[i]->plan)) continue;
    throw UnbuiltFusion{
        fmt::format("the variant that was built cannot take {}", recording.commands[i].name())};
  }
  return plans;
}

/// The memory of each storage, and of each plan's scratch.
class Memory {
 public:
  Memory(const Context& context, const Recording& recording, const Plans& plans)
      : storages_{recording.storages},
        lifetime_of_(storages_.size(), no_storage),
        first_scratch_(plans.size()) {
    std::vector<Lifetime> lifetimes;
    for (std::size_t i = 0; i < plans.size(); ++i) {
      for (const Effect& effect : recording.commands[i].effects()) {
        const Storage& storage = storages_[effect.region.storage];
        if (!storage.is_temporary()) continue;
        std::size_t& lifetime = lifetime_of_[effect.region.storage];
        if (lifetime == no_storage) {
          lifetime = lifetimes.size();
          lifetimes.push_back({storage.bytes, i, i});
        }
        lifetimes[lifetime].last = i;
      }
      first_scratch_[i] = lifetimes.size();
      if (!plans[i]) continue;
      for (const std::size_t bytes : plans[i]->plan.scratch_bytes)
        lifetimes.push_back({bytes, i, i});
    }
    const Arena arena{lifetimes};
    for (const std::size_t bytes : arena.block_bytes)
      blocks_.emplace_back(context, Type::of(Scalar::u8), bytes);
    block_of_ = arena.block_of;
  }

  std::size_t own_bytes() const {
    std::size_t bytes = 0;
    for (const RawBuffer& block : blocks_) bytes += block.size_bytes();
    return bytes;
  }

  cl_mem of_storage(std::size_t storage) const {
    return storage == no_storage ? nullptr : allocation_of(storage)->memory.get();
  }
  cl_mem of_scratch(std::size_t command, std::size_t index) const {
    return block(first_scratch_[command] + index)->memory.get();
  }

  /// A driver may count all of a shared block as `constant` memory, so there it gets a slice.
  RawBuffer buffer_for(const BufferRef& ref, bool is_constant = false) const {
    auto state = std::make_shared<runtime::BufferState>();
    state->allocation = allocation_of(ref.storage);
    state->offset_bytes = ref.offset_bytes;
    state->bytes = ref.bytes;
    state->access = ref.access;
    state->is_slice = ref.is_slice || (is_constant && storages_[ref.storage].is_temporary());
    return {std::move(state), ref.type};
  }

 private:
  const std::shared_ptr<runtime::Allocation>& block(std::size_t lifetime) const {
    return blocks_[block_of_[lifetime]].state()->allocation;
  }
  const std::shared_ptr<runtime::Allocation>& allocation_of(std::size_t storage) const {
    const Storage& own = storages_[storage];
    return own.is_temporary() ? block(lifetime_of_[storage]) : own.owners.front();
  }

  const std::vector<Storage>& storages_;
  std::vector<std::size_t> lifetime_of_, first_scratch_, block_of_;
  std::vector<RawBuffer> blocks_;
};

/// Makes the steps: a visitor of a command's work.
class Binder {
 public:
  Binder(const Queue& queue, const Memory& memory, const Plans& plans)
      : queue_{queue}, memory_{memory}, plans_{plans} {}

  void add(std::size_t index, const Command& command) {
    index_ = index;
    std::visit(*this, command.work);
  }
  Lowered finish() && {
    end_run();
    return std::move(lowered_);
  }

  void operator()(const SuiteCall& call) {
    const dispatch::Prepared& prepared = *plans_[index_];
    dispatch::Problem problem = call.key.problem;
    const dispatch::Shifts shifts = take_shifts(problem);
    dispatch::Bound bound{.tables = prepared.tables, .shifts = shifts, .scalars = call.scalars};
    lowered_.allocations.insert(lowered_.allocations.end(), prepared.tables.begin(),
                                prepared.tables.end());
    for (std::size_t i = 0; i < bound.operands.size(); ++i)
      bound.operands.at(i) = memory_.of_storage(call.region(i).storage);
    for (std::size_t i = 0; i < prepared.plan.scratch_bytes.size(); ++i) {
      if (prepared.plan.scratch_bytes[i] > 0) bound.scratch.at(i) = memory_.of_scratch(index_, i);
    }
    dispatch::StepArguments room;
    for (std::size_t i = 0; i < prepared.kernels.size(); ++i) {
      const dispatch::Step& step = prepared.plan.steps[i];
      const program::KeptArguments arguments{arguments_of(step, bound, room)};
      if (!program::breaks_long_loops(queue_.device())) {
        add_launch(prepared.kernels[i], step.geometry, arguments);
        continue;
      }
      add_step([name = call.key.operation->name, kernel = prepared.kernels[i],
                geometry = step.geometry, arguments](Queue& queue) {
        return program::launch_loop_checked(queue, name, kernel, geometry, arguments.get());
      });
    }
  }

  void operator()(const Launch& launch) {
    program::KeptArguments arguments = launch.arguments;
    const std::vector<Parameter>& parameters = launch.kernel.signature().parameters;
    for (const auto& [index, ref] : launch.buffers) {
      arguments.set(
          index, memory_.buffer_for(ref, parameters.at(index).kind == Parameter::Kind::constant));
    }
    add_launch(launch.kernel, launch.geometry, arguments);
  }

  void operator()(const Fill& fill) {
    add_step([buffer = memory_.buffer_for(fill.buffer), pattern = fill.pattern](Queue& queue) {
      return runtime::fill_buffer(*queue.state(), buffer, pattern);
    });
  }

  void operator()(const Copy& copy) {
    add_step([from = memory_.buffer_for(copy.from), to = memory_.buffer_for(copy.to)](
                 Queue& queue) { return runtime::copy_buffer(*queue.state(), from, to); });
  }

  void operator()(const Opaque& opaque) { add_step(opaque.enqueue); }

 private:
  void add_launch(const Kernel& kernel, const Geometry& geometry,
                  const program::KeptArguments& arguments) {
    if (auto bound = program::BoundLaunch::bind(queue_, kernel, geometry, arguments)) {
      run_.push_back(std::move(*bound));
      ++lowered_.commands;
      return;
    }
    add_step([=](Queue& queue) { return queue.launch_with(kernel, geometry, arguments.get()); });
  }

  void add_step(runtime::Enqueue step) {
    end_run();
    lowered_.steps.push_back(std::move(step));
    ++lowered_.commands;
  }

  void end_run() {
    if (run_.empty()) return;
    const std::size_t launches = run_.size();
    program::LaunchBatch batch = program::batch(queue_, std::exchange(run_, {}));
    if (batch.has_command_buffer) lowered_.buffered_commands += launches;
    lowered_.steps.push_back(std::move(batch.enqueue));
  }

  const Queue& queue_;
  const Memory& memory_;
  const Plans& plans_;
  std::size_t index_ = 0;
  /// The bound launches since the last other step.
  std::vector<program::BoundLaunch> run_;
  Lowered lowered_;
};

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string describe(const Recording& recording, const Plans& plans, const Lowered& lowered) {
  const auto numbered = [](const Origin& origin) {
    return fmt::format("{} {}", origin.number, origin.name);
  };
  const auto kernel_of = [](const dispatch::Step& step) { return std::string{step.kernel.name}; };
  std::string lines;
  std::size_t calls = recording.removed.empty() ? 0 : recording.removed.back().number;
  for (std::size_t i = 0; i < plans.size(); ++i) {
    const Command& command = recording.commands[i];
    calls = std::max(calls, command.origins.back().number);
    lines += "  " + base::join(command.origins, " + ", numbered);
    if (command.origins.size() > 1) lines += ", fused";
    if (plans[i]) lines += ": " + base::join(plans[i]->plan.steps, ", ", kernel_of);
    if (!command.remark.empty()) lines += "\n    " + command.remark;
    lines += '\n';
  }
  for (const Origin& origin : recording.removed)
    lines += fmt::format("  {}, removed: nothing reads its result\n", numbered(origin));
  if (lowered.buffered_commands > 0)
    lines += fmt::format("  {} launches are in a command buffer\n", lowered.buffered_commands);
  return fmt::format("{} as {}, with {} of temporaries\n{}", count_of(calls, "call"),
                     count_of(lowered.commands, "command"),
                     base::format_bytes(lowered.temporary_bytes), lines);
}

}  // namespace

Lowered lower(const Queue& queue, const Recording& recording, const BuildObserver& on_progress) {
  const Plans plans = build_plans(queue, recording, on_progress);
  const Memory memory{queue.context(), recording, plans};
  Binder binder{queue, memory, plans};
  for (std::size_t i = 0; i < plans.size(); ++i) binder.add(i, recording.commands[i]);
  Lowered lowered = std::move(binder).finish();
  for (const Storage& storage : recording.storages) {
    lowered.allocations.insert(lowered.allocations.end(), storage.owners.begin(),
                               storage.owners.end());
  }
  lowered.temporary_bytes = memory.own_bytes();
  lowered.description = describe(recording, plans, lowered);
  return lowered;
}

}  // namespace weft::graph
