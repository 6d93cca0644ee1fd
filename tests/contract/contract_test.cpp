// Every variant of every operation against its reference. WEFT_DEVICE chooses the device.
#include <set>

#include <weft/suite.hpp>

#include "device/device.hpp"
#include "support/support.hpp"

namespace weft::test {

TEST_CASE("every variant of every operation keeps its contract") {
  Queue queue{Context{select_device()}};
  const bool small_only = queue.device().state()->quirks.is_simulator;
  for (const suite::OperationInfo& operation : suite::operations()) {
    SUBCASE(operation.name.c_str()) {
      std::set<std::string> ran;
      for (const auto& result : suite::check(queue, operation.name, {.small_only = small_only})) {
        INFO(operation.name, " (", result.variant, "): ", result.description);
        CHECK(result.failure == std::string{});
        ran.insert(result.variant);
      }
      CHECK(ran.contains("portable"));
      for (const std::string& variant : operation.variants) {
        if (ran.contains(variant)) continue;
        report_skip(__FILE__, __LINE__,
                    operation.name + "'s variant '" + variant + "' needs another device");
      }
    }
  }
}

}  // namespace weft::test
