// Weft's C API, for C99 and for other languages. docs/c_api.md explains it.
//
// OpenCL's handles are spelled by their tags, as `struct _cl_mem*` for `cl_mem`, so <CL/cl.h> may
// come before this header, after it or not at all. A pointer may be null only where a comment says
// so, or for `options` and `event`. No call keeps a pointer that it was given. Threads may share
// all objects, and may release them in any order; releasing null does nothing.
#ifndef WEFT_WEFT_H
#define WEFT_WEFT_H

#include <stddef.h>
#include <stdint.h>

#include <weft/attributes.h>

#define WEFT_C_API WEFT_API

#ifdef __cplusplus
extern "C" {
#endif

struct _cl_device_id;
struct _cl_context;
struct _cl_command_queue;
struct _cl_mem;
struct _cl_program;
struct _cl_kernel;
struct _cl_event;
struct _cl_sampler;

// Errors. A call that fails sets the handle or event that it would have given to null.

typedef int32_t weft_status;
enum {
  WEFT_OK = 0,
  WEFT_INVALID_ARGUMENT = 1,
  WEFT_BUILD_ERROR = 2,
  WEFT_FILE_ERROR = 3,
  WEFT_NO_DEVICE_ERROR = 4,
  WEFT_DRIVER_ERROR = 5,
  WEFT_OUT_OF_HOST_MEMORY = 6,
  WEFT_OTHER_ERROR = 7,
  WEFT_KERNEL_ERROR = 8
};

/// Why this thread's latest failed call failed, and what to try. Valid until its next failure.
WEFT_C_API const char* weft_error_message(void);
/// OpenCL's status for that failure if it was a WEFT_DRIVER_ERROR, and else 0.
WEFT_C_API int32_t weft_error_driver_code(void);

/// As "0.1.0".
WEFT_C_API const char* weft_version(void);

// Values: a kernel's arguments, options, and a formula's variables.

typedef int32_t weft_type;
enum {
  WEFT_UNTYPED = 0,
  WEFT_I8 = 1,
  WEFT_U8 = 2,
  WEFT_I16 = 3,
  WEFT_U16 = 4,
  WEFT_I32 = 5,
  WEFT_U32 = 6,
  WEFT_I64 = 7,
  WEFT_U64 = 8,
  WEFT_F16 = 9,
  WEFT_F32 = 10,
  WEFT_F64 = 11,
  WEFT_BF16 = 12,
  // GGUF's block formats, for views of weights alone.
  WEFT_Q8_0 = 32,
  WEFT_Q4_0 = 33,
  WEFT_Q4_K = 34,
  WEFT_Q6_K = 35
};

/// An array in a buffer. Its shape has the slowest-varying dimension first, as in NumPy. Strides
/// and the offset count elements. Quantised weights have no gaps, are row-major or have their last
/// two dimensions exchanged, and count their offset in bytes.
typedef struct weft_view {
  struct _cl_mem* memory;  ///< May be null if the view has no elements.
  weft_type type;
  uint32_t rank;
  const size_t* shape;    ///< May be null if the rank is 0.
  const size_t* strides;  ///< Null for row-major with no gaps.
  size_t offset;
} weft_view;

typedef int32_t weft_kind;
enum {
  WEFT_INT = 1,      ///< `as.i`
  WEFT_UINT = 2,     ///< `as.u`
  WEFT_REAL = 3,     ///< `as.real`. A macro gets it as a `float` if `type` is WEFT_F32.
  WEFT_TEXT = 4,     ///< `as.pointer` is a string.
  WEFT_ARRAY = 5,    ///< `as.pointer` is a `weft_view*`.
  WEFT_BUFFER = 6,   ///< `as.pointer` is a `cl_mem` that holds elements of `type`, or null.
  WEFT_LOCAL = 7,    ///< Local memory for `count` elements of `type`, or bytes if it is untyped.
  WEFT_BYTES = 8,    ///< A vector or a struct: `count` bytes at `as.pointer`.
  WEFT_IMAGE = 9,    ///< `as.pointer` is the `cl_mem` of an image of any type.
  WEFT_SAMPLER = 10  ///< `as.pointer` is a `cl_sampler`.
};

/// The functions at the end of this file make one of each kind.
typedef struct weft_value {
  weft_kind kind;
  weft_type type;
  size_t count;
  union {
    int64_t i;
    uint64_t u;
    double real;
    const void* pointer;
  } as;
} weft_value;

/// An entry of a list that ends with a null name. Options are such lists, and are named as the
/// members of the C++ API's structs are. A choice is text, and a truth is the integer 0 or 1.
typedef struct weft_named {
  const char* name;
  weft_value value;
} weft_named;

// Devices, contexts and queues. `wrap` shares the application's own object, and adds a reference.
// `native` adds none, and gives null for null.

typedef struct weft_context weft_context;
typedef struct weft_queue weft_queue;

/// Counts the usable devices, and writes up to `capacity` of them, the strongest first. `devices`
/// may be null if `capacity` is 0.
WEFT_C_API weft_status weft_devices(size_t capacity, struct _cl_device_id** devices, size_t* count);
/// By "gpu", "cpu", an index or part of a name. Null stands for WEFT_DEVICE, or else the strongest.
WEFT_C_API weft_status weft_select_device(const char* selector, struct _cl_device_id** device);

WEFT_C_API weft_status weft_context_create(struct _cl_device_id* device, const weft_named* options,
                                           weft_context** context);
WEFT_C_API weft_status weft_context_wrap(struct _cl_context* native, const weft_named* options,
                                         weft_context** context);
WEFT_C_API struct _cl_context* weft_context_native(const weft_context* context);
/// Gives the suite's idle scratch memory back to the driver.
WEFT_C_API weft_status weft_context_trim_pool(weft_context* context);
WEFT_C_API void weft_context_release(weft_context* context);

/// Here and below, a null device stands for the context's first.
WEFT_C_API weft_status weft_queue_create(weft_context* context, struct _cl_device_id* device,
                                         const weft_named* options, weft_queue** queue);
WEFT_C_API weft_status weft_queue_wrap(weft_context* context, struct _cl_command_queue* native,
                                       weft_queue** queue);
WEFT_C_API struct _cl_command_queue* weft_queue_native(const weft_queue* queue);
/// Makes all later commands of the queue wait for the events, which may be user events. Gives
/// WEFT_DRIVER_ERROR if one has already failed.
WEFT_C_API weft_status weft_queue_after(weft_queue* queue, size_t count,
                                        struct _cl_event* const* events);
/// Waits for the queue's commands. Gives WEFT_KERNEL_ERROR if a thread of a CUDA-style kernel has
/// failed an `assert` or called `__trap`, which OpenCL's own waits cannot tell.
WEFT_C_API weft_status weft_queue_finish(weft_queue* queue);
/// Waits for the queue's commands, unless it was wrapped.
WEFT_C_API void weft_queue_release(weft_queue* queue);

// Programs. A build blocks, is for each device of the context, and comes from the cache if it can.

typedef struct weft_program weft_program;
typedef struct weft_kernel weft_kernel;

WEFT_C_API weft_status weft_build_source(weft_context* context, const char* text,
                                         const weft_named* options, weft_program** program);
/// A binary module, or assembly text.
WEFT_C_API weft_status weft_build_spirv(weft_context* context, size_t bytes, const void* module,
                                        const weft_named* options, weft_program** program);
/// `.spv` and `.spvasm` are SPIR-V, `.cu` and `.hip` CUDA-style, `.clcpp` C++, and all else is
/// OpenCL C.
WEFT_C_API weft_status weft_build_file(weft_context* context, const char* path,
                                       const weft_named* options, weft_program** program);
/// A field of the build's record: "cache" (which is "hit", "miss" or "off"), "key" or "log". The
/// text lasts as long as the program.
WEFT_C_API weft_status weft_program_record(const weft_program* program,
                                           struct _cl_device_id* device, const char* field,
                                           const char** text);
/// Null also if the device is not one of the context's.
WEFT_C_API struct _cl_program* weft_program_native(const weft_program* program,
                                                   struct _cl_device_id* device);
WEFT_C_API void weft_program_release(weft_program* program);

WEFT_C_API weft_status weft_kernel_create(weft_program* program, const char* name,
                                          weft_kernel** kernel);
/// For OpenCL's own calls, which may know a translated kernel by another name. Null also if the
/// device is not one of the context's.
WEFT_C_API struct _cl_kernel* weft_kernel_native(const weft_kernel* kernel,
                                                 struct _cl_device_id* device);
WEFT_C_API void weft_kernel_release(weft_kernel* kernel);

// Launches. Here and below, `event` gets one event for all that the call enqueued, even if that is
// nothing. The caller releases it.

typedef int32_t weft_geometry_kind;
enum {
  WEFT_ITEMS = 1,     ///< Exactly `size` work-items, in groups that Weft plans.
  WEFT_AT_LEAST = 2,  ///< The same, padded to whole groups. The kernel checks its bounds.
  WEFT_GRID = 3       ///< CUDA's `<<<size, block, shared_bytes>>>`.
};

/// Sizes have the fastest-varying dimension first, as in OpenCL.
typedef struct weft_geometry {
  weft_geometry_kind kind;
  uint32_t dimensions;
  size_t size[3];
  size_t block[3];      ///< Zeros, except with WEFT_GRID.
  size_t shared_bytes;  ///< The same.
} weft_geometry;

/// What a geometry becomes on a device. Unused dimensions are 1.
typedef struct weft_range {
  size_t global_size[3];
  size_t local_size[3];
  size_t launches;  ///< Above 1 if an awkward WEFT_ITEMS runs in pieces.
} weft_range;

/// Checks the arguments against the kernel's signature and the geometry against the device.
WEFT_C_API weft_status weft_launch(weft_queue* queue, weft_kernel* kernel,
                                   const weft_geometry* geometry, size_t count,
                                   const weft_value* arguments, struct _cl_event** event);
/// Makes the same checks, and enqueues nothing.
WEFT_C_API weft_status weft_plan(weft_queue* queue, weft_kernel* kernel,
                                 const weft_geometry* geometry, size_t count,
                                 const weft_value* arguments, weft_range* range);

// Whole programs. While `calls` runs, what its thread asks of the queue through this API is checked
// but not run, and gives null for an event. OpenCL's own calls on the queue run as ever.

typedef struct weft_graph weft_graph;
/// A status other than WEFT_OK abandons the calls, and is passed on with the thread's message.
typedef weft_status (*weft_calls)(weft_queue* queue, void* data);
/// Hears how many programs are built, on the calling thread. It may be null, and so may `data`.
typedef void (*weft_progress)(size_t done, size_t total, void* data);

/// Builds every program that the calls need, in parallel.
WEFT_C_API weft_status weft_queue_prepare(weft_queue* queue, weft_calls calls,
                                          weft_progress progress, void* data);
/// The same, and keeps the calls and their buffers. One that would block is refused.
WEFT_C_API weft_status weft_queue_record(weft_queue* queue, weft_calls calls,
                                         weft_progress progress, void* data,
                                         const weft_named* options, weft_graph** graph);
/// Within `calls`, memory for results that only those calls read, which a graph may share or do
/// without. It is for this API alone, until `calls` returns. Do not release it.
WEFT_C_API weft_status weft_queue_temporary(weft_queue* queue, size_t bytes,
                                            struct _cl_mem** memory);
WEFT_C_API weft_status weft_queue_replay(weft_queue* queue, const weft_graph* graph,
                                         struct _cl_event** event);
/// Its commands, with what was fused and why not. The text lasts as long as the graph.
WEFT_C_API const char* weft_graph_description(const weft_graph* graph);
WEFT_C_API void weft_graph_release(weft_graph* graph);

// The suite. Each operation has the contract and the options of its namesake in <weft/ops/>.

/// A formula is text such as "gelu(a * x + b)", and `variables` gives its arrays and numbers.
WEFT_C_API weft_status weft_evaluate(weft_queue* queue, const char* formula,
                                     const weft_named* variables, const weft_view* y,
                                     const weft_named* options, struct _cl_event** event);
WEFT_C_API weft_status weft_reduce(weft_queue* queue, const char* formula,
                                   const weft_named* variables, const weft_view* result,
                                   const weft_named* options, struct _cl_event** event);
WEFT_C_API weft_status weft_argmin(weft_queue* queue, const char* formula,
                                   const weft_named* variables, const weft_view* result,
                                   const weft_named* options, struct _cl_event** event);
WEFT_C_API weft_status weft_argmax(weft_queue* queue, const char* formula,
                                   const weft_named* variables, const weft_view* result,
                                   const weft_named* options, struct _cl_event** event);
WEFT_C_API weft_status weft_add(weft_queue* queue, const weft_view* a, const weft_view* b,
                                const weft_view* sum, const weft_named* options,
                                struct _cl_event** event);

WEFT_C_API weft_status weft_scan(weft_queue* queue, const weft_view* in, const weft_view* out,
                                 const weft_named* options, struct _cl_event** event);
WEFT_C_API weft_status weft_compact(weft_queue* queue, const weft_view* values,
                                    const weft_view* flags, const weft_view* kept,
                                    const weft_view* count, const weft_named* options,
                                    struct _cl_event** event);
WEFT_C_API weft_status weft_sort(weft_queue* queue, const weft_view* keys,
                                 const weft_view* sorted_keys, const weft_named* options,
                                 struct _cl_event** event);
WEFT_C_API weft_status weft_sort_by_key(weft_queue* queue, const weft_view* keys,
                                        const weft_view* values, const weft_view* sorted_keys,
                                        const weft_view* sorted_values, const weft_named* options,
                                        struct _cl_event** event);
WEFT_C_API weft_status weft_argsort(weft_queue* queue, const weft_view* keys,
                                    const weft_view* indices, const weft_named* options,
                                    struct _cl_event** event);
WEFT_C_API weft_status weft_top_k(weft_queue* queue, const weft_view* x, const weft_view* values,
                                  const weft_view* indices, const weft_named* options,
                                  struct _cl_event** event);
WEFT_C_API weft_status weft_histogram(weft_queue* queue, const weft_view* values,
                                      const weft_view* counts, const weft_named* options,
                                      struct _cl_event** event);

WEFT_C_API weft_status weft_copy(weft_queue* queue, const weft_view* from, const weft_view* to,
                                 const weft_named* options, struct _cl_event** event);
WEFT_C_API weft_status weft_transpose(weft_queue* queue, const weft_view* from, const weft_view* to,
                                      const weft_named* options, struct _cl_event** event);
WEFT_C_API weft_status weft_gather(weft_queue* queue, const weft_view* table,
                                   const weft_view* indices, const weft_view* out,
                                   const weft_named* options, struct _cl_event** event);
WEFT_C_API weft_status weft_scatter(weft_queue* queue, const weft_view* updates,
                                    const weft_view* indices, const weft_view* target,
                                    const weft_named* options, struct _cl_event** event);
WEFT_C_API weft_status weft_scatter_add(weft_queue* queue, const weft_view* updates,
                                        const weft_view* indices, const weft_view* target,
                                        const weft_named* options, struct _cl_event** event);
WEFT_C_API weft_status weft_stencil(weft_queue* queue, const weft_view* in, const weft_view* filter,
                                    const weft_view* out, const weft_named* options,
                                    struct _cl_event** event);

/// The option "axes" is given once for each axis.
WEFT_C_API weft_status weft_fft(weft_queue* queue, const weft_view* x, const weft_view* y,
                                const weft_named* options, struct _cl_event** event);
WEFT_C_API weft_status weft_ifft(weft_queue* queue, const weft_view* x, const weft_view* y,
                                 const weft_named* options, struct _cl_event** event);
WEFT_C_API weft_status weft_rfft(weft_queue* queue, const weft_view* x, const weft_view* y,
                                 const weft_named* options, struct _cl_event** event);
WEFT_C_API weft_status weft_irfft(weft_queue* queue, const weft_view* x, const weft_view* y,
                                  const weft_named* options, struct _cl_event** event);

typedef struct weft_csr weft_csr;

/// A sparse matrix that shares the buffers. Waits while the device checks them. A graph's `values`
/// may be null.
WEFT_C_API weft_status weft_csr_create(weft_queue* queue, size_t columns, const weft_view* offsets,
                                       const weft_view* indices, const weft_view* values,
                                       weft_csr** matrix);
WEFT_C_API void weft_csr_release(weft_csr* matrix);
WEFT_C_API weft_status weft_spmv(weft_queue* queue, const weft_csr* a, const weft_view* x,
                                 const weft_view* y, const weft_named* options,
                                 struct _cl_event** event);
WEFT_C_API weft_status weft_bfs(weft_queue* queue, const weft_csr* graph, size_t source,
                                const weft_view* levels, const weft_named* options,
                                struct _cl_event** event);

WEFT_C_API weft_status weft_gemm(weft_queue* queue, const weft_view* a, const weft_view* b,
                                 const weft_view* c, const weft_named* options,
                                 struct _cl_event** event);
WEFT_C_API weft_status weft_quantize(weft_queue* queue, const weft_view* from, const weft_view* to,
                                     const weft_named* options, struct _cl_event** event);
WEFT_C_API weft_status weft_dequantize(weft_queue* queue, const weft_view* from,
                                       const weft_view* to, const weft_named* options,
                                       struct _cl_event** event);
WEFT_C_API weft_status weft_attention(weft_queue* queue, const weft_view* q, const weft_view* k,
                                      const weft_view* v, const weft_view* out,
                                      const weft_named* options, struct _cl_event** event);
WEFT_C_API weft_status weft_rope(weft_queue* queue, const weft_view* x, const weft_view* positions,
                                 const weft_view* y, const weft_named* options,
                                 struct _cl_event** event);
WEFT_C_API weft_status weft_sample(weft_queue* queue, const weft_view* logits,
                                   const weft_view* tokens, const weft_named* options,
                                   struct _cl_event** event);
WEFT_C_API weft_status weft_random(weft_queue* queue, const weft_view* out,
                                   const weft_named* options, struct _cl_event** event);
WEFT_C_API weft_status weft_softmax(weft_queue* queue, const weft_view* x, const weft_view* y,
                                    const weft_named* options, struct _cl_event** event);
WEFT_C_API weft_status weft_layer_norm(weft_queue* queue, const weft_view* x, const weft_view* y,
                                       const weft_named* options, struct _cl_event** event);
WEFT_C_API weft_status weft_rms_norm(weft_queue* queue, const weft_view* x, const weft_view* y,
                                     const weft_named* options, struct _cl_event** event);
/// `statistics` is "given" or "of_batch".
WEFT_C_API weft_status weft_batch_norm(weft_queue* queue, const weft_view* x,
                                       const char* statistics, const weft_view* mean,
                                       const weft_view* variance, const weft_view* y,
                                       const weft_named* options, struct _cl_event** event);
WEFT_C_API weft_status weft_conv2d(weft_queue* queue, const weft_view* input,
                                   const weft_view* weights, const weft_view* output,
                                   const weft_named* options, struct _cl_event** event);
/// `pooling` is "max" or "average".
WEFT_C_API weft_status weft_pool2d(weft_queue* queue, const char* pooling, const weft_view* input,
                                   const weft_view* output, const weft_named* options,
                                   struct _cl_event** event);
/// The shapes of those two's outputs, for the same options.
WEFT_C_API weft_status weft_conv2d_shape(const size_t input[4], const size_t weights[4],
                                         const weft_named* options, size_t output[4]);
WEFT_C_API weft_status weft_pool2d_shape(const size_t input[4], const weft_named* options,
                                         size_t output[4]);

// Making values. These are not in the library.

static inline weft_value weft_int(int64_t number) {
  const weft_value value = {WEFT_INT, WEFT_UNTYPED, 0, {number}};
  return value;
}

static inline weft_value weft_uint(uint64_t number) {
  weft_value value = {WEFT_UINT, WEFT_UNTYPED, 0, {0}};
  value.as.u = number;
  return value;
}

static inline weft_value weft_float(float number) {
  weft_value value = {WEFT_REAL, WEFT_F32, 0, {0}};
  value.as.real = number;
  return value;
}

static inline weft_value weft_double(double number) {
  weft_value value = {WEFT_REAL, WEFT_F64, 0, {0}};
  value.as.real = number;
  return value;
}

static inline weft_value weft_text(const char* text) {
  weft_value value = {WEFT_TEXT, WEFT_UNTYPED, 0, {0}};
  value.as.pointer = text;
  return value;
}

static inline weft_value weft_array(const weft_view* view) {
  weft_value value = {WEFT_ARRAY, WEFT_UNTYPED, 0, {0}};
  value.as.pointer = view;
  return value;
}

static inline weft_value weft_buffer(weft_type type, struct _cl_mem* memory) {
  weft_value value = {WEFT_BUFFER, type, 0, {0}};
  value.as.pointer = memory;
  return value;
}

static inline weft_value weft_image(struct _cl_mem* image) {
  weft_value value = {WEFT_IMAGE, WEFT_UNTYPED, 0, {0}};
  value.as.pointer = image;
  return value;
}

static inline weft_value weft_sampler(struct _cl_sampler* sampler) {
  weft_value value = {WEFT_SAMPLER, WEFT_UNTYPED, 0, {0}};
  value.as.pointer = sampler;
  return value;
}

static inline weft_value weft_local(weft_type type, size_t count) {
  const weft_value value = {WEFT_LOCAL, type, count, {0}};
  return value;
}

static inline weft_value weft_bytes(size_t count, const void* data) {
  weft_value value = {WEFT_BYTES, WEFT_UNTYPED, count, {0}};
  value.as.pointer = data;
  return value;
}

#ifdef __cplusplus
}
#endif

#undef WEFT_C_API

#endif
