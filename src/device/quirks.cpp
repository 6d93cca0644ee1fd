// The only file that knows vendors and drivers by name.
#include "device/quirks.hpp"

#include <algorithm>
#include <charconv>

#include "base/path.hpp"
#include "base/platform.hpp"
#include "base/system.hpp"
#include "base/text.hpp"

namespace weft::device {
namespace {

/// By the rules of lib/CL/pocl_cache.c, without its last resort, which is shared among users.
DriverCache pocl_cache() {
  const bool kept = base::environment("POCL_KERNEL_CACHE").value_or("1").starts_with('1');
  const std::string leaf = kept ? "/pocl/kcache" : "/pocl/uncached";
  DriverCache cache{.is_temporary = !kept,
                    .variable = "POCL_CACHE_DIR",
                    .shape_variable = "POCL_BINARY_SPECIALIZE_WG"};
  if (const auto chosen = base::environment("POCL_CACHE_DIR")) {
    cache.directory = base::to_path(*chosen);
  } else if (base::is_windows) {
    if (const auto local = base::environment("LOCALAPPDATA"))
      cache.directory = base::to_path(*local) / "pocl";
  } else if (const auto xdg = base::environment("XDG_CACHE_HOME")) {
    cache.directory = base::to_path(*xdg + leaf);
  } else if (const auto home = base::environment("HOME")) {
    cache.directory = base::to_path(*home + "/.cache" + leaf);
  }
  return cache;
}

int pocl_major_version(const PlatformInfo& platform) {
  const std::string text = base::lowercase(platform.version);  // "OpenCL 3.0 PoCL 7.1 Linux, ..."
  const std::size_t name = text.find("pocl ");
  int major = 0;
  if (name != std::string::npos)
    std::from_chars(text.data() + name + 5, text.data() + text.size(), major);
  return major;
}

/// PoCL runs a group as loops over its work-items. Each setting mends one fault of those loops.
Workarounds pocl_workarounds(const DeviceInfo& device) {
  if (device.type != DeviceType::cpu) return {};
  // They are marked as parallel, so LLVM gathers strided accesses into interleaved groups with no
  // regard for their order within one work-item.
  Workarounds all{.llvm_option = "-enable-interleaved-mem-accesses=false",
                  .without_llvm = {"POCL_WORK_GROUP_METHOD", "loops"},
                  .replaces_vector_math = true};
  // Where a barrier is conditional, the first work-item is peeled off. Code that is specialised for
  // a width of 1 then runs a second. A group of one work-item has no loops before version 7.
  all.for_faulty_groups = {"POCL_WORK_GROUP_SPECIALIZATION", "0"};
  all.is_faulty = [](const Extent& group, bool may_have_barriers) {
    return may_have_barriers && group[0] == 1 && group[1] * group[2] > 1;
  };
  if (pocl_major_version(device.platform) >= 7) {
    // It gives any kernel's loops barriers of its own,
    all.is_faulty = [](const Extent& group, bool) { return group[0] == 1; };
    // and repeats a load after a barrier rather than keep its value.
    all.always = {"POCL_PREGION_VALUE_REMAT", "0"};
  } else {
    // LLVM moves a local array's address into a static function that always gets it, and PoCL gives
    // a group its own copy only within the kernel.
    all.inlines_functions = true;
  }
  return all;
}

/// The driver's version ends as in "Compiler E031.38.11.04", whose fields have two digits each.
bool has_early_adreno_compiler(const DeviceInfo& device) {
  constexpr std::string_view first_sound = "E031.38.11";
  const std::size_t start = device.driver_version.find("E031.");
  return start != std::string::npos && device.driver_version.substr(start) < first_sound;
}

bool is_in_mixed_case(std::string_view name) {
  const auto has_letter_of = [&](char first, char last) {
    return std::ranges::any_of(name,
                               [=](char letter) { return letter >= first && letter <= last; });
  };
  return has_letter_of('a', 'z') && has_letter_of('A', 'Z');
}

constexpr Quirks quirk_table[] = {
    {.platform = "NVIDIA CUDA",
     .code_variables = "CUDA_FORCE_PTX_JIT CUDA_DISABLE_PTX_JIT NVVM_ __NVVM_",
     .loaded_compilers =
         base::is_windows
             ? "nvvm64.dll nvvm70.dll nvptxJitCompiler64.dll nvgpucomp64.dll"
             : "libnvidia-nvvm.so.4 libnvidia-nvvm70.so.4 libnvidia-ptxjitcompiler.so.1",
     .build_flag = "-cl-nv-verbose",  // Puts registers and spills in the log.
     .inline_ptx = true,
     .forward_progress_on = DeviceType::gpu,
     .arg_info_needs_parameters = true,
     .has_costly_events = true,
     .polls_busy_queues = true,
     .cache_hides_resources = true,
     .understates_group_size = true,
     .local_memory_slack_bytes = 4,
     // The driver gets past CUDA's 65535 by several launches, whose offsets have to fit in an int.
     .max_groups = {0x7fffffff, 1 << 21, 1 << 25},
     .max_shown_global_size = 0x7fffffff},
    {.platform = "Portable Computing Language",
     .alias = "pocl",
     .code_variables = "POCL_",
     .harmless_variables = "POCL_AFFINITY POCL_CACHE_DIR POCL_CPU_MAX_CU_COUNT POCL_DEBUG "
                           "POCL_DEVICES POCL_KERNEL_CACHE POCL_MAX_PTHREAD_COUNT "
                           "POCL_MEMORY_LIMIT POCL_SIGFPE_HANDLER POCL_TRACING "
                           "POCL_WORK_GROUP_SPECIALIZATION",  // It only chooses among kept code.
     .builtin_prefix = "_cl_",
     .launch_cache = pocl_cache,
     .find_workarounds = pocl_workarounds,
     .forward_progress_on = DeviceType::cpu,  // A thread takes a group from start to end.
     .binary_spoils_variables = true,
     .barrier_cancels_earlier = true,
     .lacks_images_over_slices = true,
     .crashes_on_lone_buffer_image = true,
     .launches_hold_only_buffers = true,
     .has_slow_command_buffers = true,
     .least_cpu_vector_width = base::is_arm64 ? 4 : 1,  // It does not count NEON.
     .small_grid_items = 65'535},
    {.platform = "Graphics",  // Intel's GPUs, as in "Intel(R) OpenCL HD Graphics".
     .code_variables = "IGC_ NEO_ NEOReadDebugKeys InjectInternalBuildOptions "
                       "InjectApiBuildOptions OverrideDefaultFP64Settings",
     .harmless_variables = "NEO_CACHE_ NEO_LOCAL_MEMORY_ALLOCATION_MODE cl_cache_dir",
     .debug_keys_variable = "NEOReadDebugKeys",
     .configuration_files = "igdrcl.config neo.config",
     .loaded_compilers = base::is_windows
                             ? "igc64.dll igdfcl64.dll opencl-clang64.dll"
                             : "libigc.so.1|libigc.so.2 libigdfcl.so.1|libigdfcl.so.2"},
    {.platform = "Intel",
     .code_variables = "CL_CONFIG_ VOLCANO_",
     .harmless_variables = "CL_CONFIG_TBB_ CL_CONFIG_CPU_TBB_ CL_CONFIG_LOG_FILE",
     .configuration_files = "$ORIGIN/cl.cfg",
     .loaded_compilers = base::is_windows ? "common_clang64.dll" : "",
     .has_slow_command_buffers = true},
    {.platform = "AMD Accelerated Parallel Processing",
     .code_variables = "AMD_OCL_BUILD_OPTIONS AMD_OCL_LINK_OPTIONS AMD_OCL_SC_LIB "
                       "AMD_COMGR_DRIVER_OPTIONS GPU_ENABLE_LC GPU_ENABLE_WAVE32_MODE "
                       "GPU_ENABLE_WGP_MODE GPU_MAX_WORKGROUP_SIZE HSA_OVERRIDE_GFX_VERSION "
                       "HSA_XNACK",
     .loaded_compilers = base::is_windows ? "amd_comgr.dll|amd_comgr_2.dll|amd_comgr_3.dll"
                                          : "libamd_comgr.so.1|libamd_comgr.so.2|libamd_comgr.so.3",
     .overstates_variables = true,
     .group_range_attribute = "amdgpu_flat_work_group_size",
     .max_global_items = 0xffffffff},
    {.platform = "Apple", .has_faulty_rect_transfers = true, .cannot_upload_constants = true},
    {.platform = "QUALCOMM", .has_faulty_sub_groups = has_early_adreno_compiler},
    {.platform = "rusticl",
     .code_variables = "RUSTICL_CL_VERSION RUSTICL_DEBUG RUSTICL_FEATURES CLC_DEBUG NIR_SKIP "
                       "LP_NATIVE_VECTOR_WIDTH GALLIVM_PERF GALLIUM_OVERRIDE_CPU_CAPS AMD_DEBUG "
                       "INTEL_DEBUG INTEL_PRECISE_TRIG",
     .build_flag = "-DWEFT_CONSECUTIVE_SUB_GROUPS",  // It has no macro of its own to be known by.
     .breaks_long_loops_on = DeviceType::cpu,
     .lacks_images_over_slices = true,
     .has_unsafe_finish = true},
    {.platform = "OpenCLOn12",
     .loaded_compilers = "clon12compiler.dll dxil.dll",
     .is_layered = true},
    {.platform = "Clover", .code_variables = "CLOVER_"},
    {.platform = "clvk", .code_variables = "CLVK_CLSPV_ CLVK_SPIRV_", .is_layered = true},
    {.platform = "Oclgrind",
     .code_variables = "OCLGRIND_BUILD_OPTIONS OCLGRIND_INTERACTIVE",
     .is_simulator = true},
    {},
};

}  // namespace

const Quirks& find_quirks(const PlatformInfo& platform) {
  return *std::ranges::find_if(quirk_table, [&](const Quirks& row) {
    return platform.name.find(row.platform) != std::string::npos;
  });
}

bool is_compiler_library(std::string_view name) {
  constexpr std::string_view marks[] = {"llvm",    "clang",   "liblld",    "spirv", "compiler",
                                        "libigc",  "libiga",  "libigdfcl", "comgr", "nvvm",
                                        "gpucomp", "gallium", "oclgrind"};
  const std::string lower = base::lowercase(name);
  return std::ranges::any_of(
      marks, [&](std::string_view mark) { return lower.find(mark) != std::string::npos; });
}

std::vector<KeyPart> code_environment(const Quirks& quirks) {
  const auto included = base::split(quirks.code_variables, ' ');
  const auto excluded = base::split(quirks.harmless_variables, ' ');
  const bool reads_debug_keys = !quirks.debug_keys_variable.empty() &&
                                base::environment(std::string{quirks.debug_keys_variable}.c_str());
  std::vector<KeyPart> parts;
  for (const auto& variable : base::whole_environment()) {
    const auto is_prefix = [name = variable.first](std::string_view text) {
      // Windows ignores the case of a variable's name.
      return base::is_windows ? base::lowercase(name).starts_with(base::lowercase(text))
                              : name.starts_with(text);
    };
    const bool counts = std::ranges::any_of(included, is_prefix) ||
                        (reads_debug_keys && is_in_mixed_case(variable.first));
    if (counts && std::ranges::none_of(excluded, is_prefix)) {
      parts.push_back({"environment " + std::string{variable.first}, std::string{variable.second}});
    }
  }
  std::ranges::sort(parts, {}, &KeyPart::name);
  return parts;
}

}  // namespace weft::device
