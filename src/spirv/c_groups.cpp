#include <algorithm>

#include "base/text.hpp"
#include "spirv/c_writer.hpp"

// What work-items do together: barriers, copies and collective functions.
namespace weft::spirv {
namespace {

struct Collective {
  Op op;
  // After "sub_group_" or "work_group_"; $ stands for "reduce" or a kind of scan.
  std::string_view function;
  bool is_signed = false;
  // What a device needs beyond its plain group functions.
  const char* extension = nullptr;
};

constexpr const char* non_uniform_arithmetic = "cl_khr_subgroup_non_uniform_arithmetic";

constexpr Collective collectives[] = {
    {OpGroupAll, "all"},
    {OpGroupAny, "any"},
    {OpGroupBroadcast, "broadcast"},
    {OpGroupIAdd, "$_add"},
    {OpGroupFAdd, "$_add"},
    {OpGroupFMin, "$_min"},
    {OpGroupUMin, "$_min"},
    {OpGroupSMin, "$_min", true},
    {OpGroupFMax, "$_max"},
    {OpGroupUMax, "$_max"},
    {OpGroupSMax, "$_max", true},
    {OpGroupNonUniformElect, "elect", false, "cl_khr_subgroup_non_uniform_vote"},
    {OpGroupNonUniformAll, "non_uniform_all", false, "cl_khr_subgroup_non_uniform_vote"},
    {OpGroupNonUniformAny, "non_uniform_any", false, "cl_khr_subgroup_non_uniform_vote"},
    {OpGroupNonUniformAllEqual, "non_uniform_all_equal", false, "cl_khr_subgroup_non_uniform_vote"},
    {OpGroupNonUniformBroadcast, "non_uniform_broadcast", false, "cl_khr_subgroup_ballot"},
    {OpGroupNonUniformBroadcastFirst, "broadcast_first", false, "cl_khr_subgroup_ballot"},
    {OpGroupNonUniformBallot, "ballot", false, "cl_khr_subgroup_ballot"},
    {OpGroupNonUniformInverseBallot, "inverse_ballot", false, "cl_khr_subgroup_ballot"},
    {OpGroupNonUniformBallotBitExtract, "ballot_bit_extract", false, "cl_khr_subgroup_ballot"},
    {OpGroupNonUniformBallotBitCount, "ballot_$", false, "cl_khr_subgroup_ballot"},
    {OpGroupNonUniformBallotFindLSB, "ballot_find_lsb", false, "cl_khr_subgroup_ballot"},
    {OpGroupNonUniformBallotFindMSB, "ballot_find_msb", false, "cl_khr_subgroup_ballot"},
    {OpGroupNonUniformShuffle, "shuffle", false, "cl_khr_subgroup_shuffle"},
    {OpGroupNonUniformShuffleXor, "shuffle_xor", false, "cl_khr_subgroup_shuffle"},
    {OpGroupNonUniformShuffleUp, "shuffle_up", false, "cl_khr_subgroup_shuffle_relative"},
    {OpGroupNonUniformShuffleDown, "shuffle_down", false, "cl_khr_subgroup_shuffle_relative"},
    {OpGroupNonUniformIAdd, "non_uniform_$_add", false, non_uniform_arithmetic},
    {OpGroupNonUniformFAdd, "non_uniform_$_add", false, non_uniform_arithmetic},
    {OpGroupNonUniformIMul, "non_uniform_$_mul", false, non_uniform_arithmetic},
    {OpGroupNonUniformFMul, "non_uniform_$_mul", false, non_uniform_arithmetic},
    {OpGroupNonUniformSMin, "non_uniform_$_min", true, non_uniform_arithmetic},
    {OpGroupNonUniformUMin, "non_uniform_$_min", false, non_uniform_arithmetic},
    {OpGroupNonUniformFMin, "non_uniform_$_min", false, non_uniform_arithmetic},
    {OpGroupNonUniformSMax, "non_uniform_$_max", true, non_uniform_arithmetic},
    {OpGroupNonUniformUMax, "non_uniform_$_max", false, non_uniform_arithmetic},
    {OpGroupNonUniformFMax, "non_uniform_$_max", false, non_uniform_arithmetic},
    {OpGroupNonUniformBitwiseAnd, "non_uniform_$_and", false, non_uniform_arithmetic},
    {OpGroupNonUniformBitwiseOr, "non_uniform_$_or", false, non_uniform_arithmetic},
    {OpGroupNonUniformBitwiseXor, "non_uniform_$_xor", false, non_uniform_arithmetic},
    {OpGroupNonUniformLogicalAnd, "non_uniform_$_logical_and", false, non_uniform_arithmetic},
    {OpGroupNonUniformLogicalOr, "non_uniform_$_logical_or", false, non_uniform_arithmetic},
    {OpGroupNonUniformLogicalXor, "non_uniform_$_logical_xor", false, non_uniform_arithmetic},
};

bool is_sub_group_scope(const Writer& writer, Id scope) {
  const auto value =
      static_cast<spv::Scope>(writer.definitions.required_constant(scope, "a scope"));
  if (value != spv::Scope::Subgroup && value != spv::Scope::Workgroup) {
    fail("work-items can act together only as a group or a sub-group");
  }
  return value == spv::Scope::Subgroup;
}

// Semantics that are known only at run time get every fence.
std::string fence_flags(const Writer& writer, Id semantics) {
  using Mask = spv::MemorySemanticsMask;
  const std::uint64_t bits = writer.definitions.constant(semantics).value_or(~0U);
  const auto has = [&](Mask mask) { return (bits & static_cast<std::uint32_t>(mask)) != 0; };
  std::vector<std::string_view> flags;
  if (has(Mask::WorkgroupMemory)) flags.emplace_back("CLK_LOCAL_MEM_FENCE");
  if (has(Mask::CrossWorkgroupMemory | Mask::ImageMemory))
    flags.emplace_back("CLK_GLOBAL_MEM_FENCE");
  // Only read-write images need a fence, and they bring the language that has one.
  if (has(Mask::ImageMemory) && writer.features.contains("__opencl_c_read_write_images")) {
    flags.emplace_back("CLK_IMAGE_MEM_FENCE");
  }
  return flags.empty() ? "0" : base::join(flags, " | ");
}

/// `barrier` and `mem_fence` order global memory only as the work-item's own group sees it.
void widen_fence(Writer& writer, Id scope, Id semantics) {
  if (fence_flags(writer, semantics).find("GLOBAL") != std::string::npos) {
    write_device_fence(writer, scope);
  }
}

void write_collective(Writer& writer, const Instruction& instruction, const Collective& row) {
  const bool in_sub_group = is_sub_group_scope(writer, instruction[0]);
  writer.require(in_sub_group ? "cl_khr_subgroups" : "__opencl_c_work_group_collective_functions");
  if (row.extension) writer.require(row.extension);
  std::string function{row.function};
  std::size_t at = 1;
  if (const std::size_t mark = function.find('$'); mark != std::string::npos) {
    const auto kinds = row.op == OpGroupNonUniformBallotBitCount
                           ? std::array{"bit_count", "inclusive_scan", "exclusive_scan"}
                           : std::array{"reduce", "scan_inclusive", "scan_exclusive"};
    if (instruction[at] >= kinds.size()) refuse("a clustered or partitioned group operation");
    function.replace(mark, 1, kinds[instruction[at++]]);
  }
  std::vector<std::string> arguments;
  for (; at < instruction.size(); ++at) {
    const Id id = instruction[at];
    const Shape shape = writer.definitions.shape_of(id);
    if (!arguments.empty() && shape.is_vector()) {
      // The local id of a broadcast's source goes one dimension an argument.
      for (unsigned lane = 0; lane < shape.lanes; ++lane) {
        arguments.push_back(fmt::format("{}.s{}", writer.primary(id), lane));
      }
    } else {
      arguments.push_back(row.is_signed ? writer.signed_value(id) : writer.value(id));
    }
  }
  const std::string call = fmt::format("{}_group_{}({})", in_sub_group ? "sub" : "work", function,
                                       base::join(arguments, ", "));
  const Shape result = writer.definitions.shape(instruction.type);
  writer.assign(instruction, row.is_signed ? writer.from_signed(result, call) : call);
}

void write_async_copy(Writer& writer, const Instruction& copy) {
  if (is_sub_group_scope(writer, copy[0])) refuse("an asynchronous copy by a sub-group");
  for (const Id pointer : {copy[1], copy[2]}) {
    const std::string_view space = address_space(writer.definitions.storage_of(pointer));
    if (space != "global" && space != "local") {
      refuse(fmt::format("an asynchronous copy with {} memory", space));
    }
  }
  const bool is_strided = writer.definitions.constant(copy[4]) != 1U;
  writer.assign(
      copy, fmt::format("async_work_group_{}copy({}, {}, {}, {}{})", is_strided ? "strided_" : "",
                        writer.value(copy[1]), writer.value(copy[2]), writer.value(copy[3]),
                        is_strided ? writer.value(copy[4]) + ", " : "", writer.value(copy[5])));
}

void write_intel_shuffle(Writer& writer, const Instruction& shuffle, std::string_view suffix) {
  writer.require("cl_intel_subgroups");
  const std::string list = base::join(shuffle.operands, ", ",
                                      [&](Operand operand) { return writer.value(operand.word); });
  writer.assign(shuffle, fmt::format("intel_sub_group_shuffle{}({})", suffix, list));
}

}  // namespace

bool write_group_operation(Writer& writer, const Instruction& instruction) {
  switch (instruction.op) {
    case OpControlBarrier: {
      const bool in_sub_group = is_sub_group_scope(writer, instruction[0]);
      if (in_sub_group) writer.require("cl_khr_subgroups");
      widen_fence(writer, instruction[1], instruction[2]);
      writer.line(fmt::format("{}barrier({});", in_sub_group ? "sub_group_" : "",
                              fence_flags(writer, instruction[2])));
      widen_fence(writer, instruction[1], instruction[2]);
      return true;
    }
    case OpMemoryBarrier:
      writer.line(fmt::format("mem_fence({});", fence_flags(writer, instruction[1])));
      widen_fence(writer, instruction[0], instruction[1]);
      return true;
    case OpGroupAsyncCopy: write_async_copy(writer, instruction); return true;
    case OpGroupWaitEvents:
      writer.line(fmt::format("wait_group_events({}, {});", writer.signed_value(instruction[1]),
                              writer.value(instruction[2])));
      return true;
    case OpSubgroupShuffleINTEL: write_intel_shuffle(writer, instruction, ""); return true;
    case OpSubgroupShuffleDownINTEL: write_intel_shuffle(writer, instruction, "_down"); return true;
    case OpSubgroupShuffleUpINTEL: write_intel_shuffle(writer, instruction, "_up"); return true;
    case OpSubgroupShuffleXorINTEL: write_intel_shuffle(writer, instruction, "_xor"); return true;
    default: break;
  }
  const auto* row = std::ranges::find(collectives, instruction.op, &Collective::op);
  if (row == std::end(collectives)) return false;
  write_collective(writer, instruction, *row);
  return true;
}

}  // namespace weft::spirv
