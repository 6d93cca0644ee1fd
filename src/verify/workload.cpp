#include "verify/workload.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "base/text.hpp"
#include "tuning/timing.hpp"

namespace weft::verify {
namespace {

std::vector<std::size_t> bench_shape(const Contract& contract, const DeviceInfo& device,
                                     const std::vector<std::size_t>& given) {
  if (given.empty()) return contract.default_shape(device);
  if (std::cmp_equal(given.size(), std::ranges::count(contract.shape_form, 'x') + 1)) return given;
  throw InvalidArgument{fmt::format("{} takes a shape of the form {}, not {}",
                                    contract.operation.name, contract.shape_form,
                                    to_string(Shape{given}))};
}

void check_form(const Contract& contract, std::string_view form) {
  if (form.empty() || std::ranges::count(contract.forms, form) > 0) return;
  throw InvalidArgument{fmt::format("{} has no form '{}'", contract.operation.name, form),
                        contract.forms.empty()
                            ? "it has only its plain benchmark"
                            : "its forms are: " + base::join(contract.forms, ", ")};
}

}  // namespace

Workload make_workload(const Queue& queue, const Contract& contract,
                       const suite::BenchOptions& options) {
  const DeviceInfo& device = queue.device().info();
  auto shape = bench_shape(contract, device, options.shape);
  check_form(contract, options.form);
  if (options.weights && !contract.takes_weights) {
    throw InvalidArgument{fmt::format("{} takes no quantised weights, such as {}",
                                      contract.operation.name, to_string(*options.weights))};
  }
  const Scalar type = options.type.value_or(options.weights ? Scalar::f16 : contract.default_type);
  Case bench_case = contract.bench_case({shape, type, options.form, options.weights});
  const dispatch::Operation& operation = contract.operation;
  operation.validate(bench_case.problem);
  const dispatch::Variant& variant =
      options.variant.empty()
          ? dispatch::variant_in_use(queue, operation, bench_case.problem)
          : dispatch::choose_variant(operation, &dispatch::find_variant(operation, options.variant),
                                     bench_case.problem, device, dispatch::feature_verdicts(queue));
  return {contract,        std::move(shape),      type,   options.form,
          options.weights, std::move(bench_case), variant};
}

std::string Workload::circumstances() const {
  return fmt::format("{} {} {} {}{}", WEFT_VERSION, to_string(Shape{shape}), to_string(type), form,
                     weights ? to_string(*weights) : "");
}

double time_call_ms(Queue& queue, const dispatch::Call& call) {
  return tuning::time_ms([&] {
    dispatch::execute(queue, call);
    queue.finish();
  });
}

tuning::Runner runner_of(Queue& queue, Trial& trial, const dispatch::Call& call) {
  return {[&trial, call] { return trial.verify(call); },
          [&queue, call] { return time_call_ms(queue, call); }};
}

}  // namespace weft::verify
