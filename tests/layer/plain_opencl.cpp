// An OpenCL program that knows nothing of Weft, and prints all that it can learn of its builds.
// It runs in the folder of its input, on the first platform with a GPU, or else the first of all.
//
//   plain_opencl build|rebuild|first|each|link SOURCE OPTIONS
//   plain_opencl module|module-khr MODULE KERNEL [constants]
//   plain_opencl link-modules KERNEL MODULE...
#include <CL/cl_ext.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <future>
#include <iostream>
#include <iterator>
#include <string>
#include <vector>

namespace {

std::vector<cl_device_id> devices;
cl_platform_id platform = nullptr;
cl_context context = nullptr;

std::string read_file(const std::string& path) {
  std::ifstream file{path, std::ios::binary};
  return {std::istreambuf_iterator<char>{file}, {}};
}

/// The value's bytes, or the status.
std::string query(auto call, auto... subject) {
  std::size_t size = 0;
  cl_int status = call(subject..., 0, nullptr, &size);
  std::string bytes(size, '\0');
  if (status == CL_SUCCESS && size > 0) status = call(subject..., size, bytes.data(), nullptr);
  return status == CL_SUCCESS ? bytes : "status " + std::to_string(status);
}

void show(const std::string& label, const std::string& bytes) {
  std::cout << label << ": ";
  for (const char byte : bytes) {
    if (byte >= ' ') {
      std::cout << byte;
    } else {
      std::cout << '<' << int{byte} << '>';
    }
  }
  std::cout << '\n';
}

void show(const std::string& label, long number) {
  show(label, std::to_string(number));
}

#define SHOW(name, call, ...) show(#name, query(call, __VA_ARGS__, static_cast<cl_uint>(name)))

void show_references(cl_program program) {
  SHOW(CL_PROGRAM_REFERENCE_COUNT, clGetProgramInfo, program);
  SHOW(CL_CONTEXT_REFERENCE_COUNT, clGetContextInfo, context);
}

void show_build(cl_program program, const std::vector<cl_device_id>& built = devices) {
  SHOW(CL_PROGRAM_SOURCE, clGetProgramInfo, program);
  SHOW(CL_PROGRAM_NUM_DEVICES, clGetProgramInfo, program);
  SHOW(CL_PROGRAM_NUM_KERNELS, clGetProgramInfo, program);
  SHOW(CL_PROGRAM_KERNEL_NAMES, clGetProgramInfo, program);
  for (cl_device_id device : built) {
    SHOW(CL_PROGRAM_BUILD_STATUS, clGetProgramBuildInfo, program, device);
    SHOW(CL_PROGRAM_BUILD_OPTIONS, clGetProgramBuildInfo, program, device);
    SHOW(CL_PROGRAM_BUILD_LOG, clGetProgramBuildInfo, program, device);
    SHOW(CL_PROGRAM_BINARY_TYPE, clGetProgramBuildInfo, program, device);
  }
  show_references(program);
}

void show_kernel(cl_kernel kernel, cl_program program, cl_device_id device) {
  cl_program owner = nullptr;
  clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &owner, nullptr);
  show("is its program's", owner == program);
  SHOW(CL_KERNEL_FUNCTION_NAME, clGetKernelInfo, kernel);
  SHOW(CL_KERNEL_ATTRIBUTES, clGetKernelInfo, kernel);
  SHOW(CL_KERNEL_REFERENCE_COUNT, clGetKernelInfo, kernel);
  SHOW(CL_KERNEL_COMPILE_WORK_GROUP_SIZE, clGetKernelWorkGroupInfo, kernel, device);
  SHOW(CL_KERNEL_LOCAL_MEM_SIZE, clGetKernelWorkGroupInfo, kernel, device);
  for (const cl_uint index : {0U, 1U}) {
    SHOW(CL_KERNEL_ARG_NAME, clGetKernelArgInfo, kernel, index);
    SHOW(CL_KERNEL_ARG_TYPE_NAME, clGetKernelArgInfo, kernel, index);
    SHOW(CL_KERNEL_ARG_ADDRESS_QUALIFIER, clGetKernelArgInfo, kernel, index);
    SHOW(CL_KERNEL_ARG_ACCESS_QUALIFIER, clGetKernelArgInfo, kernel, index);
    SHOW(CL_KERNEL_ARG_TYPE_QUALIFIER, clGetKernelArgInfo, kernel, index);
  }
}

