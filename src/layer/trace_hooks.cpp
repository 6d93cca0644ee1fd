// The trace of launches and transfers. Without WEFT_TRACE none of these calls is hooked. With it,
// every queue gets profiling, which is hidden from an application that did not ask for it.
#include <tuple>
#include <unordered_map>

#include "layer/dispatch.hpp"
#include "layer/registry.hpp"
#include "runtime/trace/recorder.hpp"

namespace weft::layer {
namespace {

struct TracedQueue {
  runtime::trace::QueueRecord* record = nullptr;
  bool hides_profiling = false;
  /// As the application gave them.
  std::vector<cl_queue_properties> properties{};
  std::size_t references = 1;
};

struct Tracer {
  base::Logger log{};
  std::unique_ptr<runtime::trace::Recorder> recorder = runtime::trace::Recorder::open({}, log);
  std::mutex mutex{};
  std::unordered_map<cl_command_queue, std::shared_ptr<TracedQueue>> queues{};

  /// Null unless it is traced.
  std::shared_ptr<TracedQueue> find(cl_command_queue queue) {
    const std::lock_guard lock{mutex};
    const auto found = queues.find(queue);
    return found != queues.end() ? found->second : nullptr;
  }

  /// After each wait, since at exit the driver may be gone before the layer hears of it.
  void write_completed() const { recorder->totals(); }
};

/// Never destroyed, for the same reason.
Tracer& tracer() {
  static auto* const one = new Tracer;
  return *one;
}

cl_command_queue trace_queue(cl_command_queue queue, cl_device_id device,
                             cl_command_queue_properties asked,
                             std::vector<cl_queue_properties> properties) {
  if (queue == nullptr) return nullptr;
  const bool in_order = (asked & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
  auto traced = std::make_shared<TracedQueue>(
      TracedQueue{&tracer().recorder->open_queue(Device::retain(device), in_order),
                  (asked & CL_QUEUE_PROFILING_ENABLE) == 0, std::move(properties)});
  const std::lock_guard lock{tracer().mutex};
  tracer().queues[queue] = std::move(traced);
  return queue;
}

cl_command_queue create_queue(cl_context context, cl_device_id device,
                              cl_command_queue_properties asked, cl_int* status) {
  return trace_queue(
      clCreateCommandQueue(context, device, asked | CL_QUEUE_PROFILING_ENABLE, status), device,
      asked, {});
}

cl_command_queue create_queue_with_properties(cl_context context, cl_device_id device,
                                              const cl_queue_properties* list, cl_int* status) {
  const auto create = WEFT_NEXT(clCreateCommandQueueWithProperties);
  std::vector<cl_queue_properties> given;
  std::vector<cl_queue_properties> profiled;
  cl_command_queue_properties asked = 0;
  for (const cl_queue_properties* pair = list; pair != nullptr && *pair != 0; pair += 2) {
    given.insert(given.end(), pair, pair + 2);
    if (*pair == CL_QUEUE_PROPERTIES) {
      asked = pair[1];
    } else {
      profiled.insert(profiled.end(), pair, pair + 2);
    }
  }
  if ((asked & CL_QUEUE_ON_DEVICE) != 0) return create(context, device, list, status);
  if (list != nullptr) given.push_back(0);
  profiled.insert(profiled.end(), {CL_QUEUE_PROPERTIES, asked | CL_QUEUE_PROFILING_ENABLE, 0});
  return trace_queue(create(context, device, profiled.data(), status), device, asked,
                     std::move(given));
}

cl_int retain_queue(cl_command_queue queue) {
  if (const auto traced = tracer().find(queue)) {
    const std::lock_guard lock{tracer().mutex};
    ++traced->references;
  }
  return WEFT_NEXT(clRetainCommandQueue)(queue);
}

cl_int release_queue(cl_command_queue queue) {
  if (const auto traced = tracer().find(queue)) {
    std::unique_lock lock{tracer().mutex};
    if (--traced->references == 0) {
      tracer().queues.erase(queue);
      lock.unlock();
      tracer().recorder->close_queue(*traced->record);
    }
  }
  return WEFT_NEXT(clReleaseCommandQueue)(queue);
}

cl_int queue_info(cl_command_queue queue, cl_command_queue_info name, std::size_t room, void* value,
                  std::size_t* size) {
  const auto traced = tracer().find(queue);
  if (!traced || (name != CL_QUEUE_PROPERTIES && name != CL_QUEUE_PROPERTIES_ARRAY))
    return clGetCommandQueueInfo(queue, name, room, value, size);
  Answer answer = ask(clGetCommandQueueInfo, queue, name);
  if (name == CL_QUEUE_PROPERTIES_ARRAY) {
    answer.bytes = Answer::of_all(traced->properties).bytes;
  } else if (traced->hides_profiling) {
    constexpr cl_command_queue_properties profiling = CL_QUEUE_PROFILING_ENABLE;
    answer.bytes = Answer::of(answer.value<cl_command_queue_properties>() & ~profiling).bytes;
  }
  return answer.give(room, value, size);
}

cl_int profiling_info(cl_event event, cl_profiling_info name, std::size_t room, void* value,
                      std::size_t* size) {
  const auto traced =
      tracer().find(ask(clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE).value<cl_command_queue>());
  if (traced && traced->hides_profiling) return CL_PROFILING_INFO_NOT_AVAILABLE;
  return clGetEventProfilingInfo(event, name, room, value, size);
}

cl_int finish(cl_command_queue queue) {
  const cl_int status = WEFT_NEXT(clFinish)(queue);
  tracer().write_completed();
  return status;
}

cl_int wait_for_events(cl_uint count, const cl_event* events) {
  const cl_int status = WEFT_NEXT(clWaitForEvents)(count, events);
  tracer().write_completed();
  return status;
}

/// Makes a call that enqueues, with an event for the trace. `describe` gives the label and the
/// work.
template <class Call, class... Arguments>
auto enqueue_traced(Call call, std::tuple<Arguments...> arguments, const auto& describe) {
  const auto queue = tracer().find(std::get<0>(arguments));
  if (!queue) return std::apply(call, arguments);
  cl_event event = nullptr;
  cl_event* const wanted = std::exchange(std::get<cl_event*>(arguments), &event);
  const std::int64_t start = runtime::trace::nanoseconds();
  const auto result = std::apply(call, arguments);
  const runtime::trace::Span span{start, runtime::trace::nanoseconds()};
  if (event == nullptr) return result;
  if (wanted != nullptr) *wanted = event;
  auto [label, work] = describe();
  tracer().recorder->add_command(
      *queue->record, {cl::Event{event, wanted != nullptr}, std::move(label), work, span});
  return result;
}

/// All zero if the application left it to the driver.
Extent extent_of(const std::size_t* sizes, cl_uint dimensions) {
  Extent extent;
  extent.dimensions = std::min(dimensions, 3U);
  for (unsigned i = 0; i < extent.dimensions; ++i)
    extent.sizes[i] = sizes != nullptr ? sizes[i] : 0;
  return extent;
}

std::pair<runtime::Label, runtime::Work> describe_launch(cl_kernel kernel, const NDRange& range) {
  return {runtime::make_label(fmt::format("kernel '{}'", kernel_name(kernel))), {range}};
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
              const std::size_t* offset, const std::size_t* global, const std::size_t* local,
              cl_uint waits, const cl_event* wait_list, cl_event* event) {
  return enqueue_traced(
      WEFT_NEXT(clEnqueueNDRangeKernel),
      std::tuple{queue, kernel, dimensions, offset, global, local, waits, wait_list, event}, [&] {
        return describe_launch(kernel,
                               {extent_of(global, dimensions), extent_of(local, dimensions)});
      });
}

cl_int launch_task(cl_command_queue queue, cl_kernel kernel, cl_uint waits,
                   const cl_event* wait_list, cl_event* event) {
  return enqueue_traced(WEFT_NEXT(clEnqueueTask),
                        std::tuple{queue, kernel, waits, wait_list, event},
                        [&] { return describe_launch(kernel, {}); });
}

enum class Movement { upload, download, copy, fill, mapping };
constexpr const char* movement_labels[] = {"an upload", "a download", "a copy", "a fill",
                                           "a mapping"};

/// Where a transfer has its arguments. The queue is at 0, which so stands for none.
struct Transfer {
  Movement movement;
  /// A number of bytes, or a region.
  std::size_t size_at;
  std::size_t blocking_at = 0;
  /// The image whose pixels the region counts.
  std::size_t image_at = 0;
};

template <Transfer Form>
std::size_t bytes_moved(const auto& arguments) {
  const auto size = std::get<Form.size_at>(arguments);
  if constexpr (!std::is_pointer_v<decltype(size)>) {
    return size;
  } else if constexpr (Form.image_at == 0) {
    return size[0] * size[1] * size[2];
  } else {
    const Answer pixel =
        ask(clGetImageInfo, std::get<Form.image_at>(arguments), CL_IMAGE_ELEMENT_SIZE);
    return size[0] * size[1] * size[2] * pixel.value<std::size_t>();
  }
}

template <auto Call, Transfer Form>
struct TracedTransfer;

template <class Result, class... Parameters, Result(CL_API_CALL* Call)(Parameters...),
          Transfer Form>
struct TracedTransfer<Call, Form> {
  static Result hook(Parameters... given) {
    const std::tuple arguments{given...};
    const Result result = enqueue_traced(Call, arguments, [&] {
      const char* label = movement_labels[static_cast<std::size_t>(Form.movement)];
      return std::pair{runtime::literal_label(label),
                       runtime::Work{.bytes = bytes_moved<Form>(arguments)}};
    });
    if constexpr (Form.blocking_at != 0) {
      if (std::get<Form.blocking_at>(arguments) != CL_FALSE) tracer().write_completed();
    }
    return result;
  }
};

}  // namespace

void add_trace_hooks(Dispatch& hooks) {
  if (!tracer().recorder) return;
  WEFT_HOOK(hooks, clCreateCommandQueue, create_queue);
  WEFT_HOOK(hooks, clCreateCommandQueueWithProperties, create_queue_with_properties);
  WEFT_HOOK(hooks, clRetainCommandQueue, retain_queue);
  WEFT_HOOK(hooks, clReleaseCommandQueue, release_queue);
  WEFT_HOOK(hooks, clGetCommandQueueInfo, queue_info);
  WEFT_HOOK(hooks, clGetEventProfilingInfo, profiling_info);
  WEFT_HOOK(hooks, clFinish, finish);
  WEFT_HOOK(hooks, clWaitForEvents, wait_for_events);
  WEFT_HOOK(hooks, clEnqueueNDRangeKernel, launch);
  WEFT_HOOK(hooks, clEnqueueTask, launch_task);

#define WEFT_TRANSFER(name, ...)                                             \
  std::get<slot_of(#name)>(hooks) = reinterpret_cast<void*>(                 \
      &Guarded<TracedTransfer<Next<decltype(&(name)), slot_of(#name)>::call, \
                              Transfer{__VA_ARGS__}>::hook>::call)
  using enum Movement;
  WEFT_TRANSFER(clEnqueueWriteBuffer, .movement = upload, .size_at = 4, .blocking_at = 2);
  WEFT_TRANSFER(clEnqueueWriteBufferRect, .movement = upload, .size_at = 5, .blocking_at = 2);
  WEFT_TRANSFER(clEnqueueWriteImage, .movement = upload, .size_at = 4, .blocking_at = 2,
                .image_at = 1);
  WEFT_TRANSFER(clEnqueueReadBuffer, .movement = download, .size_at = 4, .blocking_at = 2);
  WEFT_TRANSFER(clEnqueueReadBufferRect, .movement = download, .size_at = 5, .blocking_at = 2);
  WEFT_TRANSFER(clEnqueueReadImage, .movement = download, .size_at = 4, .blocking_at = 2,
                .image_at = 1);
  WEFT_TRANSFER(clEnqueueCopyBuffer, .movement = copy, .size_at = 5);
  WEFT_TRANSFER(clEnqueueCopyBufferRect, .movement = copy, .size_at = 5);
  WEFT_TRANSFER(clEnqueueCopyImage, .movement = copy, .size_at = 5, .image_at = 1);
  WEFT_TRANSFER(clEnqueueCopyImageToBuffer, .movement = copy, .size_at = 4, .image_at = 1);
  WEFT_TRANSFER(clEnqueueCopyBufferToImage, .movement = copy, .size_at = 5, .image_at = 2);
  WEFT_TRANSFER(clEnqueueSVMMemcpy, .movement = copy, .size_at = 4, .blocking_at = 1);
  WEFT_TRANSFER(clEnqueueFillBuffer, .movement = fill, .size_at = 5);
  WEFT_TRANSFER(clEnqueueFillImage, .movement = fill, .size_at = 4, .image_at = 1);
  WEFT_TRANSFER(clEnqueueMapBuffer, .movement = mapping, .size_at = 5, .blocking_at = 2);
  WEFT_TRANSFER(clEnqueueMapImage, .movement = mapping, .size_at = 5, .blocking_at = 2,
                .image_at = 1);
#undef WEFT_TRANSFER
}

}  // namespace weft::layer
