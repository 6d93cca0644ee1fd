// The tuner's choice among an operation's variants. Launches are held up to make the outcome sure.
#include <map>
#include <thread>

#include <nlohmann/json.hpp>
#include <weft/suite.hpp>

#include "device/opencl.hpp"
#include "dispatch/tuned_values.hpp"
#include "support/interposed.hpp"
#include "tuning/fixture.hpp"
#include "verify/workload.hpp"

namespace weft::test {
namespace {

using namespace std::chrono_literals;

const suite::BenchOptions small_gemm{.shape = {48, 40, 32}, .repeats = 1};

bool stop_at_once(const tuning::Result&) {
  return false;
}

/// While it lives, the kernels that it names start late, or if their delay is 0 do nothing.
class Handicaps {
 public:
  explicit Handicaps(std::map<std::string, std::chrono::milliseconds> by_kernel) {
    delays = std::move(by_kernel);
  }

 private:
  static cl_int CL_API_CALL launch(cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                                   const std::size_t* offset, const std::size_t* global,
                                   const std::size_t* local, cl_uint waits, const cl_event* awaited,
                                   cl_event* event) {
    const auto delay = delays.find(cl::Kernel{kernel, true}.getInfo<CL_KERNEL_FUNCTION_NAME>());
    if (delay != delays.end()) {
      if (delay->second == 0ms) return clEnqueueMarkerWithWaitList(queue, waits, awaited, event);
      std::this_thread::sleep_for(delay->second);
    }
    return original(queue, kernel, rank, offset, global, local, waits, awaited, event);
  }

  static decltype(&launch) take_over() {
    original = clEnqueueNDRangeKernel;
    return launch;
  }

  static inline decltype(&launch) original = nullptr;
  static inline std::map<std::string, std::chrono::milliseconds> delays;
  Interposed interposed_{"clEnqueueNDRangeKernel", take_over()};
};

/// The variant that a call gets if it names none.
std::string variant_called(Queue queue, const suite::BenchOptions& options = small_gemm) {
  const verify::Contract& contract = verify::find_contract("gemm");
  const verify::Workload workload = verify::make_workload(queue, contract, options);
  const verify::Trial trial{queue, contract, workload.bench_case};
  dispatch::Call call = trial.call(workload.variant);
  call.variant = {};
  return std::string{dispatch::prepare(queue, call)->variant->name};
}

const tuning::Candidate& variant_named(const tuning::Result& result, std::string_view name) {
  const auto found = std::ranges::find(result.variants, name, &tuning::Candidate::variant);
  REQUIRE(found != result.variants.end());
  return *found;
}

}  // namespace

TEST_CASE(
    "tuning overrules the default variant for one class, and drops a hopeless one unchecked") {
  TuningFolder folder;
  Queue queue = folder.queue();
  SKIP_UNLESS(variant_called(queue) == "cpu", "the delays are for a CPU's variants");
  const tuning::Result result = [&] {
    const Handicaps handicaps{{{"gemm_cpu", 25ms}, {"gemm_portable", 1000ms}}};
    return suite::tune(queue, "gemm", small_gemm, {.budget = 1h, .progress = stop_at_once});
  }();
  CHECK(result.kernel == "gemm/naive");
  CHECK(variant_named(result, "cpu").ms > variant_named(result, "naive").ms);
  CHECK(variant_named(result, "portable").outcome == tuning::Outcome::not_launched);
  CHECK_CONTAINS(variant_named(result, "portable").failure, "times as long as 'cpu' for ");

  CHECK(variant_called(queue) == "naive");
  CHECK(variant_called(folder.queue(), {.shape = {44, 36, 30}}) == "naive");
  CHECK(variant_called(folder.queue(), {.shape = {500, 36, 30}}) == "cpu");
  CHECK(variant_called(folder.queue({.enabled = false})) == "cpu");
  CHECK(suite::bench(queue, "gemm", small_gemm).at(0).variant == "naive");
  CHECK(tuning::saved(folder.cache()).at(0).variant == "naive");
}

TEST_CASE("a variant that is fast and wrong does not win") {
  TuningFolder folder;
  Queue queue = folder.queue();
  SKIP_UNLESS(variant_called(queue) == "cpu", "the delays are for a CPU's variants");
  const Handicaps handicaps{{{"gemm_portable", 100ms}, {"gemm_naive", 0ms}}};
  const tuning::Result result =
      suite::tune(queue, "gemm", small_gemm, {.budget = 1h, .progress = stop_at_once});
  CHECK(variant_named(result, "naive").outcome == tuning::Outcome::wrong);
  CHECK(variant_called(queue) == "cpu");
}

TEST_CASE("with a variant named, tuning makes no choice among them") {
  TuningFolder folder;
  Queue queue = folder.queue();
  const tuning::Result result = suite::tune(
      queue, "gemm", {.shape = small_gemm.shape, .variant = "naive"}, {.progress = stop_at_once});
  CHECK(result.kernel == "gemm/naive");
  CHECK(result.variants.empty());
  CHECK(variant_called(queue) != "naive");
}

TEST_CASE("a stored choice yields if its variant is gone or unsuited, or beat another default") {
  TuningFolder folder;
  const Queue queue = folder.queue();
  const std::string by_default = variant_called(queue);
  const verify::Contract& contract = verify::find_contract("gemm");
  const auto called_with = [&](const char* variant, const std::string& instead_of) {
    const auto workload = verify::make_workload(queue, contract, small_gemm);
    folder.store().put(
        {.key = dispatch::choice_key_of(contract.operation, workload.bench_case.problem),
         .where = tuning::Identity::of(queue.device().info()),
         .variant = variant,
         .instead_of = instead_of});
    return variant_called(folder.queue());
  };
  CHECK(called_with("naive", by_default) == "naive");
  CHECK(called_with("naive", "hopper") == by_default);
  CHECK(called_with("gone", by_default) == by_default);
  CHECK(called_with("hopper", by_default) == by_default);  // It takes no f32.
}

TEST_CASE("a choice that was made on another device does not count") {
  TuningFolder folder;
  const Queue queue = folder.queue();
  const std::string by_default = variant_called(queue);
  const verify::Contract& contract = verify::find_contract("gemm");
  const auto workload = verify::make_workload(queue, contract, small_gemm);
  tuning::Identity sibling = tuning::Identity::of(queue.device().info());
  sibling.device += " Ti";
  folder.store().put(
      {.key = dispatch::choice_key_of(contract.operation, workload.bench_case.problem),
       .where = sibling,
       .variant = "naive",
       .instead_of = by_default});
  CHECK(variant_called(folder.queue()) == by_default);
}

TEST_CASE("weft tune reports the variants that it timed, and lists its choice") {
  const TuningFolder folder;
  const auto tune = [&](std::vector<std::string> words) {
    words.insert(words.begin(),
                 {"tune", "--json", "--cache-dir", folder.cache().directory.string()});
    const Outcome outcome = run_tool(words);
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);
    return nlohmann::json::parse(outcome.out).at(0);
  };
  const auto result = tune({"gemm", "--shape", "48x40x32", "--budget", "2"});
  CHECK(result.at("variants").at(0).at("variant") == variant_called(make_queue()));
  CHECK(result.at("variants").at(0).at("ms") > 0);
  CHECK(result.at("kernel") == "gemm/" + tune({"--list"}).at("variant").get<std::string>());
}

}  // namespace weft::test