/// On 1, 2, 3 and 4. The queue is never released, as in many programs.
void launch(cl_kernel kernel, cl_device_id device) {
  std::array<float, 4> values{1, 2, 3, 4};
  const std::size_t items = values.size();
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof values, nullptr, nullptr);
  cl_event event = nullptr;
  clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof values, &values, 0, nullptr, nullptr);
  clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
  show("launch",
       clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, &items, 0, nullptr, &event));
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, &values, 0, nullptr, nullptr);
  SHOW(CL_QUEUE_PROPERTIES, clGetCommandQueueInfo, queue);
  cl_ulong end = 0;
  show("profiling",
       clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr));
  std::cout << "result:";
  for (const float value : values) std::cout << ' ' << value;
  std::cout << '\n';
}

/// As a program with a cache of its own does.
cl_program reload(cl_program program) {
  std::vector<std::size_t> sizes(devices.size());
  clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizes.size() * sizeof(std::size_t),
                   sizes.data(), nullptr);
  std::vector<std::vector<unsigned char>> binaries(sizes.begin(), sizes.end());
  std::vector<unsigned char*> places(binaries.size());
  std::ranges::transform(binaries, places.begin(), [](auto& binary) { return binary.data(); });
  show("binaries", clGetProgramInfo(program, CL_PROGRAM_BINARIES, places.size() * sizeof(char*),
                                    places.data(), nullptr));
  const unsigned char* first = places.front();
  cl_program again =
      clCreateProgramWithBinary(context, 1, devices.data(), sizes.data(), &first, nullptr, nullptr);
  show("reloaded", clBuildProgram(again, 1, devices.data(), nullptr, nullptr, nullptr));
  return again;
}

void use(cl_program program, const std::string& name, const std::vector<cl_device_id>& built) {
  cl_int status = CL_SUCCESS;
  clCreateKernel(program, "absent", &status);
  show("an absent kernel", status);
  cl_kernel kernel = clCreateKernel(program, name.c_str(), &status);
  show("kernel", status);
  if (kernel == nullptr) return;
  clRetainProgram(program);
  show_references(program);
  cl_program again = reload(program);
  clReleaseProgram(program);
  clReleaseProgram(program);

  // Only the kernel holds it now.
  show_kernel(kernel, program, built.front());
  SHOW(CL_PROGRAM_KERNEL_NAMES, clGetProgramInfo, program);
  for (cl_device_id device : built) launch(kernel, device);
  launch(clCreateKernel(again, name.c_str(), nullptr), devices.front());
  clReleaseKernel(kernel);
}

cl_program from_source(const std::string& text) {
  // In two pieces, of which one has a length.
  const char* pieces[] = {text.c_str(), text.c_str() + 5};
  const std::size_t lengths[] = {5, 0};
  return clCreateProgramWithSource(context, 2, pieces, lengths, nullptr);
}

void build(cl_program program, const std::vector<cl_device_id>& on, const std::string& options) {
  std::promise<cl_program> called;
  const auto notify = [](cl_program built, void* promise) {
    static_cast<std::promise<cl_program>*>(promise)->set_value(built);
  };
  show("build", clBuildProgram(program, static_cast<cl_uint>(on.size()), on.data(), options.c_str(),
                               notify, &called));
  auto result = called.get_future();
  show("called back", result.wait_for(std::chrono::seconds{20}) == std::future_status::ready &&
                          result.get() == program);
}

void link_and_use(const std::vector<cl_program>& objects, const std::string& kernel) {
  cl_int status = CL_SUCCESS;
  cl_program linked = clLinkProgram(context, 0, nullptr, "", static_cast<cl_uint>(objects.size()),
                                    objects.data(), nullptr, nullptr, &status);
  show("link", status);
  for (cl_program object : objects) clReleaseProgram(object);
  if (linked == nullptr) return;
  show_build(linked);
  use(linked, kernel, devices);
}

void compile_and_link(const std::string& source, const std::string& options) {
  const std::vector objects{
      from_source(source),
      from_source("#include \"factor.h\"\nfloat scaled(float x) { return FACTOR * x; }")};
  cl_program header = from_source("#define FACTOR 10");
  const char* name = "factor.h";
  show("compile", clCompileProgram(objects[0], 0, nullptr, options.c_str(), 0, nullptr, nullptr,
                                   nullptr, nullptr));
  show("compile",
       clCompileProgram(objects[1], 0, nullptr, "", 1, &header, &name, nullptr, nullptr));
  for (cl_program object : objects) show_build(object);
  link_and_use(objects, "step_on");
}

