#include "program/launch_shapes.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "base/checked.hpp"
#include "base/path.hpp"
#include "base/system.hpp"
#include "program/driver.hpp"
#include "program/schedule.hpp"
#include "program/workers.hpp"

namespace weft::program {
namespace {

/// The driver's name for the code of a launch, as "64-1-1-goffs0-smallgrid".
std::string shape_name(const geometry::Piece& piece, const device::Quirks& quirks) {
  const auto& [global, local, launches] = piece.range;
  return fmt::format("{}-{}-{}{}{}", local[0], local[1], local[2],
                     piece.offset == std::array<std::size_t, 3>{} ? "-goffs0" : "",
                     std::ranges::max(global.sizes) < quirks.small_grid_items ? "-smallgrid" : "");
}

/// The shapes in which the launches would run each program's copy of the kernel.
using Shapes = std::map<const DeviceProgram*, std::set<std::string>>;

Shapes plan_shapes(KernelState& kernel, std::size_t index, std::span<const LaunchShape> launches) {
  const device::Quirks& quirks = kernel.program->context->devices[index].state()->quirks;
  const std::lock_guard lock{kernel.mutex};
  Shapes shapes;
  for (const LaunchShape& launch : launches) {
    const auto* groups = std::get_if<GridBlock>(&launch.geometry);
    std::size_t bytes = groups != nullptr ? groups->shared_bytes : 0;
    for (const RawLocal& local : launch.locals) bytes += local.count * local.type.stride();
    const std::vector<Argument> arguments(launch.locals.begin(), launch.locals.end());
    const Schedule& planned = schedule(kernel, index, launch.geometry, arguments, bytes);
    const auto& remainder = kernel.devices[index].remainder;
    const bool is_remainder = remainder && planned.substitute == &remainder->kernel;
    for (const geometry::Piece& piece : planned.pieces) {
      shapes[is_remainder ? &remainder->program : &kernel.program->devices[index]].insert(
          shape_name(piece, quirks));
    }
  }
  return shapes;
}

std::filesystem::path file_in(const device::DriverCache& cache, const FolderBinary& binary,
                              const FolderBinary::Kernel& kernel, std::string_view shape) {
  return cache.directory / base::to_path(binary.folder + kernel.path_for(shape));
}

void add_launch_code(const Target& target, const DeviceProgram& program, const std::string& symbol,
                     const std::set<std::string>& shapes) {
  if (target.device.state()->quirks.binary_spoils_variables &&
      reports_variables(program.handle, target.device)) {
    return;
  }
  const std::string binary = fetch_binary(target, program.handle);
  const FolderBinary parsed = FolderBinary::parse(binary).value_or(FolderBinary{});
  const auto kernel = std::ranges::find_if(parsed.kernels, [&](const FolderBinary::Kernel& one) {
    return !one.paths.empty() && kernel_prefix(one.paths[0]) == "/" + symbol + "/";
  });
  if (kernel == parsed.kernels.end()) return;

  for (const std::string& shape : shapes) {
    const auto file = file_in(launch_cache_of(target.device), parsed, *kernel, shape);
    if (base::status_of(file).exists()) continue;
    const Job job{Job::Kind::launch_code, shape, program.flags, with_only(binary, parsed, *kernel)};
    const auto code = Workers::of(target.context).run(target, job);
    // The worker shares the driver's folder, unless that is temporary.
    if (!code || code->binary.empty() || base::status_of(file).exists()) continue;
    std::error_code reported_below;
    create_directory(file.parent_path(), reported_below);
    try {
      base::replace_file(file, code->binary, file);
    } catch (const FileError& error) {
      target.context.log.info("'{}' will be compiled at its launch: {}", symbol, error.what());
    }
  }
}

/// Whether launches have code of their own. A workaround may have put an end to that.
bool compiles_at_launch(const Device& device) {
  const auto& [name, value] = device.state()->workarounds.for_faulty_groups;
  return !launch_cache_of(device).directory.empty() &&
         (name == nullptr || base::environment(name) != value);
}

}  // namespace

std::vector<RawLocal> locals_among(std::span<const Argument> arguments) {
  std::vector<RawLocal> locals;
  for (const Argument& argument : arguments) {
    if (const auto* local = std::get_if<RawLocal>(&argument.value)) locals.push_back(*local);
  }
  return locals;
}

std::optional<Geometry> geometry_to_prepare(const Device& device, const Geometry& geometry) {
  const device::Quirks& quirks = device.state()->quirks;
  if (quirks.launch_cache == nullptr)
    return std::holds_alternative<Items>(geometry) ? std::optional{geometry} : std::nullopt;
  const auto* groups = std::get_if<GridBlock>(&geometry);
  if (groups == nullptr || groups->grid.empty() || groups->block.empty()) return geometry;
  GridBlock least = *groups;
  for (unsigned d = 0; d < 3; ++d) {
    const std::size_t large = base::ceil_div(quirks.small_grid_items, least.block[d]);
    least.grid.sizes[d] = least.grid[d] >= large ? large : 1;
  }
  return least;
}

void prepare_launches(const Kernel& kernel, const Device& device,
                      std::span<const LaunchShape> launches) {
  KernelState& state = *kernel.state();
  const Target target{*state.program->context, device};
  const std::size_t index = target.context.index_of(device);
  const Shapes shapes = plan_shapes(state, index, launches);
  if (!compiles_at_launch(device) || Workers::of(target.context).limit(device) == 0) return;
  const Signature& signature = *state.devices[index].signature;
  for (const auto& [program, names] : shapes)
    add_launch_code(target, *program, signature.symbol.empty() ? signature.name : signature.symbol,
                    names);
}

std::string compile_launch_code(const Target& target, const Job& job) {
  const device::DriverCache cache = launch_cache_of(target.device);
  std::string binary = job.binary;
  unshare_folder(cache, binary);
  const auto parsed = FolderBinary::parse(binary);
  const cl::Program program = load_binary(target, binary, job.flags);
  if (!parsed || program.get() == nullptr) throw Error{"the driver refused the binary"};
  base::set_environment(cache.shape_variable, job.text);
  fetch_binary(target, program);
  return base::read_file(file_in(cache, *parsed, parsed->kernels.at(0), job.text),
                         cache::entry_format.max_bytes);
}

}  // namespace weft::program
