#include "graph/recorder.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "ops/gemm/gemm.hpp"
#include "program/program.hpp"

namespace weft::graph {
namespace {

/// The elements that a plan may load at once, as the executor has it.
constexpr std::size_t widest_vector = 16;

/// The others count as updates, which is safe for any.
bool overwrites_outputs(const dispatch::Call& call) {
  constexpr std::array<std::string_view, 12> operations{
      "add",        "attention", "conv2d",   "copy", "evaluate", "fft",
      "layer_norm", "reduce",    "rms_norm", "rope", "softmax",  "transpose"};
  if (call.operation.name == "gemm") return call.scalars[ops::gemm::beta_place].real() == 0;
  return std::ranges::count(operations, call.operation.name) > 0;
}

bool is_unknown_memory(const Argument& argument) {
  const auto* bare = std::get_if<cl_mem>(&argument.value);
  return bare != nullptr ? *bare != nullptr : std::holds_alternative<const Image*>(argument.value);
}

}  // namespace

Event Recorder::call(const dispatch::Call& call, const dispatch::PlanKey& key) {
  const dispatch::Operation& operation = call.operation;
  const dispatch::Plan plan =
      dispatch::PlanCache::of(queue_.context()).draft(queue_, dispatch::with_aligned_offsets(key));
  if (plan.steps.empty()) return mark();
  const auto reads_back = [](const dispatch::Step& step) { return step.readback.has_value(); };
  if (std::ranges::any_of(plan.steps, reads_back)) {
    const bool checks_indices = operation.name != "bfs";
    throw InvalidArgument{
        fmt::format("cannot record {}: it waits for the device, to {}", operation.name,
                    checks_indices ? "check its indices" : "see whether it is done"),
        checks_indices ? "set check_indices to false" : "call it outside the recording"};
  }

  SuiteCall recorded{key, call.scalars};
  const Use output = overwrites_outputs(call) ? Use::overwrite : Use::update;
  for (std::size_t i = 0; i < call.views.size(); ++i) {
    const View* view = call.views[i];
    if (view == nullptr || view->layout().count() == 0) continue;
    recorded.set(i, {{storage_of(*view->buffer().state()), key.problem.operands.at(i)},
                     i < operation.inputs ? Use::read : output,
                     operation.works_in_place && i >= operation.first_input_in_place});
  }
  return add(std::string{operation.name}, std::move(recorded));
}

Event Recorder::launch(const Kernel& kernel, const Geometry& geometry,
                       std::span<const Argument> arguments) {
  Launch launch{kernel, geometry, program::KeptArguments{arguments}};
  launch.has_unknown_memory = std::ranges::any_of(arguments, is_unknown_memory);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const auto* buffer = std::get_if<const RawBuffer*>(&arguments[i].value);
    if (buffer == nullptr || (*buffer)->empty()) continue;
    launch.buffers.emplace_back(i, refer_to(**buffer));
    launch.arguments.set(i, nullptr);
  }
  return add(kernel.state()->label.get(), std::move(launch));
}

Event Recorder::fill(const RawBuffer& buffer, std::span<const std::byte> pattern) {
  return add("fill", Fill{refer_to(buffer), {pattern.begin(), pattern.end()}});
}

Event Recorder::copy(const RawBuffer& from, const RawBuffer& to) {
  Copy copy{refer_to(from), refer_to(to)};
  const std::size_t alignment = widest_vector * size_of(copy.from.region().type());
  copy.suits_kernels = from.access() != Access::write && to.access() != Access::read &&
                       from.state()->is_aligned_to(alignment) &&
                       to.state()->is_aligned_to(alignment);
  return add("copy", copy);
}

Event Recorder::other(std::string_view name, runtime::Enqueue enqueue) {
  return add(std::string{name}, Opaque{std::move(enqueue)});
}

void Recorder::refuse(std::string_view call) const {
  // `reduce<T>` is a reduction and then a download, and is to be known by the first.
  const std::vector<Command>& commands = recording_.commands;
  const std::string place = commands.empty() ? "" : " after " + commands.back().name();
  throw InvalidArgument{
      fmt::format("cannot record {}{}: it blocks, and nothing runs until a replay", call, place),
      "call it outside the recording, or record a Queue::copy with HostMemory"};
}

Event Recorder::mark() const {
  return runtime::EventAccess::recorded();
}

Recording Recorder::finish() && {
  find_temporaries();
  return std::move(recording_);
}

Event Recorder::add(std::string name, decltype(Command::work) work) {
  std::vector<Command>& commands = recording_.commands;
  commands.push_back({std::move(work), {{commands.size() + 1, std::move(name)}}});
  find_temporaries();
  return mark();
}

std::size_t Recorder::storage_of(const runtime::BufferState& buffer) {
  const auto [entry, is_new] =
      held_.try_emplace(buffer.allocation->memory.get(), recording_.storages.size());
  if (is_new) {
    recording_.storages.emplace_back();
    fresh_.push_back(entry->second);
  }
  Storage& storage = recording_.storages[entry->second];
  storage.bytes = std::max(storage.bytes, buffer.offset_bytes + buffer.bytes);
  if (std::ranges::count(storage.owners, buffer.allocation) == 0)
    storage.owners.push_back(buffer.allocation);
  return entry->second;
}

BufferRef Recorder::refer_to(const RawBuffer& buffer) {
  const runtime::BufferState& state = *buffer.state();
  return {storage_of(state), buffer.type(), state.offset_bytes,
          state.bytes,       state.access,  state.is_slice};
}

void Recorder::find_temporaries() {
  std::erase_if(fresh_, [&](std::size_t number) {
    auto& owners = recording_.storages[number].owners;
    // In this order: only one who holds the allocation can still use it.
    const bool is_dropped = owners.front().use_count() == 1;
    if (!owners.front()->is_fresh()) return true;
    if (!is_dropped) return false;
    held_.erase(owners.front()->memory.get());
    owners.clear();
    return true;
  });
}

}  // namespace weft::graph
