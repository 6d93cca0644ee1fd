#include <algorithm>

#include "base/embedded.hpp"
#include "spirv/c_writer.hpp"

// OpenCL C 1.2's atomics are relaxed, and reach the whole device. Stronger orders add fences.
namespace weft::spirv {
namespace {

struct AtomicRow {
  Op op;
  std::string_view function;
  // The operand to pass where the instruction has none.
  std::optional<std::uint64_t> implied{};
  bool is_signed = false;
};

constexpr AtomicRow atomics[] = {
    {OpAtomicLoad, "add", 0},
    {OpAtomicStore, "xchg"},
    {OpAtomicExchange, "xchg"},
    {OpAtomicCompareExchange, "cmpxchg"},
    {OpAtomicCompareExchangeWeak, "cmpxchg"},
    {OpAtomicIIncrement, "inc"},
    {OpAtomicIDecrement, "dec"},
    {OpAtomicIAdd, "add"},
    {OpAtomicISub, "sub"},
    {OpAtomicSMin, "min", {}, true},
    {OpAtomicUMin, "min"},
    {OpAtomicSMax, "max", {}, true},
    {OpAtomicUMax, "max"},
    {OpAtomicAnd, "and"},
    {OpAtomicOr, "or"},
    {OpAtomicXor, "xor"},
    {OpAtomicFlagTestAndSet, "xchg", 1},
    {OpAtomicFlagClear, "xchg", 0},
    // These are loops round a compare-and-exchange.
    {OpAtomicFAddEXT, "fadd"},
    {OpAtomicFMinEXT, "fmin"},
    {OpAtomicFMaxEXT, "fmax"},
};

// After the pointer, the scope and the semantics.
constexpr std::size_t first_atomic_value = 3;

std::string atomic_name(std::string_view function, Shape shape) {
  return fmt::format("{}_{}", shape.bits == 64 ? "atom" : "atomic", function);
}

std::string real_atomic_loop(Writer& writer, std::string_view function, Shape shape,
                             std::string_view space) {
  const std::string real = writer.types.name(shape), bits = writer.types.name(shape.as_integer());
  const std::string name = fmt::format("spv_atomic_{}_{}_{}", function, space, real);
  const std::string update = function == "fadd" ? "old + x" : fmt::format("{}(old, x)", function);
  return writer.support(
      name, fmt::format(R"(static {1} {0}(volatile {3} {1}* p, {2} x) {{
  for ({1} expected = *p;;) {{
    {2} old = as_{2}(expected);
    {1} found = {5}(p, expected, as_{1}({4}));
    if (found == expected) return found;
    expected = found;
  }}
}}
)",
                        name, bits, real, space, update, atomic_name("cmpxchg", shape)));
}

std::string atomic_call(Writer& writer, const Instruction& atomic, const AtomicRow& row,
                        Shape shape) {
  const std::string_view space = address_space(writer.definitions.storage_of(atomic[0]));
  if (space != "global" && space != "local") refuse(fmt::format("an atomic in {} memory", space));
  if (shape.is_vector() || (shape.bits != 32 && shape.bits != 64)) refuse("an atomic of this type");
  if (shape.bits == 64) {
    const bool is_extended = atomic.op >= OpAtomicSMin && atomic.op <= OpAtomicXor;
    writer.require(is_extended ? "cl_khr_int64_extended_atomics" : "cl_khr_int64_base_atomics");
  }
  const Shape bits = shape.as_integer();
  const std::string type = row.is_signed ? writer.types.signed_name(bits) : writer.types.name(bits);
  const bool is_loop = row.function.starts_with('f');
  const auto operand = [&](std::size_t at) {
    if (row.is_signed) return ", " + writer.signed_value(atomic[at]);
    const std::string& value = writer.value(atomic[at]);
    return shape.kind == Shape::Kind::real && !is_loop ? fmt::format(", as_{}({})", type, value)
                                                       : ", " + value;
  };
  std::string operands;
  if (row.implied) {
    operands = ", " + writer.literal(bits, *row.implied);
  } else if (row.function == "cmpxchg") {
    // Past a second semantics come the new value and the expected one.
    operands = operand(first_atomic_value + 2) + operand(first_atomic_value + 1);
  } else if (atomic.size() > first_atomic_value) {
    operands = operand(first_atomic_value);
  }
  const std::string name = is_loop ? real_atomic_loop(writer, row.function, shape, space)
                                   : atomic_name(row.function, shape);
  return fmt::format("{}((volatile {} {}*){}{})", name, space, type, writer.value(atomic[0]),
                     operands);
}

}  // namespace

bool write_device_fence(Writer& writer, Id scope) {
  // A scope that is known only at run time may be the widest.
  const auto width = static_cast<spv::Scope>(writer.definitions.constant(scope).value_or(0));
  if (width != spv::Scope::Device && width != spv::Scope::CrossDevice) return false;
  const std::string definition{base::embedded_file("weft/common/fence.cl").value_or("")};
  writer.line(writer.support("weft_device_fence", definition) + "();");
  return true;
}

bool write_atomic(Writer& writer, const Instruction& instruction) {
  const auto* row = std::ranges::find(atomics, instruction.op, &AtomicRow::op);
  if (row == std::end(atomics)) return false;
  const Shape shape = writer.definitions.shape(writer.definitions.pointee_of(instruction[0]));
  const std::string call = atomic_call(writer, instruction, *row, shape);

  using Mask = spv::MemorySemanticsMask;
  const std::uint64_t semantics = writer.definitions.constant(instruction[2]).value_or(~0U);
  const auto fence_for = [&](Mask order) {
    const Mask orders = order | Mask::AcquireRelease | Mask::SequentiallyConsistent;
    if ((semantics & static_cast<std::uint32_t>(orders)) == 0) return;
    // Only its own group can see an atomic in local memory.
    const bool is_global = address_space(writer.definitions.storage_of(instruction[0])) == "global";
    if (is_global && write_device_fence(writer, instruction[1])) return;
    writer.line("mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);");
  };
  fence_for(Mask::Release);
  if (instruction.result == 0) {
    writer.line(call + ';');
  } else if (shape.kind == Shape::Kind::real) {
    writer.assign(instruction, fmt::format("as_{}({})", writer.types.name(shape), call));
  } else {
    writer.assign(instruction, call);
  }
  fence_for(Mask::Acquire);
  return true;
}

}  // namespace weft::spirv
