// Preparing, recording and replaying.
#include "c_api/graphs.hpp"

#include <utility>

#include "c_api/options.hpp"
#include "runtime/buffer.hpp"

using namespace weft;
using namespace weft::c_api;

struct weft_graph {
  Graph object;
  std::string description = to_string(object);
};

namespace {

/// The temporaries of a `calls` that this thread is in. They go with it, and so are the graph's.
struct Temporaries {
  Temporaries() = default;
  Temporaries(const Temporaries&) = delete;
  Temporaries& operator=(const Temporaries&) = delete;
  ~Temporaries() { innermost = outer; }

  static inline thread_local Temporaries* innermost = nullptr;
  Temporaries* const outer = std::exchange(innermost, this);
  std::vector<RawBuffer> buffers;
};

void make_calls(weft_queue* queue, weft_calls calls, void* data) {
  Temporaries own;
  if (const weft_status status = calls(queue, data); status != WEFT_OK) throw Reported{status};
}

BuildObserver observer_of(weft_progress progress, void* data) {
  if (progress == nullptr) return {};
  return [=](const BuildProgress& now) { progress(now.done, now.total, data); };
}

/// RawBuffer::native would count as a use by the application.
cl_mem memory_of(const RawBuffer& buffer) {
  return buffer.state()->allocation->memory.get();
}

}  // namespace

const RawBuffer* weft::c_api::find_temporary(cl_mem memory) {
  for (const Temporaries* level = Temporaries::innermost; level != nullptr; level = level->outer) {
    const auto found = std::ranges::find(level->buffers, memory, memory_of);
    if (found != level->buffers.end()) return &*found;
  }
  return nullptr;
}

weft_status weft_queue_prepare(weft_queue* queue, weft_calls calls, weft_progress progress,
                               void* data) {
  return guard(__func__, [&] {
    required("calls", calls);
    required("queue", queue)
        ->object.prepare([&] { make_calls(queue, calls, data); }, observer_of(progress, data));
  });
}

weft_status weft_queue_record(weft_queue* queue, weft_calls calls, weft_progress progress,
                              void* data, const weft_named* options, weft_graph** graph) {
  return create(__func__, "graph", graph, [&] {
    required("calls", calls);
    RecordOptions chosen{.on_progress = observer_of(progress, data)};
    read_options(options, {{"fuse", chosen.fuse}});
    return required("queue", queue)->object.record([&] { make_calls(queue, calls, data); }, chosen);
  });
}

weft_status weft_queue_temporary(weft_queue* queue, size_t bytes, cl_mem* memory) {
  return guard(__func__, [&] {
    *required("memory", memory) = nullptr;
    const Queue& on = required("queue", queue)->object;
    if (Temporaries::innermost == nullptr)
      throw Misuse{"it is only for the calls of weft_queue_record and weft_queue_prepare"};
    // Not from the pool, which could lend it out while the application has a sub-buffer of it.
    *memory = memory_of(Temporaries::innermost->buffers.emplace_back(on.context(), Type{}, bytes));
  });
}

weft_status weft_queue_replay(weft_queue* queue, const weft_graph* graph, cl_event* event) {
  return enqueue(__func__, queue, event,
                 [&](Queue& on) { return on.replay(required("graph", graph)->object); });
}

const char* weft_graph_description(const weft_graph* graph) {
  return graph != nullptr ? graph->description.c_str() : nullptr;
}

void weft_graph_release(weft_graph* graph) {
  delete graph;
}
