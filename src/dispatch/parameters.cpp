#include "dispatch/parameters.hpp"

namespace weft::dispatch {

Binding binding_of(const Memory& memory) {
  if (const auto* operand = std::get_if<OperandAt>(&memory)) return *operand;
  if (const auto* scratch = std::get_if<ScratchAt>(&memory)) return *scratch;
  if (const auto* table = std::get_if<TableAt>(&memory)) return *table;
  return Argument{nullptr};
}

Binding binding_of(const Value& value) {
  if (const auto* offset = std::get_if<OffsetAt>(&value)) return *offset;
  if (const auto* scalar = std::get_if<ScalarAt>(&value)) return *scalar;
  return std::get<Number>(value).argument();
}

Value offset_in(const Memory& memory, std::size_t planned, std::size_t unit_elements) {
  if (const auto* operand = std::get_if<OperandAt>(&memory))
    return OffsetAt{operand->index, planned, unit_elements};
  return planned;
}

void KernelCall::add_plain(const Memory& memory) {
  arguments.push_back(binding_of(memory));
}

void KernelCall::add_plain(const Value& value) {
  arguments.push_back(binding_of(value));
}

void KernelCall::add_plain(const RawLocal& local) {
  arguments.emplace_back(Argument{local});
}

void KernelCall::add_plain(const std::vector<Vararg>& varargs) {
  for (const Vararg& vararg : varargs) std::visit([this](const auto& each) { add(each); }, vararg);
}

void KernelCall::add_record(Type type, std::span<const std::byte> bytes) {
  arguments.emplace_back(RecordAt{type, records.size()});
  records.insert(records.end(), bytes.begin(), bytes.end());
}

}  // namespace weft::dispatch
