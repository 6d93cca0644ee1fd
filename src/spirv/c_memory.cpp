#include <algorithm>
#include <bit>
#include <numeric>

#include "spirv/c_writer.hpp"

namespace weft::spirv {
namespace {

// One side of a load, a store or a copy.
struct Access {
  Id pointer = 0;
  std::uint64_t alignment = 1;
  bool is_volatile = false;
};

// `at` is where the instruction's memory operands start; it moves past them.
Access read_access(const Writer& writer, const Instruction& instruction, Id pointer,
                   std::size_t& at) {
  using Mask = spv::MemoryAccessMask;
  const std::uint32_t mask = at < instruction.size() ? instruction[at++] : 0;
  const auto has = [&](Mask bit) { return (mask & static_cast<std::uint32_t>(bit)) != 0; };
  Access access{pointer, writer.types.layout(writer.definitions.pointee_of(pointer)).alignment,
                has(Mask::Volatile) || writer.module.decoration(pointer, Decoration::Volatile)};
  if (has(Mask::Aligned) && instruction[at++] != 0) access.alignment = instruction[at - 1];
  if (!std::has_single_bit(access.alignment)) fail("an alignment must be a power of two");
  // Claiming more than the widest vector's alignment could gain nothing.
  access.alignment = std::min<std::uint64_t>(access.alignment, 128);
  return access;
}

std::string cast_pointee(const Writer& writer, const Access& access, std::string_view type) {
  return fmt::format("*({}{} {}*){}", access.is_volatile ? "volatile " : "",
                     address_space(writer.definitions.storage_of(access.pointer)), type,
                     writer.castable(access.pointer));
}

// The object that is accessed, as an lvalue of `type`. An alignment above the type's own is kept
// too, since it lets a GPU's compiler merge neighbouring accesses.
std::string accessed_object(Writer& writer, const Access& access, Id type) {
  const Definitions& definitions = writer.definitions;
  const Op op = definitions[type].op;
  if (op == OpTypeEvent) return writer.pointee(access.pointer);
  const std::uint64_t natural = writer.types.layout(type).alignment;
  const bool is_private = definitions.storage_of(access.pointer) == StorageClass::Function;
  const bool is_aligned = access.alignment == natural || (is_private && access.alignment > natural);
  // Pointers in memory have no may_alias type of their own.
  const bool may_be_punned = op == OpTypePointer && definitions[access.pointer].op != OpVariable;
  if (is_aligned && !access.is_volatile && !may_be_punned &&
      definitions.pointee_of(access.pointer) == type) {
    return writer.pointee(access.pointer);
  }
  const std::string stem =
      op == OpTypePointer ? fmt::format("pointer{}", type) : writer.types.memory_name(type);
  const std::string name = fmt::format("spv_{}_align{}", stem, access.alignment);
  writer.support(name, fmt::format("typedef {} __attribute__((may_alias, aligned({}))) {};\n",
                                   writer.types.name(type), access.alignment, name));
  return cast_pointee(writer, access, name);
}

// The bytes of a value, where they are fewer than those of its C type; otherwise 0.
unsigned odd_bytes(Shape shape) {
  if (shape.is_vector() && (shape.is_odd() || shape.kind == Shape::Kind::boolean)) {
    refuse("a vector of bools or of odd integers in memory");
  }
  const unsigned bytes = (shape.bits + 7) / 8;
  return shape.is_odd() && bytes != shape.held_bits() / 8 ? bytes : 0;
}

std::string byte_of(const Writer& writer, const Access& access, std::string_view index) {
  return fmt::format("({})[{}]", cast_pointee(writer, access, "uchar").substr(1), index);
}

// C moves a vector of three as one of four, which only its natural alignment leaves room for.
bool is_tight_triple(const Writer& writer, const Access& access, Id type) {
  return writer.definitions.shape(type).lanes == 3 && !access.is_volatile &&
         access.alignment < writer.types.layout(type).alignment &&
         access.alignment >= writer.definitions.shape(type).held_bits() / 8;
}

std::string lanes_pointer(const Writer& writer, const Access& access, Id vector_type) {
  return cast_pointee(writer, access, writer.types.memory_name(writer.definitions[vector_type][0]))
      .substr(1);
}

void write_load(Writer& writer, const Instruction& load) {
  if (const std::string value = built_in_value(writer, load[0]); !value.empty()) {
    // It never changes, so each use may call for it anew.
    writer.body.values[load.result] = value;
    return;
  }
  std::size_t at = 1;
  const Access access = read_access(writer, load, load[0], at);
  const bool is_variable = writer.definitions[load[0]].op == OpVariable;
  if (const unsigned bytes = is_variable ? 0 : odd_bytes(writer.definitions.shape(load.type))) {
    std::string sum;
    for (unsigned byte = 0; byte < bytes; ++byte) {
      sum += fmt::format("{}(ulong){} << {}", byte == 0 ? "" : " | ",
                         byte_of(writer, access, std::to_string(byte)), 8 * byte);
    }
    writer.assign(load, sum);
  } else if (is_tight_triple(writer, access, load.type)) {
    writer.assign(load, fmt::format("vload3(0, {})", lanes_pointer(writer, access, load.type)));
  } else {
    writer.assign(load, accessed_object(writer, access, load.type));
  }
}

void write_store(Writer& writer, const Instruction& store) {
  std::size_t at = 2;
  const Access access = read_access(writer, store, store[0], at);
  const Id type = writer.definitions[store[1]].type;
  const std::string& value = writer.value(store[1]);
  const bool is_variable = writer.definitions[store[0]].op == OpVariable;
  if (const unsigned bytes = is_variable ? 0 : odd_bytes(writer.definitions.shape(type))) {
    for (unsigned byte = 0; byte < bytes; ++byte) {
      writer.line(fmt::format("{} = {} >> {};", byte_of(writer, access, std::to_string(byte)),
                              value, 8 * byte));
    }
  } else if (is_tight_triple(writer, access, type)) {
    writer.line(fmt::format("vstore3({}, 0, {});", value, lanes_pointer(writer, access, type)));
  } else {
    writer.line(fmt::format("{} = {};", accessed_object(writer, access, type), value));
  }
}

// A copy of known size is the assignment of a struct, which compilers can take apart into
// registers.
void write_copy(Writer& writer, const Instruction& copy) {
  const bool is_sized = copy.op == OpCopyMemorySized;
  const std::size_t first = is_sized ? 3 : 2;
  std::size_t at = first;
  const Access to = read_access(writer, copy, copy[0], at);
  // One set of memory operands is for both sides.
  if (at >= copy.size()) at = first;
  const Access from = read_access(writer, copy, copy[1], at);
  const Id type = writer.definitions.pointee_of(copy[0]);
  if (!is_sized) {
    return writer.line(fmt::format("{} = {};", accessed_object(writer, to, type),
                                   accessed_object(writer, from, type)));
  }
  if (writer.types.layout(type).holds_pointer) {
    writer.require(address_feature(writer.module.address_bits));
  }
  const auto bytes = writer.definitions.constant(copy[2]);
  if (!bytes) {
    return writer.line(fmt::format("for (size_t spv_at = 0; spv_at < {}; ++spv_at) {} = {};",
                                   writer.value(copy[2]), byte_of(writer, to, "spv_at"),
                                   byte_of(writer, from, "spv_at")));
  }
  if (*bytes == 0) return;
  const std::uint64_t alignment = std::gcd(*bytes, std::min(to.alignment, from.alignment));
  const std::string name = bytes_type(writer, *bytes, alignment);
  writer.line(
      fmt::format("{} = {};", cast_pointee(writer, to, name), cast_pointee(writer, from, name)));
}

// Indices are signed.
std::string index_text(const Writer& writer, Id index) {
  const auto known = writer.definitions.constant(index);
  return known && *known < 128 && writer.definitions.shape_of(index).bits >= 8
             ? std::to_string(*known)
             : writer.signed_value(index);
}

}  // namespace

std::string address_of(const Writer& writer, const Instruction& chain) {
  const Definitions& definitions = writer.definitions;
  const bool has_element = chain.op == OpPtrAccessChain || chain.op == OpInBoundsPtrAccessChain;
  const bool steps = has_element && definitions.constant(chain[1]) != 0U;
  std::string object = writer.pointee(chain[0]);
  if (steps || object[0] == '*') {
    object =
        fmt::format("{}[{}]", writer.primary(chain[0]), steps ? index_text(writer, chain[1]) : "0");
  }
  Id type = definitions.pointee_of(chain[0]);
  for (std::size_t at = has_element ? 2 : 1; at < chain.size(); ++at) {
    const Op whole = definitions[type].op;
    const std::uint64_t member =
        whole == OpTypeStruct ? definitions.required_constant(chain[at], "a member's index") : 0;
    const Id part = definitions.part_type(type, member);
    if (whole == OpTypeStruct) {
      object += writer.types.member(type, member);
    } else if (whole == OpTypeArray) {
      object += writer.types.element(type, index_text(writer, chain[at]));
    } else {
      // C takes no address of a lane.
      if (definitions[part].op == OpTypeBool) refuse("a pointer into a vector of bools");
      object = fmt::format("(({})&{})[{}]",
                           writer.types.pointer_to(part, definitions.storage_of(chain[0])), object,
                           index_text(writer, chain[at]));
    }
    type = part;
  }
  // The validator does not look into constant operations, where llvm-spirv gets this wrong.
  if (type != definitions[chain.type][1])
    fail("an access chain does not lead to the type of its result");
  return '&' + object;
}

std::string bytes_type(Writer& writer, std::uint64_t bytes, std::uint64_t alignment) {
  const std::string name = fmt::format("spv_bytes{}_align{}", bytes, alignment);
  return writer.support(
      name,
      fmt::format("typedef struct __attribute__((may_alias, aligned({}))) {{ uchar e[{}]; }} {};\n",
                  alignment, bytes, name));
}

std::string declarator(const Writer& writer, const Instruction& variable, std::string_view name) {
  const Instruction& pointer = writer.definitions[variable.type];
  const auto storage = pointer.as<StorageClass>(0);
  std::string text = writer.types.name(pointer[1]);
  if (address_space(storage) != "private") {
    text = writer.types.pointer_to(pointer[1], storage);
    text.pop_back();
  }
  text.append(" ").append(name);
  const auto alignment = writer.module.decoration_value(variable.result, Decoration::Alignment);
  const Layout& layout = writer.types.layout(pointer[1]);
  if (layout.bytes != 0 && alignment > layout.alignment) {
    if (!std::has_single_bit(*alignment)) fail("an alignment must be a power of two");
    text += fmt::format(" __attribute__((aligned({})))", *alignment);
  }
  return text;
}

std::string pinning_qualifier(Writer& writer, const Instruction& value) {
  if (value.op != OpCopyObject || !writer.module.decoration(value.result, Decoration::Volatile))
    return {};
  // A GPU keeps a work-item's values in registers across a barrier, and needs no pinning.
  return writer.support("spv_pinned", R"(#if defined(__x86_64__) || defined(__aarch64__)
#define spv_pinned volatile
#else
#define spv_pinned
#endif
)") + ' ';
}

bool write_memory_access(Writer& writer, const Instruction& instruction) {
  if (is_access_chain(instruction.op)) {
    writer.assign(instruction, address_of(writer, instruction));
    return true;
  }
  switch (instruction.op) {
    case OpLoad: write_load(writer, instruction); return true;
    case OpStore: write_store(writer, instruction); return true;
    case OpCopyMemory:
    case OpCopyMemorySized: write_copy(writer, instruction); return true;
    case OpPtrDiff:
      writer.assign(instruction,
                    writer.value(instruction[0]) + " - " + writer.value(instruction[1]));
      return true;
    case OpSizeOf:
      writer.assign(instruction, fmt::format("sizeof({})", writer.pointee(instruction[0])));
      return true;
    case OpVariable:
      if (instruction.size() > 1) {
        writer.line(fmt::format("{} = {};", writer.pointee(instruction.result),
                                writer.value(instruction[1])));
      }
      return true;
    default: return false;
  }
}

}  // namespace weft::spirv
