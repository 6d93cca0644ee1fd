#include <algorithm>
#include <array>
#include <charconv>

#include <spirv/unified1/OpenCL.std.h>

#include "spirv/repairs.hpp"

// LLVM's back end leaves the built-in functions that it does not know as imports, under their
// Itanium-mangled names.
namespace weft::spirv {
namespace {

using Semantics = spv::MemorySemanticsMask;

bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Removes a name that follows its length, and gives it.
std::string_view take_source_name(std::string_view& text) {
  std::size_t length = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), length).ptr;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  const std::string_view name = text.substr(0, length);
  text.remove_prefix(name.size());
  return name;
}

struct MangledName {
  std::string_view function{};
  // Whether the first parameter is, holds or points to signed integers, which SPIR-V cannot say.
  bool is_signed = false;
};

MangledName demangle(std::string_view text) {
  consume(text, hidden_builtin_prefix);
  if (!consume(text, "_Z")) return {text};
  const std::string_view function = take_source_name(text);
  for (;;) {
    if (consume(text, "U")) {
      take_source_name(text);
    } else if (consume(text, "Dv")) {
      text.remove_prefix(std::min(text.find('_'), text.size()));
    } else if (!consume(text, "P") && !consume(text, "V") && !consume(text, "K") &&
               !consume(text, "_")) {
      return {function, text.find_first_of("acsilx") == 0};
    }
  }
}

struct ImportedAtomic {
  std::string_view name;
  Op on_unsigned;
  Op on_signed = on_unsigned;
  Op on_real = on_unsigned;
};

constexpr ImportedAtomic imported_atomics[] = {
    {"inc", OpAtomicIIncrement},
    {"dec", OpAtomicIDecrement},
    {"add", OpAtomicIAdd},
    {"sub", OpAtomicISub},
    {"and", OpAtomicAnd},
    {"or", OpAtomicOr},
    {"xor", OpAtomicXor},
    {"xchg", OpAtomicExchange},
    {"min", OpAtomicUMin, OpAtomicSMin, OpAtomicFMinEXT},
    {"max", OpAtomicUMax, OpAtomicSMax, OpAtomicFMaxEXT},
};

class BuiltinExpander {
 public:
  BuiltinExpander(Editor& editor, const Instruction& call) : editor_{editor}, call_{call} {}

  bool run() {
    const std::string symbol = editor_.module.name(call_[0]);
    auto [name, is_signed] = demangle(symbol);
    if (consume(name, "atomic_") || consume(name, "atom_")) return atomic(name, is_signed);
    if (consume(name, "convert_")) return conversion(name, is_signed);
    if (consume(name, "__to_")) return checked_cast(name);
    if (name == "mem_fence" || name == "read_mem_fence" || name == "write_mem_fence") {
      editor_.emit({OpMemoryBarrier, 0, 0, {word(spv::Scope::Workgroup), fence_semantics()}});
    } else if (name == "sub_group_barrier") {
      editor_.emit(
          {OpControlBarrier,
           0,
           0,
           {word(spv::Scope::Subgroup), scope(2, spv::Scope::Subgroup), fence_semantics()}});
    } else if (name == "get_fence") {
      // The flags are the semantics of their memory, eight bits down.
      const Id semantics = editor_.emit(OpGenericPtrMemSemantics, call_.type, {{call_[1]}});
      editor_.emit_result(OpShiftRightLogical, {{semantics}, word(8)});
    } else if (name == "get_image_channel_order") {
      constexpr unsigned first_order = 0x10b0;
      const Id order = editor_.emit(OpImageQueryOrder, call_.type, {{call_[1]}});
      editor_.emit_result(OpIAdd, {{order}, word(first_order)});
    } else if (name == "vloada_half3") {
      editor_.emit_result(OpExtInst, {opencl_std(),
                                      literal_operand(OpenCLLIB::Vloada_halfn),
                                      {call_[1]},
                                      halves(call_[2]),
                                      literal_operand(3)});
    } else if (name == "read_imageh") {
      image_read();
    } else {
      return false;
    }
    return true;
  }

 private:
  template <class Value>
  Operand word(Value value) {
    return {editor_.integer(32, static_cast<std::uint32_t>(value))};
  }

  void declare(Instruction declaration) {
    std::vector<Instruction>& preamble = editor_.module.preamble;
    const auto is_same = [&](const Instruction& known) {
      return known.op == declaration.op && known.operands == declaration.operands;
    };
    if (std::ranges::none_of(preamble, is_same)) preamble.push_back(std::move(declaration));
  }

  void declare(spv::Capability capability) {
    declare({OpCapability, 0, 0, {literal_operand(capability)}});
  }

  Operand opencl_std() const {
    const std::vector<Instruction>& preamble = editor_.module.preamble;
    const auto set = std::ranges::find(preamble, OpExtInstImport, &Instruction::op);
    if (set == preamble.end()) fail("the module does not import OpenCL.std");
    return {set->result};
  }

  Operand halves(Id pointer) {
    declare(spv::Capability::Float16Buffer);
    const Id half = editor_.global(OpTypeFloat, 0, {literal_operand(16)});
    return {editor_.bit_cast(pointer,
                             editor_.pointer_type(editor_.definitions.storage_of(pointer), half))};
  }

  // The row for an argument that is one of OpenCL C's enumerations. The last is the strongest, and
  // stands for a value that is known only at run time.
  template <class Row, std::size_t Size>
  Row row_for(std::size_t at, const std::array<Row, Size>& rows) const {
    const std::uint64_t value = editor_.definitions.constant(call_[at]).value_or(Size);
    return rows[std::min<std::uint64_t>(value, Size - 1)];
  }

