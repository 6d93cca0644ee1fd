#include "dispatch/executor.hpp"

#include <fmt/core.h>

#include "dispatch/binding.hpp"
#include "dispatch/overlap.hpp"
#include "program/loop_limit.hpp"
#include "runtime/buffer.hpp"
#include "runtime/queue.hpp"

namespace weft::dispatch {
namespace {

/// The driver's buffer that a view lies in; null if the view is empty or left out.
cl_mem allocation_of(const Call& call, std::size_t index) {
  const View* view = call.views[index];
  if (view == nullptr || view->layout().count() == 0) return nullptr;
  return view->buffer().state()->allocation->memory.get();
}

Operand operand_of(const Queue& queue, const Call& call, std::size_t index) {
  if (call.views[index] == nullptr) return {};
  const View& view = *call.views[index];
  const auto refuse = [&](std::string_view fault, const char* advice) {
    throw InvalidArgument{
        fmt::format("{}: '{}' {}", call.operation.name, call.operation.operands[index], fault),
        advice};
  };
  if (!runtime::belongs_to(view.buffer(), queue.state()->core())) {
    refuse("is in a buffer of another context", "make it with the queue's own context");
  }
  Operand operand{view.type(), view.layout()};
  if (allocation_of(call, index) == nullptr) return operand;
  const runtime::BufferState& buffer = *view.buffer().state();
  if (buffer.offset_bytes % size_of(operand.type) != 0) {
    refuse("starts at a byte that is not aligned for its type", "copy it to a buffer of its own");
  }
  const bool is_output = index >= call.operation.inputs;
  if (is_output && buffer.access == Access::read) {
    refuse("is an output, but is in a read-only buffer", "write the result to a writable buffer");
  }
  if (buffer.access == Access::write && !(is_output && call.operation.only_writes_outputs)) {
    refuse(is_output ? "may be read back, but is in a write-only buffer"
                     : "is read, but is in a write-only buffer",
           "make the buffer with Access::read_write, or CL_MEM_READ_WRITE");
  }
  // Plans load vectors of up to 16 elements wherever an operand's offset allows it.
  if (const std::size_t needed = 16 * size_of(operand.type); !buffer.is_aligned_to(needed)) {
    refuse(fmt::format("is in a buffer over host memory that is not aligned to {} bytes", needed),
           "allocate the memory as HostMemory<T>{count}");
  }
  operand.layout.offset += buffer.offset_bytes / size_of(operand.type);
  buffer.allocation->note_use(queue.state().get());
  return operand;
}

void check_no_overlap(const Call& call, const Problem& problem) {
  const Operation& operation = call.operation;
  for (std::size_t output = operation.inputs; output < call.views.size(); ++output) {
    cl_mem memory = allocation_of(call, output);
    for (std::size_t other = 0; memory != nullptr && other < output; ++other) {
      if (allocation_of(call, other) != memory) continue;
      const Operand& a = problem.operands[output];
      const Operand& b = problem.operands[other];
      const bool may_be_same = operation.works_in_place &&
                               other >= operation.first_input_in_place && other < operation.inputs;
      if ((may_be_same && a == b) || !may_overlap(a, b)) continue;
      throw InvalidArgument{fmt::format("{}: the output '{}' overlaps '{}'", operation.name,
                                        operation.operands[output], operation.operands[other]),
                            "write the result to memory of its own"};
    }
  }
}

PlanKey checked_key(const Queue& queue, const Call& call) {
  PlanKey key;
  key.operation = &call.operation;
  key.variant = call.variant.empty() ? nullptr : &find_variant(call.operation, call.variant);
  key.device = queue.device().native();
  key.problem.options = call.options;
  key.problem.code = call.code;
  key.settings = call.settings;
  for (std::size_t i = 0; i < call.views.size(); ++i)
    key.problem.operands.at(i) = operand_of(queue, call, i);
  check_no_overlap(call, key.problem);
  return key;
}

}  // namespace

std::shared_ptr<const Prepared> prepare(const Queue& queue, const Call& call) {
  return PlanCache::of(queue.context()).get(queue, with_aligned_offsets(checked_key(queue, call)));
}

Event execute(Queue& queue, const Call& call) {
  PlanKey key = checked_key(queue, call);
  if (runtime::Capture* capture = queue.state()->captures.current())
    return static_cast<Capture*>(capture)->call(call, key);
  const Shifts shifts = take_shifts(key.problem);
  const auto prepared = PlanCache::of(queue.context()).get(queue, key);
  const Plan& plan = prepared->plan;

  Bound bound{.tables = prepared->tables, .shifts = shifts, .scalars = call.scalars};
  for (std::size_t i = 0; i < call.views.size(); ++i) bound.operands[i] = allocation_of(call, i);
  // Given back on return: the pool lets only later commands of this queue have it.
  std::array<runtime::Pool::Lease, max_scratches> scratch;
  for (std::size_t i = 0; i < plan.scratch_bytes.size(); ++i) {
    if (plan.scratch_bytes[i] == 0) continue;
    scratch.at(i) = queue.state()->core().pool.acquire(queue.state(), plan.scratch_bytes[i]);
    bound.scratch[i] = scratch[i].memory().get();
  }

  const bool checks_loops = program::breaks_long_loops(queue.device());
  runtime::Sequence launches{*queue.state()};
  StepArguments room;
  for (std::size_t i = 0; i < plan.steps.size();) {
    const Step& step = plan.steps[i];
    const std::span<const Argument> used = arguments_of(step, bound, room);
    const Kernel& kernel = prepared->kernels[i];
    launches.add([&] {
      return checks_loops ? program::launch_loop_checked(queue, call.operation.name, kernel,
                                                         step.geometry, used)
                          : queue.launch_with(kernel, step.geometry, used);
    });
    ++i;
    if (step.readback && call.readbacks) {
      Status status{};
      launches.read_now(bound.scratch[step.readback->status.index],
                        std::as_writable_bytes(std::span{status}));
      i = step.readback->decide(status).value_or(i);
    }
  }
  Event done = launches.finish();
  if (queue.state()->out_of_order) {
    for (runtime::Pool::Lease& lease : std::span{scratch}.first(plan.scratch_bytes.size()))
      lease.set_last_use(done);
  }
  return done;
}

}  // namespace weft::dispatch
