#include <algorithm>

#include <weft/suite.hpp>
#include <weft/version.hpp>

#include "commands.hpp"
#include "json.hpp"
#include "operations.hpp"
#include "output.hpp"

namespace weft::cli {
namespace {

struct SelftestRequest {
  std::string operation;
  suite::CheckOptions options;
};

/// An operation that cannot even set up its cases has failed too.
std::vector<suite::CheckResult> check_operation(Queue& queue, const std::string& name,
                                                const suite::CheckOptions& options) {
  try {
    return suite::check(queue, name, options);
  } catch (const Error& error) {
    return {{.description = "setting up its cases", .failure = error.what()}};
  }
}

ExitStatus run_selftest(const Common& common, const SelftestRequest& request) {
  const auto operations = choose_operations(request.operation, request.options.variant);
  Queue queue{common.context()};
  if (!common.json) print("checking the suite on {}\n", queue.device().info().name);

  Json results = Json::array();
  std::size_t failed = 0;
  for (const suite::OperationInfo& operation : operations) {
    const auto checks = check_operation(queue, operation.name, request.options);
    std::vector<std::string> variants;
    std::size_t passed = 0;
    for (const suite::CheckResult& check : checks) {
      Json& result = results.emplace_back(Json{{"op", operation.name},
                                               {"variant", check.variant},
                                               {"case", check.description},
                                               {"ok", check.failure.empty()}});
      if (std::ranges::count(variants, check.variant) == 0) variants.push_back(check.variant);
      if (check.failure.empty()) {
        ++passed;
        continue;
      }
      result["failure"] = check.failure;
      print_error(fmt::format("{} ({}), {}: {}", operation.name, check.variant, check.description,
                              check.failure));
    }
    failed += checks.size() - passed;
    if (common.json) continue;
    print("{:<12} {:>3} of {:>3} passed  {}\n", operation.name, passed, checks.size(),
          comma_list(variants));
    std::fflush(stdout);
  }

  const bool ok = failed == 0 && !results.empty();
  if (common.json) {
    print_json({{"ok", ok},
                {"weft", version()},
                {"device", device_json(queue.device().info())},
                {"passed", results.size() - failed},
                {"failed", failed},
                {"results", results}});
  }
  if (results.empty())
    print_error(
        fmt::format("the variant '{}' takes no case on this device", request.options.variant));
  return ok ? done : job_failed;
}

}  // namespace

void add_selftest_command(Command& tool) {
  const auto request = std::make_shared<SelftestRequest>();
  tool.subcommand("selftest",
                  "Check every variant of the suite against its reference on this device",
                  "  weft selftest\n"
                  "  weft selftest sort --variant portable\n"
                  "  weft selftest --json > selftest.json")
      .option("operation", request->operation, "OP", "One operation (default: all)")
      .option("--variant", request->options.variant, "NAME",
              "One variant (default: all that suit the device)")
      .flag("--small", request->options.small_only, "Leave out the large cases")
      .action([request](const Common& common) { return run_selftest(common, *request); });
}

}  // namespace weft::cli
