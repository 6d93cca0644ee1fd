// The GPUs that driver.cpp imitates: what their drivers answer, by those drivers' sources and by
// published listings, and how they misbehave.
#pragma once

#include <array>
#include <map>
#include <string>

#include <CL/cl_ext.h>

namespace weft::test::imitation {

/// The bytes that clGetDeviceInfo gives, where they are not PoCL's.
using Answers = std::map<cl_device_info, std::string>;

struct Gpu {
  std::string platform;
  Answers answers;
  /// Besides PoCL's.
  std::string extensions{};
  /// Put before every program.
  std::string prelude{};
  /// CL_KERNEL_WORK_GROUP_SIZE.
  std::size_t kernel_group_items = 1024;
  /// ROCm's ways: a kernel's attributes set its limit, global sizes have 32 bits, and every program
  /// seems to have variables.
  bool is_rocm = false;
  bool names_kernels_of_first_device = false;
  /// Apple's ways: transfers of rectangles fail, and so do uploads from static memory.
  bool is_apple = false;
};

template <class T>
std::string bytes_of(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

inline std::string text(const char* words) {
  return std::string{words} + '\0';
}

/// `own`, with what every GPU has to answer.
inline Answers gpu_answers(const char* name, cl_uint units, std::size_t group_items,
                           cl_ulong local_kib, Answers own = {}) {
  own.insert(
      {{CL_DEVICE_NAME, text(name)},
       {CL_DEVICE_TYPE, bytes_of<cl_device_type>(CL_DEVICE_TYPE_GPU)},
       {CL_DEVICE_MAX_COMPUTE_UNITS, bytes_of(units)},
       {CL_DEVICE_MAX_CLOCK_FREQUENCY, bytes_of<cl_uint>(2400)},
       {CL_DEVICE_MAX_WORK_GROUP_SIZE, bytes_of(group_items)},
       {CL_DEVICE_MAX_WORK_ITEM_SIZES, bytes_of(std::array{group_items, group_items, group_items})},
       {CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, bytes_of<std::size_t>(64)},
       {CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, bytes_of<cl_uint>(1)},
       {CL_DEVICE_LOCAL_MEM_SIZE, bytes_of(local_kib * 1024)},
       {CL_DEVICE_HOST_UNIFIED_MEMORY, bytes_of<cl_bool>(CL_FALSE)},
       {CL_DEVICE_IL_VERSION, text("")}});
  return own;
}

/// PoCL keeps no trace of AMD's attribute, so the limit travels as a hint, which it does report.
inline constexpr const char* takes_flat_group_size =
    "#define amdgpu_flat_work_group_size(least, most) work_group_size_hint(most, 1, 1)\n";

inline Gpu amd(const char* name, cl_uint units, cl_uint wavefront, const char* prelude) {
  return {.platform = "AMD Accelerated Parallel Processing",
          .answers = gpu_answers(name, units, 256, 64,
                                 {{CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD, bytes_of<std::size_t>(1024)},
                                  {CL_DEVICE_MAX_WORK_ITEM_SIZES,
                                   bytes_of<std::array<std::size_t, 3>>({1024, 1024, 1024})},
                                  {CL_DEVICE_WAVEFRONT_WIDTH_AMD, bytes_of(wavefront)}}),
          .extensions = "cl_amd_device_attribute_query",
          .prelude = prelude,
          .kernel_group_items = 256,
          .is_rocm = true};
}

inline Gpu intel(const char* name, cl_uint execution_units, cl_ulong local_kib,
                 cl_uint ip_version) {
  return {.platform = "Intel(R) OpenCL Graphics",
          .answers = gpu_answers(name, execution_units, 1024, local_kib,
                                 {{CL_DEVICE_IP_VERSION_INTEL, bytes_of(ip_version)},
                                  {CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL, bytes_of<cl_uint>(8)}}),
          .extensions = "cl_intel_device_attribute_query",
          .names_kernels_of_first_device = true};
}

/// It has matrix units, though PoCL cannot build a kernel for them.
template <std::size_t Count>
Gpu with_xmx(Gpu gpu, const std::array<std::size_t, Count>& sub_group_sizes) {
  gpu.extensions += " cl_intel_required_subgroup_size cl_intel_subgroup_matrix_multiply_accumulate";
  gpu.answers[CL_DEVICE_SUB_GROUP_SIZES_INTEL] = bytes_of(sub_group_sizes);
  return gpu;
}

inline Gpu adreno(const char* version, const char* driver_version) {
  return {.platform = "QUALCOMM Snapdragon(TM)",
          .answers = gpu_answers(
              "QUALCOMM Adreno(TM)", 4, 1024, 32,
              {{CL_DEVICE_VERSION, text(version)}, {CL_DRIVER_VERSION, text(driver_version)}}),
          .extensions = "cl_khr_subgroups"};
}

inline Gpu embedded(bool has_int64, bool has_compiler) {
  return {.platform = "Embedded",
          .answers = gpu_answers("Small GPU", 1, 256, 16,
                                 {{CL_DEVICE_PROFILE, text("EMBEDDED_PROFILE")},
                                  {CL_DEVICE_COMPILER_AVAILABLE, bytes_of<cl_bool>(has_compiler)}}),
          .extensions = has_int64 ? "cles_khr_int64" : "",
          .prelude = has_int64 ? "" : "#pragma GCC poison long ulong\n",
          .kernel_group_items = 256};
}

inline std::map<std::string, Gpu, std::less<>> all_gpus() {
  return {
      {"mi300x", amd("gfx942:sramecc+:xnack-", 304, 64, takes_flat_group_size)},
      {"rx9070xt", amd("gfx1201", 32, 32, takes_flat_group_size)},
      // With a compiler that passes over the attribute.
      {"rx580", amd("Ellesmere", 36, 64, "")},
      {"a770",
       with_xmx<3>(intel("Intel(R) Arc(TM) A770 Graphics", 512, 64, 0x030dc008), {8, 16, 32})},
      {"b580",
       with_xmx<2>(intel("Intel(R) Arc(TM) B580 Graphics", 160, 128, 0x05004000), {16, 32})},
      {"uhd630", intel("Intel(R) UHD Graphics 630", 23, 64, 0x02408009)},
      {"adreno660", adreno("OpenCL 2.0 Adreno(TM) 660", "OpenCL 2.0 Compiler E031.38.01.08")},
      {"adreno730", adreno("OpenCL 3.0 Adreno(TM) 730", "OpenCL 3.0 Compiler E031.38.11.04")},
      {"mali",
       {.platform = "ARM Platform",
        .answers = gpu_answers("Mali-T860", 4, 256, 32),
        .kernel_group_items = 64}},
      {"m1",
       {.platform = "Apple",
        .answers = gpu_answers("Apple M1", 8, 256, 32),
        .kernel_group_items = 256,
        .is_apple = true}},
      {"embedded", embedded(true, true)},
      {"embedded-no-int64", embedded(false, true)},
      {"embedded-no-compiler", embedded(true, false)},
  };
}

}  // namespace weft::test::imitation
