// The structs that the build makes of the kernels' signatures.
#include "kernels/common.hpp"
#include "support/support.hpp"

namespace weft::test {
namespace {

template <class... Arguments>
constexpr bool clear_takes = requires(Arguments... arguments) {
  kernels::clear{arguments...};
};

}  // namespace

TEST_CASE("a kernel's arguments compile only if all are there, each of its parameter's kind") {
  CHECK(clear_takes<dispatch::ScratchAt, std::size_t>);
  CHECK_FALSE(clear_takes<std::size_t, dispatch::ScratchAt>);
  CHECK_FALSE(clear_takes<dispatch::ScratchAt>);
}

}  // namespace weft::test
