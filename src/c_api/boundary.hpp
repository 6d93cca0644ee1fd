// What every function of the C API is made of: its handles, and the way from exceptions to
// statuses.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include <weft/weft.h>
#include <weft/csr.hpp>
#include <weft/error.hpp>
#include <weft/queue.hpp>

struct weft_context {
  weft::Context object;
};
struct weft_queue {
  weft::Queue object;
};
struct weft_program {
  weft::Program object;
};
struct weft_kernel {
  weft::Kernel object;
};
struct weft_csr {
  weft::CsrMatrix object;
};

namespace weft::c_api {

/// A mistake that only C can make. Its message gets the function's name in front.
struct Misuse : InvalidArgument {
  using InvalidArgument::InvalidArgument;
};

/// The application's function has given this status, and so the message is in place.
struct Reported {
  weft_status status;
};

/// Keeps the message of the exception in flight, and gives its status.
weft_status report_exception(const char* function) noexcept;

template <class Body>
weft_status guard(const char* function, const Body& body) noexcept {
  try {
    body();
    return WEFT_OK;
  } catch (...) {
    return report_exception(function);
  }
}

[[noreturn]] void refuse_null(std::string_view name);

template <class T>
T* required(std::string_view name, T* pointer) {
  if (pointer == nullptr) refuse_null(name);
  return pointer;
}

/// An array may be null if it is empty.
template <class T>
std::span<T> array_of(std::string_view name, T* items, std::size_t count) {
  return {count == 0 ? items : required(name, items), count};
}

/// Sets `*handle` to a new one that holds what `make()` gives.
template <class Handle, class Make>
weft_status create(const char* function, std::string_view name, Handle** handle,
                   const Make& make) noexcept {
  return guard(function, [&] {
    *required(name, handle) = nullptr;
    *handle = std::make_unique<Handle>(Handle{make()}).release();
  });
}

/// A reference for the caller. OpenCL cannot wait for a null event, so no work gives a marker.
/// Null for a call that is only recorded or prepared.
cl_event export_event(Queue& queue, const Event& event);

/// Runs `work(Queue&)`, and gives its Event to a caller who wants it.
template <class Work>
weft_status enqueue(const char* function, weft_queue* queue, cl_event* event,
                    const Work& work) noexcept {
  return guard(function, [&] {
    if (event != nullptr) *event = nullptr;
    const Event done = work(required("queue", queue)->object);
    if (event != nullptr) *event = export_event(queue->object, done);
  });
}

}  // namespace weft::c_api
