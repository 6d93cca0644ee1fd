#include "program/kept_arguments.hpp"

#include <type_traits>

#include "device/opencl.hpp"

namespace weft::program {

KeptArguments::KeptArguments(std::span<const Argument> arguments)
    : arguments_(arguments.size()), owners_(arguments.size()) {
  for (std::size_t i = 0; i < arguments.size(); ++i) set(i, arguments[i]);
}

void KeptArguments::set(std::size_t index, const Argument& argument) {
  const auto own = [&]<class T>(T object) {
    auto owner = std::make_shared<const T>(std::move(object));
    owners_[index] = owner;
    return owner.get();
  };
  const auto keep = [&]<class T>(T value) -> Argument::Value {
    if constexpr (std::is_same_v<T, RawValue>) {
      const auto* bytes = static_cast<const std::byte*>(value.data);
      return RawValue{value.type, own(std::vector(bytes, bytes + value.type.bytes))->data()};
    } else if constexpr (std::is_same_v<T, cl_mem>) {
      return own(cl::Memory{value, true})->get();
    } else if constexpr (std::is_pointer_v<T>) {
      return own(*value);
    } else {
      owners_[index].reset();
      return value;
    }
  };
  arguments_[index].value = std::visit(keep, argument.value);
}

}  // namespace weft::program
