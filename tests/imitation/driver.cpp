// An OpenCL driver with two GPUs of the kind in gpus.hpp that IMITATED_GPU names at the time of
// each call. PoCL does the work: all its objects point to one table of calls, in which this
// replaces those that have to answer or refuse as the vendor's do. So PoCL cannot be registered
// beside it.
//
//   export OCL_ICD_VENDORS=$PWD/build/tests/libweft_imitation_driver.so
//   IMITATED_GPU=mi300x build/weft selftest --small

#include <dlfcn.h>

#include <cstdlib>
#include <cstring>
#include <mutex>
#include <string_view>

#include <CL/cl_icd.h>

#include "gpus.hpp"

namespace weft::test::imitation {
namespace {

/// PoCL's own calls.
cl_icd_dispatch pocl;

const Gpu& gpu() {
  // Never destroyed, since calls may come while the process exits.
  static const auto& gpus = *new auto(all_gpus());
  const char* name = std::getenv("IMITATED_GPU");
  return gpus.at(name != nullptr ? name : "mi300x");
}

/// What PoCL does not tell of a program.
struct Notes {
  /// If it was made from one.
  std::string binary{};
  bool is_built_for_first_device = true;
};

Notes& notes_on(cl_program program) {
  static std::mutex mutex;
  static auto& all = *new std::map<cl_program, Notes>;
  const std::lock_guard lock{mutex};
  return all[program];
}

cl_int answer(std::string_view bytes, std::size_t room, void* value, std::size_t* size) {
  if (value != nullptr && room < bytes.size()) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, bytes.data(), bytes.size());
  if (size != nullptr) *size = bytes.size();
  return CL_SUCCESS;
}

template <class Query, class Object>
std::string ask_text(Query query, Object object, cl_uint name) {
  char words[4096] = "";
  query(object, name, sizeof words, words, nullptr);
  return words;
}

cl_int platform_info(cl_platform_id platform, cl_uint name, std::size_t room, void* value,
                     std::size_t* size) {
  if (name == CL_PLATFORM_NAME) return answer(gpu().platform + '\0', room, value, size);
  return pocl.clGetPlatformInfo(platform, name, room, value, size);
}

cl_int device_info(cl_device_id device, cl_uint name, std::size_t room, void* value,
                   std::size_t* size) {
  if (const auto own = gpu().answers.find(name); own != gpu().answers.end())
    return answer(own->second, room, value, size);
  if (name != CL_DEVICE_EXTENSIONS) return pocl.clGetDeviceInfo(device, name, room, value, size);
  const std::string all = ask_text(pocl.clGetDeviceInfo, device, name) + ' ' + gpu().extensions;
  return answer(all + '\0', room, value, size);
}

cl_program program_from_source(cl_context context, cl_uint count, const char** strings,
                               const std::size_t* lengths, cl_int* status) {
  const auto compiler = gpu().answers.find(CL_DEVICE_COMPILER_AVAILABLE);
  if (compiler != gpu().answers.end() && compiler->second == bytes_of<cl_bool>(CL_FALSE)) {
    if (status != nullptr) *status = CL_INVALID_OPERATION;
    return nullptr;
  }
  // Weft cannot know that it should avoid PoCL's fault with local arrays in functions.
  std::string source = gpu().prelude +
                       "#pragma clang attribute imitation.push(__attribute__((always_inline)), "
                       "apply_to = function)\n"
                       "#line 1\n";
  for (cl_uint i = 0; i < count; ++i) {
    const bool has_length = lengths != nullptr && lengths[i] != 0;
    source.append(strings[i], has_length ? lengths[i] : std::strlen(strings[i]));
  }
  source += "\n#pragma clang attribute imitation.pop\n";
  const char* whole = source.c_str();
  cl_program program = pocl.clCreateProgramWithSource(context, 1, &whole, nullptr, status);
  notes_on(program) = {};
  return program;
}

cl_program program_from_binary(cl_context context, cl_uint count, const cl_device_id* devices,
                               const std::size_t* sizes, const unsigned char** binaries,
                               cl_int* statuses, cl_int* status) {
  cl_program program =
      pocl.clCreateProgramWithBinary(context, count, devices, sizes, binaries, statuses, status);
  notes_on(program) = {.binary = std::string(binaries[0], binaries[0] + sizes[0])};
  return program;
}

cl_int build_program(cl_program program, cl_uint count, const cl_device_id* devices,
                     const char* options, void (*notify)(cl_program, void*), void* data) {
  cl_device_id own[2] = {};
  pocl.clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof own, own, nullptr);
  notes_on(program).is_built_for_first_device = count == 0 || devices[0] == own[0];
  return pocl.clBuildProgram(program, count, devices, options, notify, data);
}

cl_int program_info(cl_program program, cl_uint name, std::size_t room, void* value,
                    std::size_t* size) {
  if (name == CL_PROGRAM_KERNEL_NAMES && gpu().names_kernels_of_first_device &&
      !notes_on(program).is_built_for_first_device) {
    return answer(text(""), room, value, size);
  }
  return pocl.clGetProgramInfo(program, name, room, value, size);
}

