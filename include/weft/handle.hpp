#pragma once

#include <memory>
#include <utility>

// OpenCL's C handles, declared as <CL/cl.h> declares them. An application can therefore include
// that header, at any version, or go without it.
extern "C" {
typedef struct _cl_platform_id* cl_platform_id;
typedef struct _cl_device_id* cl_device_id;
typedef struct _cl_context* cl_context;
typedef struct _cl_command_queue* cl_command_queue;
typedef struct _cl_mem* cl_mem;
typedef struct _cl_program* cl_program;
typedef struct _cl_kernel* cl_kernel;
typedef struct _cl_event* cl_event;
typedef struct _cl_sampler* cl_sampler;
}

namespace weft::detail {

/// Shared ownership of an object inside the library. Copies are the same object, and each keeps
/// alive all that it needs, so handles may be destroyed in any order. Moving copies: a handle is
/// never null.
template <class State>
class Handle {
 public:
  explicit Handle(std::shared_ptr<State> state) : state_{std::move(state)} {}
  Handle(const Handle&) = default;
  Handle& operator=(const Handle&) = default;

  /// For the library's own use.
  const std::shared_ptr<State>& state() const { return state_; }

 private:
  std::shared_ptr<State> state_;
};

}  // namespace weft::detail
