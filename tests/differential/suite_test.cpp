// The suite's portable variants, built from lowered modules and held to their references.
#include "differential/toolchain.hpp"
#include "verify/trial.hpp"

namespace weft::test {
namespace {

Queue queue_through_modules(const std::string& level, bool uses_back_end) {
  Queue queue{Context{select_device(), {.cache = {.enabled = false}}}};
  // Left to itself, clang claims every extension for its SPIR target.
  std::string extensions = "-cl-ext=-all";
  for (const char* name : {"cl_khr_fp64", "cl_khr_int64_base_atomics"}) {
    if (queue.device().info().has_extension(name)) extensions += std::string{",+"} + name;
  }
  const Recipe recipe{{level, "-Xclang", extensions}, "1.4", uses_back_end, uses_back_end};
  dispatch::PlanCache::of(queue.context())
      .programs()
      .set_build([recipe](const Context& context, const Source& source,
                          const BuildOptions& options) {
        Translation translation = translate(source, recipe, options);
        if (!translation.module) {
          report_skip(__FILE__, __LINE__,
                      "the toolchain cannot translate " + source.name + " once it is optimised");
          Recipe unoptimised = recipe;
          unoptimised.clang_flags.emplace_back("-O0");
          translation = translate(source, unoptimised, options);
        }
        if (!translation.module) throw Error{"no module for " + source.name, translation.log};
        return context.build(*translation.module, {.path = SpirvPath::lowered});
      });
  return queue;
}

/// Each case may cost several builds, so the short form takes one, `place` of the way along.
void check_suite(const std::string& level, double place, bool uses_back_end = false) {
  SKIP_UNLESS(!uses_back_end || has_back_end(), no_back_end);
  SKIP_UNLESS(has_compilers(), no_compilers);
  Queue queue = queue_through_modules(level, uses_back_end);
  const DeviceInfo& device = queue.device().info();
  for (const suite::OperationInfo& info : suite::operations()) {
    const verify::Contract& contract = verify::find_contract(info.name);
    std::vector<verify::Case> cases = contract.contract_cases();
    std::erase_if(cases, [&](const verify::Case& candidate) {
      return candidate.is_large || !dispatch::why_unsupported(candidate.problem, device).empty();
    });
    REQUIRE(!cases.empty());
    if (!long_form())
      cases = {cases[static_cast<std::size_t>(place * static_cast<double>(cases.size()))]};
    for (const verify::Case& test_case : cases) {
      INFO(info.name, ": ", test_case.description);
      verify::Trial trial{queue, contract, test_case};
      const auto* portable =
          verify::variants_for(contract.operation, test_case.problem, device, "portable").front();
      std::string failure;
      CHECK_NOTHROW(failure = trial.verify(trial.call(*portable)));
      CHECK(failure == "");
    }
  }
}

TEST_CASE("the suite keeps its contract through unoptimised modules") {
  check_suite("-O0", 0.4);
}

TEST_CASE("the suite keeps its contract through optimised modules") {
  check_suite("-O2", 0.7);
}

TEST_CASE("the suite keeps its contract through Clang's own back end") {
  check_suite("-O2", 0.2, true);
  if (long_form()) check_suite("-O0", 0, true);
}

}  // namespace
}  // namespace weft::test