cl_int build_info(cl_program program, cl_device_id device, cl_uint name, std::size_t room,
                  void* value, std::size_t* size) {
  if (name == CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE && gpu().is_rocm)
    return answer(bytes_of<std::size_t>(2048), room, value, size);
  return pocl.clGetProgramBuildInfo(program, device, name, room, value, size);
}

std::size_t group_limit(cl_kernel kernel, cl_device_id device) {
  if (!gpu().is_rocm) return gpu().kernel_group_items;
  std::size_t required[3] = {};
  pocl.clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required,
                                required, nullptr);
  if (required[0] != 0) return required[0] * required[1] * required[2];
  constexpr std::string_view hint = "work_group_size_hint(";
  cl_program program = nullptr;
  pocl.clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, nullptr);
  // A binary's kernels report no attributes, but it holds them as text.
  const std::string attributes =
      ask_text(pocl.clGetKernelInfo, kernel, CL_KERNEL_ATTRIBUTES) + notes_on(program).binary;
  const std::size_t start = attributes.find(hint);
  return start == std::string::npos ? gpu().kernel_group_items
                                    : std::stoul(attributes.substr(start + hint.size()));
}

cl_int group_info(cl_kernel kernel, cl_device_id device, cl_uint name, std::size_t room,
                  void* value, std::size_t* size) {
  if (name == CL_KERNEL_WORK_GROUP_SIZE)
    return answer(bytes_of(group_limit(kernel, device)), room, value, size);
  return pocl.clGetKernelWorkGroupInfo(kernel, device, name, room, value, size);
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
              const std::size_t* offset, const std::size_t* global, const std::size_t* local,
              cl_uint waits, const cl_event* wait_list, cl_event* event) {
  cl_device_id device = nullptr;
  pocl.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, nullptr);
  std::size_t items = 1;
  for (cl_uint d = 0; local != nullptr && d < dimensions; ++d) {
    if (gpu().is_rocm && global[d] > 0xffffffff) return CL_INVALID_GLOBAL_WORK_SIZE;
    items *= local[d];
  }
  if (items > group_limit(kernel, device)) return CL_INVALID_WORK_GROUP_SIZE;
  return pocl.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, waits,
                                     wait_list, event);
}

cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, std::size_t offset,
                    std::size_t bytes, const void* from, cl_uint waits, const cl_event* wait_list,
                    cl_event* event) {
  Dl_info library{};
  if (gpu().is_apple && ::dladdr(from, &library) != 0) return CL_INVALID_VALUE;
  return pocl.clEnqueueWriteBuffer(queue, buffer, blocking, offset, bytes, from, waits, wait_list,
                                   event);
}

template <auto Call>
void fail_on_apple(cl_icd_dispatch& table) {
  table.*Call = [](auto... arguments) {
    return gpu().is_apple ? CL_INVALID_OPERATION : (pocl.*Call)(arguments...);
  };
}

/// Null if PoCL is not installed.
cl_platform_id take_over_pocl() {
  ::setenv("POCL_DEVICES", "pthread pthread", 1);
  // Against PoCL's faults, which Weft does not expect here. See docs/drivers.md.
  ::setenv("POCL_WORK_GROUP_METHOD", "loops", 1);
  ::setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 1);
  ::setenv("POCL_PREGION_VALUE_REMAT", "0", 1);
  void* library = ::dlopen("libpocl.so.2", RTLD_NOW);
  if (library == nullptr) return nullptr;
  const auto find =
      reinterpret_cast<void* (*)(const char*)>(::dlsym(library, "clGetExtensionFunctionAddress"));
  cl_platform_id platform = nullptr;
  reinterpret_cast<cl_api_clGetPlatformIDs>(find("clIcdGetPlatformIDsKHR"))(1, &platform, nullptr);

  cl_icd_dispatch& table = **reinterpret_cast<cl_icd_dispatch**>(platform);
  pocl = table;
  table.clGetPlatformInfo = platform_info;
  table.clGetDeviceInfo = device_info;
  table.clCreateProgramWithSource = program_from_source;
  table.clCreateProgramWithBinary = program_from_binary;
  table.clBuildProgram = build_program;
  table.clGetProgramInfo = program_info;
  table.clGetProgramBuildInfo = build_info;
  table.clGetKernelWorkGroupInfo = group_info;
  table.clEnqueueNDRangeKernel = launch;
  table.clEnqueueWriteBuffer = write_buffer;
  fail_on_apple<&cl_icd_dispatch::clEnqueueReadBufferRect>(table);
  fail_on_apple<&cl_icd_dispatch::clEnqueueWriteBufferRect>(table);
  fail_on_apple<&cl_icd_dispatch::clEnqueueCopyBufferRect>(table);
  return platform;
}

cl_int platform_ids(cl_uint, cl_platform_id* platforms, cl_uint* count) {
  static cl_platform_id platform = take_over_pocl();
  if (platform == nullptr) return CL_PLATFORM_NOT_FOUND_KHR;
  if (count != nullptr) *count = 1;
  if (platforms != nullptr) *platforms = platform;
  return CL_SUCCESS;
}

}  // namespace
}  // namespace weft::test::imitation

extern "C" [[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* name) {
  using namespace weft::test::imitation;
  const std::string_view wanted{name};
  if (wanted == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(&platform_ids);
  if (wanted == "clGetPlatformInfo") return reinterpret_cast<void*>(&platform_info);
  return nullptr;
}
