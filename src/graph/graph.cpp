// Graph, and the members of Queue that make and replay one.
#include <mutex>
#include <optional>
#include <ostream>

#include <fmt/core.h>
#include <weft/graph.hpp>

#include "graph/lowering.hpp"
#include "graph/passes/pass.hpp"
#include "graph/preparer.hpp"
#include "graph/recorder.hpp"
#include "runtime/weak_queue.hpp"

namespace weft {
namespace graph {

class Executable {
 public:
  Executable(const Queue& queue, Lowered lowered)
      : context_{queue.context()}, device_{queue.device()}, lowered_{std::move(lowered)} {}

  const Lowered& lowered() const { return lowered_; }

  void require_runs_on(const Queue& queue) const {
    if (&queue.state()->core() == runtime::core_of(context_).get() && queue.device() == device_)
      return;
    throw InvalidArgument{"cannot replay a graph on a queue of another context or device",
                          "record it again on that queue"};
  }

  Event replay(Queue& queue) {
    const std::lock_guard lock{mutex_};
    follow_last_replay(queue);
    runtime::Sequence commands{*queue.state()};
    for (const runtime::Enqueue& step : lowered_.steps) commands.add([&] { return step(queue); });
    Event done = commands.finish();
    if (has_changed_queues_ || !queue.state()->defers_launch_events) last_replay_ = done;
    return done;
  }

 private:
  /// Replays share the temporaries.
  void follow_last_replay(Queue& queue) {
    const std::shared_ptr<runtime::QueueState>& state = queue.state();
    const Event last = std::exchange(last_replay_, {});
    if (last_queue_ && last_queue_->is(queue)) {
      if (state->out_of_order) state->keep_order_after(last);
      return;
    }
    if (last_queue_ && !lowered_.steps.empty()) {
      has_changed_queues_ = true;
      if (runtime::EventAccess::is_empty(last)) {
        queue.after({last_queue_->mark(context_)});
      } else if (runtime::poll(last) > CL_COMPLETE) {
        queue.after({last});
      }
    }
    for (const auto& allocation : lowered_.allocations) allocation->note_use(state.get());
    last_queue_.emplace(queue);
  }

  const Context context_;
  const Device device_;
  const Lowered lowered_;
  std::mutex mutex_;
  std::optional<runtime::WeakQueue> last_queue_;
  /// Where events are costly, it is kept only once the graph has moved between queues.
  Event last_replay_;
  bool has_changed_queues_ = false;
};

namespace {

void run_captured(const Queue& queue, runtime::Capture& capture, std::string_view call,
                  const std::function<void()>& function) {
  device::check_not_forked();
  if (!function) throw InvalidArgument{fmt::format("{} was given an empty function", call)};
  const runtime::Captures::Scope scope{queue.state()->captures, capture};
  function();
}

/// The plain calls may build where a fused one does not, and otherwise their errors are the ones to
/// report.
Lowered lower_fused(const Queue& queue, const Recording& recording, const BuildObserver& observer) {
  const Recording fused = optimize(queue, recording);
  std::string cause;
  try {
    return lower(queue, fused, observer);
  } catch (const UnbuiltFusion& error) {
    cause = error.what();
  }
  Lowered plain = lower(queue, recording, observer);
  queue.state()->core().log.warn("a graph runs without fusion: {}", cause);
  plain.description += fmt::format("  nothing was fused: {}\n", cause.substr(0, cause.find('\n')));
  return plain;
}

}  // namespace
}  // namespace graph

std::size_t Graph::commands() const {
  return state()->lowered().commands;
}

std::size_t Graph::temporary_bytes() const {
  return state()->lowered().temporary_bytes;
}

std::string to_string(const Graph& graph) {
  return graph.state()->lowered().description;
}

std::ostream& operator<<(std::ostream& stream, const Graph& graph) {
  return stream << to_string(graph);
}

void Queue::prepare(const std::function<void()>& function, const BuildObserver& on_progress) {
  graph::Preparer preparer{*this};
  graph::run_captured(*this, preparer, "Queue::prepare", function);
  preparer.programs().build(on_progress);
}

Graph Queue::record(const std::function<void()>& function, const RecordOptions& options) {
  graph::Recorder recorder{*this};
  graph::run_captured(*this, recorder, "Queue::record", function);
  const graph::Recording recording = std::move(recorder).finish();
  return Graph{std::make_shared<graph::Executable>(
      *this, options.fuse ? graph::lower_fused(*this, recording, options.on_progress)
                          : graph::lower(*this, recording, options.on_progress))};
}

Event Queue::replay(const Graph& graph) {
  graph.state()->require_runs_on(*this);
  if (runtime::Capture* capture = state()->captures.current())
    return capture->other("replay", [graph](Queue& queue) { return queue.replay(graph); });
  return graph.state()->replay(*this);
}

}  // namespace weft