  Operand scope(std::size_t at, spv::Scope otherwise) {
    using enum spv::Scope;
    if (at >= call_.size()) return word(otherwise);
    return word(
        row_for(at, std::array{Invocation, Workgroup, Device, CrossDevice, Subgroup, CrossDevice}));
  }

  Operand order(std::size_t at, Semantics otherwise) {
    using enum spv::MemorySemanticsMask;
    if (at >= call_.size()) return word(otherwise);
    return word(row_for(at, std::array{MaskNone, Acquire, Acquire, Release, AcquireRelease,
                                       SequentiallyConsistent}));
  }

  Operand fence_semantics() {
    constexpr std::uint64_t local = 1, global = 2, image = 4;
    const std::uint64_t flags = editor_.definitions.constant(call_[1]).value_or(local | global);
    Semantics semantics = Semantics::AcquireRelease;
    if ((flags & local) != 0) semantics = semantics | Semantics::WorkgroupMemory;
    if ((flags & global) != 0) semantics = semantics | Semantics::CrossWorkgroupMemory;
    if ((flags & image) != 0) semantics = semantics | Semantics::ImageMemory;
    return word(semantics);
  }

  bool atomic(std::string_view name, bool is_signed) {
    const bool is_c11 = consume(name, "fetch_");
    const auto* row = std::ranges::find(imported_atomics, name.substr(0, name.find("_explicit")),
                                        &ImportedAtomic::name);
    if (row == std::end(imported_atomics)) return false;
    const Shape shape = editor_.definitions.shape(call_.type);
    const Op op = shape.kind == Shape::Kind::real ? row->on_real
                  : is_signed                     ? row->on_signed
                                                  : row->on_unsigned;
    if (op == OpAtomicFMinEXT || op == OpAtomicFMaxEXT) {
      using enum spv::Capability;
      declare({OpExtension, 0, 0, string_operands("SPV_EXT_shader_atomic_float_min_max")});
      declare(shape.bits == 16   ? AtomicFloat16MinMaxEXT
              : shape.bits == 32 ? AtomicFloat32MinMaxEXT
                                 : AtomicFloat64MinMaxEXT);
    }
    const Id pointer = editor_.bit_cast(
        call_[1], editor_.pointer_type(editor_.definitions.storage_of(call_[1]), call_.type));
    std::vector<Operand> operands{
        {pointer},
        scope(4, spv::Scope::Device),
        order(3, is_c11 ? Semantics::SequentiallyConsistent : Semantics::MaskNone)};
    if (call_.size() > 2) operands.push_back({call_[2]});
    editor_.emit_result(op, std::move(operands));
    return true;
  }

  bool conversion(std::string_view target, bool is_signed) {
    constexpr std::array types{"char", "short", "int", "long", "half", "float", "double"};
    const std::string_view type = target.substr(target.starts_with('u'));
    if (std::ranges::none_of(types, [&](const char* name) { return type.starts_with(name); }))
      return false;
    const bool saturates = target.find("_sat") != std::string_view::npos;
    const Op op = conversion_op(is_signed, !target.starts_with('u'), saturates);
    editor_.emit_result(op, {{call_[1]}});
    if (op == OpCopyObject) return true;
    if (saturates) editor_.module.decorate(call_.result, Decoration::SaturatedConversion);
    constexpr std::array modes{"_rte", "_rtz", "_rtp", "_rtn"};
    for (std::size_t mode = 0; mode < modes.size(); ++mode) {
      if (!target.ends_with(modes[mode])) continue;
      editor_.module.decorate(call_.result, Decoration::FPRoundingMode, {literal_operand(mode)});
    }
    return true;
  }

  Op conversion_op(bool from_signed, bool to_signed, bool saturates) const {
    const Shape from = editor_.definitions.shape_of(call_[1]),
                to = editor_.definitions.shape(call_.type);
    const bool from_real = from.kind == Shape::Kind::real, to_real = to.kind == Shape::Kind::real;
    if (from_real && !to_real) return to_signed ? OpConvertFToS : OpConvertFToU;
    if (to_real && !from_real) return from_signed ? OpConvertSToF : OpConvertUToF;
    if (saturates && from_signed != to_signed)
      return from_signed ? OpSatConvertSToU : OpSatConvertUToS;
    if (from.bits == to.bits) return OpCopyObject;
    return from_real ? OpFConvert : from_signed ? OpSConvert : OpUConvert;
  }

  bool checked_cast(std::string_view space) {
    if (space != "global" && space != "local" && space != "private") return false;
    const Instruction& type = editor_.definitions[call_.type];
    const Id pointer =
        editor_.bit_cast(call_[1], editor_.pointer_type(StorageClass::Generic, type[1]));
    editor_.emit_result(OpGenericCastToPtrExplicit, {{pointer}, literal_operand(type[0])});
    return true;
  }

  void image_read() {
    if (call_.size() == 3) return editor_.emit_result(OpImageRead, {{call_[1]}, {call_[2]}});
    const Id type = editor_.global(OpTypeSampledImage, 0, {{editor_.definitions[call_[1]].type}});
    const Id image = editor_.emit(OpSampledImage, type, {{call_[1]}, {call_[2]}});
    const Id level = editor_.null(editor_.global(OpTypeFloat, 0, {literal_operand(32)}));
    editor_.emit_result(
        OpImageSampleExplicitLod,
        {{image}, {call_[3]}, literal_operand(spv::ImageOperandsMask::Lod), {level}});
  }

  Editor& editor_;
  const Instruction& call_;
};

}  // namespace

bool expand_imported_builtin(Editor& editor, const Instruction& call) {
  return BuiltinExpander{editor, call}.run();
}

}  // namespace weft::spirv
