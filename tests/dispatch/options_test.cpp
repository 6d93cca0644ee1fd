#include "dispatch/tuned_values.hpp"
#include "ops/common/operations.hpp"
#include "ops/conv2d/conv2d.hpp"
#include "ops/reduce/reduce.hpp"
#include "support/support.hpp"

namespace weft::test {

TEST_CASE("a problem gives its options back, and an axis of 0 is not the same as none") {
  using ops::reduce::Options;
  const dispatch::PackedOptions along_first = Options{.axis = 0, .finds_index = true};
  const dispatch::PackedOptions over_all = Options{.finds_index = true};
  CHECK(along_first.as<Options>().axis == std::size_t{0});
  CHECK(!over_all.as<Options>().axis);
  CHECK(over_all.as<Options>().finds_index);
  CHECK(along_first != over_all);
}

TEST_CASE("options keep their spelling in the names of stored tuning results") {
  const auto class_of = [](const dispatch::Operation& operation, dispatch::PackedOptions options) {
    return tuning_key_of(operation, *operation.variants.back(), {.options = options}).shape_class;
  };
  const Conv2dOptions layer{.stride = {2, 3},
                            .padding = {4, 5},
                            .dilation = {6, 7},
                            .groups = 8,
                            .activation = Activation::gelu};
  CHECK(class_of(ops::conv2d_operation, ops::conv2d::Options::of(layer)) == "(2,3,4,5,6,7,8,2)");
  CHECK(class_of(ops::reduce_operation, ops::reduce::Options{.axis = 3}) == "(1,3)");
  CHECK(class_of(ops::reduce_operation, ops::reduce::Options{}) == "");
}

}  // namespace weft::test
