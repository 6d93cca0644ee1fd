#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include <weft/build_record.hpp>
#include <weft/device.hpp>

#include <weft/limits.hpp>

namespace weft::device {

/// A cache that a driver keeps for itself.
struct DriverCache {
  /// Empty if it is not known.
  std::filesystem::path directory{};
  /// Whether the driver deletes a program's files when the program is released.
  bool is_temporary = false;
  /// The environment variable that moves it.
  std::string_view variable{};
  /// Names a shape of launch that every kernel is compiled for when a binary is fetched. The driver
  /// may keep the first value that it sees for the life of the process.
  const char* shape_variable = nullptr;
};

/// The settings that keep a driver's compiler from its known faults. See workarounds.hpp.
struct Workarounds {
  struct Variable {
    const char* name = nullptr;
    const char* value = nullptr;
  };
  Variable always{};
  /// An option of the driver's LLVM, and what stands in for it if that LLVM cannot be reached.
  const char* llvm_option = nullptr;
  Variable without_llvm{};
  /// A setting that costs speed, and is needed only by some work-groups.
  bool (*is_faulty)(const Extent& group, bool may_have_barriers) = nullptr;
  Variable for_faulty_groups{};
  /// Whether `<weft/common/independent_components.cl>` has to replace some of its vector functions.
  bool replaces_vector_math = false;
  /// Whether the static functions of a program with local variables have to be inlined.
  bool inlines_functions = false;
  /// Under Wine the host's driver sees none of this program's settings. What needs a variable that
  /// Wine was not started with is then refused.
  bool is_out_of_reach = false;
  /// Stands in for `llvm_option` there: no access is strided if the work-item's id is opaque.
  bool hides_work_item_ids = false;
  /// Digests of the text that these add to programs, as parts of a key.
  std::vector<KeyPart> added_text{};
};

/// How one driver differs from the specification, or what it offers without saying so.
struct Quirks {
  /// Part of the platform's name. The row for all other drivers has none.
  std::string_view platform{};
  /// A name that selects the driver, besides those that it gives itself.
  std::string_view alias{};
  /// The environment variables that can change generated code, and the exceptions among them.
  /// Both are lists of prefixes with spaces between them.
  std::string_view code_variables{};
  std::string_view harmless_variables{};
  /// While this variable is set, the driver also reads any other whose name is in mixed case.
  std::string_view debug_keys_variable{};
  /// The files of settings that it reads at its start, in the working folder or in `$ORIGIN`, its
  /// library's. Their lines are named like its variables.
  std::string_view configuration_files{};
  /// The compiler's libraries that it loads rather than links, with `|` between versions of one.
  std::string_view loaded_compilers{};
  /// Added to every build.
  std::string_view build_flag{};
  /// Its headers rename the built-in functions with macros that add this, and so rename a user's
  /// kernel or parameter of the same name.
  std::string_view builtin_prefix{};
  /// Set if the driver compiles again at launch, into its own cache, and its binaries are archives
  /// of folders there.
  DriverCache (*launch_cache)() = nullptr;
  /// Set if some of its devices or versions get valid kernels wrong.
  Workarounds (*find_workarounds)(const DeviceInfo& device) = nullptr;
  /// Set if some of its versions crash on sub-groups. Such a device counts as having none.
  bool (*has_faulty_sub_groups)(const DeviceInfo& device) = nullptr;
  /// It runs on another API, and so lists again the GPUs that have drivers of their own.
  bool is_layered = false;
  /// An interpreter or a software renderer, which any real device of its type outruns.
  bool is_simulator = false;
  bool inline_ptx = false;
  /// The type of its devices on which a group that has started runs to its end whatever others do.
  std::optional<DeviceType> forward_progress_on{};
  /// The type of its devices that silently leave a kernel's loops after 65535 rounds in all.
  std::optional<DeviceType> breaks_long_loops_on{};
  /// With -cl-kernel-arg-info, a program fails to build if one of its kernels has no parameters.
  bool arg_info_needs_parameters = false;
  /// A program whose binary has been fetched never initialises its variables.
  bool binary_spoils_variables = false;
  /// The size of a program's variables includes its constants and metadata, and so is never 0.
  bool overstates_variables = false;
  /// Its transfers of rectangles to, from and between buffers cannot be trusted.
  bool has_faulty_rect_transfers = false;
  /// It refuses to upload from memory that the host cannot write, such as a constant array.
  bool cannot_upload_constants = false;
  /// On an out-of-order queue, a barrier with a wait list lets later commands pass earlier
  /// barriers.
  bool barrier_cancels_earlier = false;
  /// An image over a sub-buffer cannot be made, or cannot be launched with.
  bool lacks_images_over_slices = false;
  /// A launch crashes if an image over a buffer is its only memory.
  bool crashes_on_lone_buffer_image = false;
  /// A launch retains neither its samplers nor its images over buffers.
  bool launches_hold_only_buffers = false;
  /// clFinish waits only if something was enqueued since the last clFlush. While it or a blocking
  /// transfer waits, other threads cannot wait for the queue's events.
  bool has_unsafe_finish = false;
  /// Asking for a launch's cl_event makes the launch markedly slower.
  bool has_costly_events = false;
  /// It enqueues a command buffer's launches one by one, which takes longer than doing that here.
  bool has_slow_command_buffers = false;
  /// Each question about an event polls the device, at several times the usual cost, until the
  /// driver has seen its queue's newest command complete.
  bool polls_busy_queues = false;
  /// Its binaries are PTX text, and if its own cache has their machine code, the log of a build
  /// does not give the kernels' registers.
  bool cache_hides_resources = false;
  /// CL_KERNEL_WORK_GROUP_SIZE is lower than what really launches.
  bool understates_group_size = false;
  /// Set if it compiles for groups of CL_DEVICE_MAX_WORK_GROUP_SIZE although the device has larger
  /// ones: the attribute that takes the least and the most work-items to compile a kernel for.
  std::string_view group_range_attribute{};
  /// On a CPU its code has vectors of at least this many floats, though it may report fewer.
  std::size_t least_cpu_vector_width = 1;
  /// CL_KERNEL_LOCAL_MEM_SIZE includes up to this many bytes that count against the limit only if
  /// the kernel has `local` arguments.
  std::size_t local_memory_slack_bytes = 0;
  std::array<std::size_t, 3> max_groups{geometry::unlimited, geometry::unlimited,
                                        geometry::unlimited};
  /// It refuses a launch that is longer than this along any dimension.
  std::size_t max_global_items = geometry::unlimited;
  /// Beyond this, get_global_size wraps around, although the launch and its ids are right.
  std::size_t max_shown_global_size = geometry::unlimited;
  /// As in DeviceLimits. Its code for such launches folds comparisons with larger ids away.
  std::size_t small_grid_items = 0;
};

const Quirks& find_quirks(const PlatformInfo& platform);

/// Whether a library that a driver links is, by its file's name, part of a compiler.
bool is_compiler_library(std::string_view name);

/// The driver's code-changing variables that are set now, sorted by name.
std::vector<KeyPart> code_environment(const Quirks& quirks);

}  // namespace weft::device
