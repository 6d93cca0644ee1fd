#include <algorithm>

#include <weft/occupancy.hpp>
#include <weft/planners.hpp>

#include "commands.hpp"
#include "compile.hpp"
#include "json.hpp"
#include "output.hpp"

namespace weft::cli {
namespace {

using geometry::Occupancy;

/// A range of up to this many is over too soon for its groups to matter.
constexpr std::size_t few_items = 1 << 16;

struct PlanRequest {
  std::string file, kernel, profile;
  std::optional<std::string> items, at_least, grid, block;
  std::optional<std::size_t> registers, local_bytes;
  CompileOptions compile;
};

struct LaunchPlan {
  geometry::DeviceLimits device{};
  geometry::KernelLimits kernel{};
  /// Empty if only a block was asked about.
  geometry::Pieces pieces{};
  Extent block{};
  std::optional<Occupancy> occupancy{};
  std::optional<geometry::Waves> waves{};
  std::vector<geometry::Saving> savings{};
};

std::size_t count_items(const Extent& extent) {
  return extent[0] * extent[1] * extent[2];
}

Extent count_groups(const NDRange& range) {
  Extent grid = range.global;
  for (unsigned d = 0; d < 3; ++d) grid.sizes[d] /= range.local[d];
  return grid;
}

std::string percent(double fraction) {
  return fmt::format("{:.3g}%", 100 * fraction);
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

Geometry geometry_to_plan(const PlanRequest& request) {
  const int forms = (request.items ? 1 : 0) + (request.at_least ? 1 : 0) + (request.grid ? 1 : 0);
  if (forms > 1 || (request.grid && !request.block)) {
    throw UsageError{"give at most one of --items N, --at-least N, and --grid N with --block N"};
  }
  if (request.block) {
    const Block block{parse_extent(*request.block, "--block")};
    if (block.empty()) throw UsageError{"--block needs at least one work-item"};
    if (request.items)
      throw UsageError{"--items plans its own block", "try --at-least with --block"};
    if (request.at_least) {
      return geometry::cover_tiles(parse_extent(*request.at_least, "--at-least"), block, block);
    }
    return GridBlock{request.grid ? Grid{parse_extent(*request.grid, "--grid")} : Grid{1}, block};
  }
  if (request.items) return Items{parse_extent(*request.items, "--items")};
  return AtLeast{request.at_least ? parse_extent(*request.at_least, "--at-least")
                                  : Extent{1 << 30}};
}

Kernel kernel_to_plan(const Common& common, const PlanRequest& request) {
  const Program program = request.compile.build(request.compile.context(common), request.file);
  print_diagnostics(program.record().diagnostics, stderr);
  if (!request.kernel.empty()) return program.kernel(request.kernel);
  if (program.signatures().size() == 1) return program.kernel(program.signatures()[0].name);
  std::string names;
  for (const Signature& signature : program.signatures()) names += " " + signature.name;
  throw UsageError{
      fmt::format("{} has {}", request.file, counted(program.signatures().size(), "kernel")),
      names.empty() ? "" : "name one of:" + names};
}

geometry::KernelLimits limits_to_plan(const Common& common, const PlanRequest& request) {
  geometry::KernelLimits limits{.name = "the kernel", .awareness = geometry::Awareness::global_id};
  if (!request.file.empty()) limits = kernel_to_plan(common, request).limits();
  if (!request.profile.empty()) {
    // These hold for the device that compiled it, not for the one described.
    limits.max_group_items = limits.max_block_items = geometry::unlimited;
    limits.preferred_multiple = 1;
    limits.registers = 0;
  }
  limits.registers = request.registers.value_or(limits.registers);
  limits.local_memory_bytes +=
      std::min(request.local_bytes.value_or(0), geometry::unlimited - limits.local_memory_bytes);
  return limits;
}

geometry::DeviceLimits device_to_plan(const Common& common, const PlanRequest& request) {
  if (request.profile.empty()) return common.device().limits();
  try {
    return geometry::profile(request.profile);
  } catch (const InvalidArgument& error) {
    throw UsageError{error.what()};
  }
}

LaunchPlan make_launch_plan(const Common& common, const PlanRequest& request) {
  Geometry geometry = geometry_to_plan(request);
  LaunchPlan plan{device_to_plan(common, request), limits_to_plan(common, request)};
  const bool has_range = request.items || request.at_least || request.grid;
  if (!has_range && !request.block && plan.kernel.required_block) {
    geometry = GridBlock{Grid{1}, Block{*plan.kernel.required_block}};
  }
  plan.pieces = geometry::plan_pieces(geometry, plan.device, plan.kernel);
  if (plan.pieces.count == 0) throw UsageError{"a range of size zero needs no launch"};
  const NDRange largest = plan.pieces.boxes[0].range;
  if (!has_range) plan.pieces.count = 0;

  plan.block = largest.local;
  const std::size_t block_items = count_items(plan.block);
  plan.occupancy = geometry::occupancy(block_items, plan.device, plan.kernel);
  if (plan.occupancy && plan.occupancy->blocks_per_unit > 0 && has_range) {
    plan.waves = geometry::count_waves(count_items(count_groups(largest)),
                                       plan.occupancy->blocks_per_unit, plan.device);
  }
  for (geometry::KernelLimits leaner = plan.kernel; plan.savings.size() < 3;) {
    const auto saving = geometry::next_saving(block_items, plan.device, leaner);
    if (!saving) break;
    plan.savings.push_back(*saving);
    leaner.registers = saving->registers;
    leaner.local_memory_bytes = saving->local_memory_bytes;
  }
  return plan;
}

/// Why the block is what it is.
std::string describe_block(const LaunchPlan& plan, const PlanRequest& request) {
  if (request.block) return "as given";
  if (plan.kernel.required_block) return "from reqd_work_group_size";
  const geometry::DeviceLimits& device = plan.device;
  if (request.items && plan.pieces.count == 1 && count_items(plan.block) < device.warp_width &&
      count_items(plan.pieces.boxes[0].range.global) > few_items) {
    return "small, as it has to divide the range; try a bounds check and --at-least";
  }
  std::string reasons = device.is_cpu ? "planned as a long vector loop, with groups for every core"
                                      : "planned to fill warps, with blocks for every unit";
  if (plan.block.dimensions > 1) {
    reasons += plan.kernel.strided ? "; narrow, as the kernel strides through memory along x"
                                   : "; wide along x, so that neighbours share cache lines";
  }
  if (device.is_cpu && plan.kernel.private_arrays) reasons += "; small, for its private arrays";
  if (request.items && plan.pieces.count == 1) reasons += "; it has to divide the range";
  return reasons;
}

void print_line(std::string_view label, const std::string& text) {
  print("{:<12}{}\n", label, text);
}

void print_launches(const LaunchPlan& plan) {
  for (const geometry::Piece& piece : plan.pieces) {
    Extent offset = piece.range.global;
    offset.sizes = piece.offset;
    const bool is_first = &piece == plan.pieces.begin();
    print_line(
        is_first ? "Launch" : "  then",
        fmt::format("grid {} of block {}: {} work-items{}", to_string(count_groups(piece.range)),
                    to_string(piece.range.local), to_string(piece.range.global),
                    is_first ? "" : " from " + to_string(offset)));
  }
  if (plan.pieces.count > 1) {
    print_line(
        "",
        plan.kernel.awareness == geometry::Awareness::geometry
            ? "no good block divides the range, so a remainder kernel runs it in pieces"
            : "no good block divides the range, so it runs in pieces if the kernel cannot tell");
  }
}

void print_occupancy(const LaunchPlan& plan) {
  if (!plan.occupancy) {
    print_line("Occupancy", "unknown: the driver does not say what a compute unit holds");
    print_line("", "try --profile with a similar GPU");
    return;
  }
  const Occupancy& occupancy = *plan.occupancy;
  if (!plan.device.unit) {
    print_line("Occupancy", "1 block on each core; registers and local memory do not limit a CPU");
    return;
  }
  print_line("Occupancy", fmt::format("{} on each unit, {} of {} warps: {}, limited by {}",
                                      counted(occupancy.blocks_per_unit, "block"),
                                      occupancy.warps_per_unit, plan.device.unit->max_warps,
                                      percent(occupancy.fraction), to_string(occupancy.limiter)));
  const auto blocks = [](std::size_t count) {
    return count == geometry::unlimited ? std::string{"any"} : std::to_string(count);
  };
  print_line("",
             fmt::format("blocks that fit: {} by warps, {} by block slots, {} by registers, {} "
                         "by local memory",
                         blocks(occupancy.by_warps), blocks(occupancy.by_blocks),
                         plan.kernel.registers == 0 ? "unknown" : blocks(occupancy.by_registers),
                         blocks(occupancy.by_local_memory)));
  if (occupancy.blocks_per_unit == 0) {
    const bool smaller_fits = geometry::occupancy(1, plan.device, plan.kernel)->blocks_per_unit > 0;
    print_line("", smaller_fits ? "this block cannot launch: try a smaller one"
                                : "no block can launch: the kernel has to use less");
  }
  if (plan.savings.empty())
    print_line("To gain", "nothing from fewer registers or less local memory");
  for (const geometry::Saving& saving : plan.savings) {
    std::string needs;
    if (saving.registers < plan.kernel.registers) needs = counted(saving.registers, "register");
    if (saving.local_memory_bytes < plan.kernel.local_memory_bytes) {
      needs += fmt::format("{}{} bytes of local memory", needs.empty() ? "" : " and ",
                           saving.local_memory_bytes);
    }
    print_line(
        &saving == plan.savings.data() ? "To gain" : "",
        fmt::format("{} ({}) with at most {}", counted(saving.occupancy.blocks_per_unit, "block"),
                    percent(saving.occupancy.fraction), needs));
  }
}

void print_launch_plan(const LaunchPlan& plan, const PlanRequest& request) {
  const geometry::DeviceLimits& device = plan.device;
  const geometry::KernelLimits& kernel = plan.kernel;
  print_line("Device",
             fmt::format("{}: {}, {} of {}", device.name,
                         counted(device.compute_units, device.is_cpu ? "core" : "compute unit"),
                         device.is_cpu ? "vectors" : "warps", device.warp_width));
  print_line("Kernel", fmt::format("{}{}, {} bytes of local memory",
                                   request.file.empty() ? "" : kernel.name + ": ",
                                   kernel.registers == 0 ? "registers unknown"
                                                         : counted(kernel.registers, "register"),
                                   kernel.local_memory_bytes));
  print_line("Block", fmt::format("{}, {}", to_string(plan.block), describe_block(plan, request)));
  print_launches(plan);
  print_occupancy(plan);
  if (plan.waves) {
    print_line("Waves", fmt::format("{}, the last {} full", plan.waves->count,
                                    percent(plan.waves->last_fraction)));
  }
}

/// What is unknown is null.
Json occupancy_json(const std::optional<Occupancy>& occupancy) {
  if (!occupancy) {
    return {{"blocks_per_unit", nullptr},
            {"warps_per_unit", nullptr},
            {"occupancy", nullptr},
            {"limiter", nullptr}};
  }
  std::string limiter{to_string(occupancy->limiter)};
  std::ranges::replace(limiter, ' ', '_');
  return {{"blocks_per_unit", occupancy->blocks_per_unit},
          {"warps_per_unit", occupancy->warps_per_unit},
          {"occupancy", occupancy->fraction},
          {"limiter", limiter}};
}

Json usage_json(std::size_t registers, std::size_t local_bytes,
                const std::optional<Occupancy>& occupancy) {
  Json object{{"registers", registers == 0 ? Json{} : Json(registers)},
              {"local_memory_bytes", local_bytes}};
  object.update(occupancy_json(occupancy));
  return object;
}

Json launch_plan_json(const LaunchPlan& plan) {
  Json object{{"device", plan.device.name},
              {"compute_units", plan.device.compute_units},
              {"block", extent_json(plan.block)}};
  object.update(usage_json(plan.kernel.registers, plan.kernel.local_memory_bytes, plan.occupancy));
  object["waves"] = plan.waves ? Json(plan.waves->count) : Json{};
  object["last_wave"] = plan.waves ? Json(plan.waves->last_fraction) : Json{};
  object["launches"] = object["savings"] = Json::array();
  for (const geometry::Piece& piece : plan.pieces) {
    Extent offset = piece.range.global;
    offset.sizes = piece.offset;
    object["launches"].push_back({{"offset", extent_json(offset)},
                                  {"global", extent_json(piece.range.global)},
                                  {"local", extent_json(piece.range.local)}});
  }
  for (const geometry::Saving& saving : plan.savings) {
    object["savings"].push_back(
        usage_json(saving.registers, saving.local_memory_bytes, saving.occupancy));
  }
  return object;
}

}  // namespace

void add_plan_command(Command& tool) {
  const auto request = std::make_shared<PlanRequest>();
  std::string profiles;
  for (const std::string& name : geometry::profile_names()) profiles += " " + name;
  Command command =
      tool.subcommand("plan", "Explain a launch's groups and occupancy",
                      "  weft plan blur.cl blur --items 1920,1080\n"
                      "  weft plan --profile a100 --block 256 --registers 48 --local-mem 49152\n"
                      "\n"
                      "Profiles:" +
                          profiles);
  command.option("file", request->file, "FILE", "A program; without it, the numbers stand alone")
      .option("kernel", request->kernel, "NAME", "The kernel in it, if it has several")
      .option("--profile", request->profile, "NAME", "Plan for this GPU, which need not be there")
      .option("--items", request->items, "X[,Y[,Z]]", "Exactly this many work-items")
      .option("--at-least", request->at_least, "X[,Y[,Z]]", "This many, padded to whole groups")
      .option("--grid", request->grid, "X[,Y[,Z]]", "This many groups, as in CUDA")
      .option("--block", request->block, "X[,Y[,Z]]", "The work-items of each group")
      .option("--registers", request->registers, "COUNT", "The registers of each work-item")
      .option("--local-mem,--shared", request->local_bytes, "BYTES",
              "Local memory for each group, besides what the kernel declares");
  request->compile.add_to(command);
  command.action([request](const Common& common) {
    const LaunchPlan plan = make_launch_plan(common, *request);
    if (common.json) {
      print_json(launch_plan_json(plan));
    } else {
      print_launch_plan(plan, *request);
    }
    return done;
  });
}

}  // namespace weft::cli