cl_program from_module(const std::string& path, bool by_extension) {
  auto* create = &clCreateProgramWithIL;
  if (by_extension) {
    create = reinterpret_cast<clCreateProgramWithILKHR_fn>(
        clGetExtensionFunctionAddressForPlatform(platform, "clCreateProgramWithILKHR"));
  }
  const std::string bytes = read_file(path);
  cl_int status = CL_SUCCESS;
  cl_program program = create(context, bytes.data(), bytes.size(), &status);
  show("module", status);
  show("gives it back", query(clGetProgramInfo, program, cl_uint{CL_PROGRAM_IL}) == bytes);
  return program;
}

void set_constants(cl_program program) {
  const cl_uint exponent = 3;
  const float scale = 0.5F;
  const cl_uchar negate = 1;
  show("unknown constant", clSetProgramSpecializationConstant(program, 9, 4, &exponent));
  show("wrong size", clSetProgramSpecializationConstant(program, 0, 2, &exponent));
  clSetProgramSpecializationConstant(program, 0, sizeof exponent, &exponent);
  clSetProgramSpecializationConstant(program, 1, sizeof scale, &scale);
  clSetProgramSpecializationConstant(program, 2, sizeof negate, &negate);
}

void open_context() {
  std::array<cl_platform_id, 16> platforms{};
  cl_uint count = 0;
  clGetPlatformIDs(platforms.size(), platforms.data(), &count);
  const auto has_gpu = [&](cl_platform_id one) {
    return one != nullptr &&
           clGetDeviceIDs(one, CL_DEVICE_TYPE_GPU, 0, nullptr, &count) == CL_SUCCESS;
  };
  const auto with_gpu = std::ranges::find_if(platforms, has_gpu);
  platform = with_gpu != platforms.end() ? *with_gpu : platforms.front();
  devices.resize(2);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices.data(), &count);
  devices.resize(std::min(count, 2U));
  context = clCreateContext(nullptr, static_cast<cl_uint>(devices.size()), devices.data(), nullptr,
                            nullptr, nullptr);
}

void run(const std::vector<std::string>& words) {
  const std::string& mode = words.at(0);
  if (mode == "link") return compile_and_link(read_file(words.at(1)), words.at(2));
  if (mode == "link-modules") {
    std::vector<cl_program> objects;
    for (std::size_t i = 2; i < words.size(); ++i) {
      objects.push_back(from_module(words[i], false));
      show("compile",
           clCompileProgram(objects.back(), 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr));
    }
    return link_and_use(objects, words.at(1));
  }
  if (mode.starts_with("module")) {
    SHOW(CL_DEVICE_IL_VERSION, clGetDeviceInfo, devices.front());
    SHOW(CL_DEVICE_ILS_WITH_VERSION, clGetDeviceInfo, devices.front());
    SHOW(CL_DEVICE_EXTENSIONS, clGetDeviceInfo, devices.front());
    cl_program program = from_module(words.at(1), mode == "module-khr");
    if (program == nullptr) return;
    if (words.size() > 3) set_constants(program);
    build(program, devices, "-cl-mad-enable");
    show_build(program);
    return use(program, words.at(2), devices);
  }
  cl_program program = from_source(read_file(words.at(1)));
  const std::vector last = mode.ends_with("build") ? devices : std::vector{devices.front()};
  if (mode == "each") build(program, {devices.back()}, words.at(2));
  build(program, last, words.at(2));
  if (mode == "rebuild") {
    cl_kernel kernel = clCreateKernel(program, "step_on", nullptr);
    show("a build with a kernel alive",
         clBuildProgram(program, 0, nullptr, words.at(2).c_str(), nullptr, nullptr));
    clReleaseKernel(kernel);
    build(program, last, words.at(2) + " -DAGAIN");
  }
  show_build(program, last);
  use(program, "step_on", last);
}

}  // namespace

int main(int argc, char** argv) {
  open_context();
  if (context == nullptr) return 3;
  run({argv + 1, argv + argc});
}
