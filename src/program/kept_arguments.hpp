#pragma once

#include <memory>
#include <span>
#include <vector>

#include <weft/argument.hpp>

namespace weft::program {

/// A launch's arguments, with a share in all that they refer to.
class KeptArguments {
 public:
  explicit KeptArguments(std::span<const Argument> arguments);

  void set(std::size_t index, const Argument& argument);
  std::span<const Argument> get() const { return arguments_; }

 private:
  std::vector<Argument> arguments_;
  std::vector<std::shared_ptr<const void>> owners_;
};

}  // namespace weft::program
