// Devices, contexts and queues.
#include "base/path.hpp"
#include "c_api/options.hpp"

using namespace weft;
using namespace weft::c_api;

namespace {

ContextOptions context_options(const weft_named* list) {
  ContextOptions options;
  const auto trace_to = [&](const Value& file) {
    options.trace = TraceOptions{base::to_path(file.text())};
  };
  read_options(
      list,
      {{"cache.directory", options.cache.directory},
       {"cache.enabled", options.cache.enabled},
       {"cache.max_bytes", options.cache.max_bytes},
       {"cache.trust_shared", options.cache.trust_shared},
       {"cache.keep_records", options.cache.keep_records},
       {"log.level", options.log.level, {"trace", "debug", "info", "warning", "error", "off"}},
       {"trace.file", Option::Take{trace_to}},
       {"pool_bytes", options.pool_bytes},
       {"allow_hopper", options.allow_hopper},
       {"tuning.enabled", options.tuning.enabled},
       {"tuning.files", options.tuning.files},
       {"workers.count", options.workers.count},
       {"workers.timeout", Option::Take{[&](const Value& seconds) {
          options.workers.timeout.emplace(seconds.real());
        }}},
       {"workers.program", options.workers.program}});
  return options;
}

}  // namespace

// The handles outlive their Device objects, as OpenCL counts no references to a platform's devices.
weft_status weft_devices(size_t capacity, cl_device_id* devices, size_t* count) {
  return guard(__func__, [&] {
    *required("count", count) = 0;
    const std::span room = array_of("devices", devices, capacity);
    const std::vector<Device> all = weft::devices();
    for (std::size_t i = 0; i < all.size() && i < room.size(); ++i) room[i] = all[i].native();
    *count = all.size();
  });
}

weft_status weft_select_device(const char* selector, cl_device_id* device) {
  return guard(__func__, [&] {
    *required("device", device) = nullptr;
    *device = select_device(selector != nullptr ? selector : "").native();
  });
}

weft_status weft_context_create(cl_device_id device, const weft_named* options,
                                weft_context** context) {
  return create(__func__, "context", context, [&] {
    return Context{Device::retain(required("device", device)), context_options(options)};
  });
}

weft_status weft_context_wrap(cl_context native, const weft_named* options,
                              weft_context** context) {
  return create(__func__, "context", context, [&] {
    return Context::retain(required("native", native), context_options(options));
  });
}

cl_context weft_context_native(const weft_context* context) {
  return context != nullptr ? context->object.native() : nullptr;
}

weft_status weft_context_trim_pool(weft_context* context) {
  return guard(__func__, [&] { required("context", context)->object.trim_pool(); });
}

void weft_context_release(weft_context* context) {
  delete context;
}

weft_status weft_queue_create(weft_context* context, cl_device_id device, const weft_named* options,
                              weft_queue** queue) {
  return create(__func__, "queue", queue, [&] {
    const Context& owner = required("context", context)->object;
    QueueOptions chosen;
    read_options(options, {{"profiling", chosen.profiling}, {"out_of_order", chosen.out_of_order}});
    return device != nullptr ? Queue{owner, Device::retain(device), chosen} : Queue{owner, chosen};
  });
}

weft_status weft_queue_wrap(weft_context* context, cl_command_queue native, weft_queue** queue) {
  return create(__func__, "queue", queue, [&] {
    return Queue::retain(required("context", context)->object, required("native", native));
  });
}

cl_command_queue weft_queue_native(const weft_queue* queue) {
  return queue != nullptr ? queue->object.native() : nullptr;
}

weft_status weft_queue_after(weft_queue* queue, size_t count, const cl_event* events) {
  return guard(__func__, [&] {
    std::vector<Event> shared;
    for (cl_event event : array_of("events", events, count)) {
      shared.push_back(Event::retain(required("an entry of events", event)));
    }
    required("queue", queue)->object.after(shared);
  });
}

weft_status weft_queue_finish(weft_queue* queue) {
  return guard(__func__, [&] { required("queue", queue)->object.finish(); });
}

void weft_queue_release(weft_queue* queue) {
  delete queue;
}
