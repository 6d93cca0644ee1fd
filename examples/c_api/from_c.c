// Weft from C99: a cached kernel, a checked launch, a matrix product and a fused reduction.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <weft/weft.h>

static void check(weft_status status) {
  if (status == WEFT_OK) return;
  fprintf(stderr, "error: %s\n", weft_error_message());
  exit(1);
}

static void check_opencl(cl_int status) {
  if (status == CL_SUCCESS) return;
  fprintf(stderr, "error: OpenCL gave the status %d\n", status);
  exit(1);
}

static cl_mem allocate_floats(weft_context* context, size_t count) {
  cl_int status;
  cl_mem memory = clCreateBuffer(weft_context_native(context), CL_MEM_READ_WRITE,
                                 count * sizeof(float), NULL, &status);
  check_opencl(status);
  return memory;
}

static void fill_with_ramp(weft_context* context, weft_queue* queue, cl_mem memory, size_t count) {
  const char* source =
      "kernel void ramp(global float* x, float first) {\n"
      "  x[get_global_id(0)] = first + STEP * get_global_id(0);\n"
      "}\n";
  const weft_named options[] = {{"defines.STEP", weft_float(0.5f)}, {0}};
  weft_program* program;
  weft_kernel* kernel;
  check(weft_build_source(context, source, options, &program));
  check(weft_kernel_create(program, "ramp", &kernel));

  const weft_geometry items = {.kind = WEFT_ITEMS, .dimensions = 1, .size = {count}};
  const weft_value arguments[] = {weft_buffer(WEFT_F32, memory), weft_float(-1)};
  check(weft_launch(queue, kernel, &items, 2, arguments, NULL));

  weft_kernel_release(kernel);
  weft_program_release(program);
}

// Triples four floats.
static weft_status make_step(weft_queue* queue, void* data) {
  const weft_view* y = data;
  weft_view doubled = *y;
  weft_status status = weft_queue_temporary(queue, 4 * sizeof(float), &doubled.memory);
  if (status == WEFT_OK) status = weft_add(queue, y, y, &doubled, NULL, NULL);
  return status != WEFT_OK ? status : weft_add(queue, &doubled, y, y, NULL, NULL);
}

int main(void) {
  cl_device_id device;
  weft_context* context;
  weft_queue* queue;
  check(weft_select_device(NULL, &device));
  check(weft_context_create(device, NULL, &context));
  check(weft_queue_create(context, device, NULL, &queue));

  cl_mem input = allocate_floats(context, 6);
  cl_mem output = allocate_floats(context, 5);
  fill_with_ramp(context, queue, input, 6);

  // c = relu(2 * a * a'), where both operands are views of one buffer.
  const weft_view a = {input, WEFT_F32, 2, (size_t[]){2, 3}, NULL, 0};
  const weft_view transposed = {input, WEFT_F32, 2, (size_t[]){3, 2}, (size_t[]){1, 3}, 0};
  const weft_view c = {output, WEFT_F32, 2, (size_t[]){2, 2}, NULL, 0};
  const weft_named options[] = {{"alpha", weft_double(2)}, {"activation", weft_text("relu")}, {0}};
  check(weft_gemm(queue, &a, &transposed, &c, options, NULL));

  const weft_view sum = {.memory = output, .type = WEFT_F32, .offset = 4};
  const weft_named variables[] = {{"x", weft_array(&c)}, {"target", weft_double(1)}, {0}};
  cl_event done;
  check(weft_reduce(queue, "abs(x - target)", variables, &sum, NULL, &done));

  weft_graph* triple;
  check(weft_queue_record(queue, make_step, NULL, (void*)&c, NULL, &triple));
  check(weft_queue_replay(queue, triple, NULL));
  weft_graph_release(triple);

  float host[5];
  check_opencl(clEnqueueReadBuffer(weft_queue_native(queue), output, CL_TRUE, 0, sizeof host, host,
                                   1, &done, NULL));
  clReleaseEvent(done);
  printf("c was at a distance of %g, and is now %g %g %g %g\n", host[4], host[0], host[1], host[2],
         host[3]);

  clReleaseMemObject(input);
  clReleaseMemObject(output);
  weft_queue_release(queue);
  weft_context_release(context);
  return 0;
}
