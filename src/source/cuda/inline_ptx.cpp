#include "source/cuda/inline_ptx.hpp"

#include <fmt/core.h>

namespace weft::source::cuda {
namespace {

char register_constraint(const Type& number) {
  if (number.is_floating()) return number.bytes == 4 ? 'f' : 'd';
  return number.bytes == 4 ? 'r' : 'l';
}

// Any item moves as raw bits, in one register of 64 or in two.
struct RawBits {
  std::string ptx_type;
  std::string opencl_type;
  std::string_view registers;
};

RawBits raw_bits(const Type& item) {
  const std::size_t bytes = size_of(item, {});
  if (bytes == 16) return {"v2.u64", "ulong2", "{%0, %1}"};
  const Type word = integer_type(bytes, false);
  return {ptx_type_name(word), opencl_scalar_name(word), "%0"};
}

}  // namespace

std::string ptx_type_name(const Type& number) {
  const char kind = number.is_floating() ? 'f' : number.is_signed ? 's' : 'u';
  return fmt::format("{}{}", kind, 8 * number.bytes);
}

std::string ptx_pattern(std::string_view instruction, const Type& result,
                        const std::vector<const Expression*>& operands) {
  std::string registers;
  std::string inputs;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    registers += fmt::format(", %{}", i + 1);
    inputs += fmt::format(R"({}"{}"(${}))", i == 0 ? "" : ", ",
                          register_constraint(operands[i]->type), i);
  }
  return fmt::format(R"(({{ $T weft_out; asm("{} %0{};" : "={}"(weft_out) : {}); weft_out; }}))",
                     instruction, registers, register_constraint(result), inputs);
}

std::string ptx_load_pattern(std::string_view cache_operator, const Type& item) {
  const RawBits bits = raw_bits(item);
  return fmt::format(
      R"(({{ ulong weft_low, weft_high; asm volatile("ld.global.{}.{} {}, [%2];" )"
      R"(: "=l"(weft_low), "=l"(weft_high) : "l"((ulong)$0) : "memory"); as_$T(({})({})); }}))",
      cache_operator, bits.ptx_type, bits.registers, bits.opencl_type,
      bits.opencl_type == "ulong2" ? "weft_low, weft_high" : "weft_low");
}

std::string ptx_store_pattern(std::string_view cache_operator, const Type& item) {
  const RawBits bits = raw_bits(item);
  return fmt::format(
      R"(({{ const {} weft_item = $1; const ulong2 weft_bits = (ulong2)as_{}(weft_item); )"
      R"(asm volatile("st.global.{}.{} [%2], {};" )"
      R"(: : "l"(weft_bits.x), "l"(weft_bits.y), "l"((ulong)$0) : "memory"); }}))",
      item.is_record() ? item.record->opencl_name : opencl_scalar_name(item), bits.opencl_type,
      cache_operator, bits.ptx_type, bits.registers);
}

}  // namespace weft::source::cuda
