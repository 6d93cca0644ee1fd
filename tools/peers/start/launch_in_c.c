// launch_in_c PLATFORM DEVICE: for each line of its input, makes that many launches that each add 1
// to a number, and prints what they have added.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { most_handles = 64 };

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  cl_platform_id platforms[most_handles];
  cl_device_id devices[most_handles];
  clGetPlatformIDs(most_handles, platforms, NULL);
  clGetDeviceIDs(platforms[strtol(argv[1], NULL, 10)], CL_DEVICE_TYPE_ALL, most_handles, devices,
                 NULL);
  cl_device_id device = devices[strtol(argv[2], NULL, 10)];
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  const char* source = "kernel void count(global int* sum, int step) { *sum += step; }";
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 1, &device, "", NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, "count", NULL);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof(cl_int), NULL, NULL);

  const size_t items = 1;
  for (char line[32]; fgets(line, sizeof line, stdin) != NULL;) {
    cl_int sum = 0;
    clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, sizeof sum, &sum, 0, NULL, NULL);
    for (long left = strtol(line, NULL, 10); left > 0; --left) {
      clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
      clSetKernelArg(kernel, 1, sizeof(cl_int), &(cl_int){1});
      clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &items, 0, NULL, NULL);
    }
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof sum, &sum, 0, NULL, NULL);
    printf("%d\n", sum);
    fflush(stdout);
  }
  return 0;
}
