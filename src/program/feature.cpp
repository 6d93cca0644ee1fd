#include "program/feature.hpp"

#include <map>
#include <mutex>

#include <fmt/core.h>

#include "base/system.hpp"
#include "base/text.hpp"
#include "runtime/context.hpp"

namespace weft::program {
namespace {

struct Verdict {
  std::string why_off;
  /// Held over the proof, so that other features' can run meanwhile.
  std::mutex proving;
  bool is_proved = false;
};

/// What one context knows of its devices' features.
struct Verdicts {
  std::mutex mutex;
  std::map<std::pair<const Feature*, cl_device_id>, Verdict> all;
};

Verdicts& verdicts_of(const Context& context) {
  runtime::ContextState& state = *context.state();
  std::call_once(state.features_made, [&] { state.features = std::make_shared<Verdicts>(); });
  return *static_cast<Verdicts*>(state.features.get());
}

std::string report_withdrawal(const Feature& feature, const Context& context, const Device& device,
                              std::string_view cause) {
  const base::Logger& log = runtime::core_of(context)->log;
  std::string why = fmt::format("{} was dropped, because {}", feature.name, cause);
  if (feature.is_expected) {
    log.warn("{}: {}", device.info().name, why);
  } else {
    log.info("{}: {}", device.info().name, why);
  }
  return why;
}

/// The caller holds the mutex of the context's verdicts.
Verdict& verdict_on(const Feature& feature, const Context& context, const Device& device) {
  const auto [place, is_new] = verdicts_of(context).all.try_emplace({&feature, device.native()});
  Verdict& verdict = place->second;
  if (!is_new || feature.turned_off_by == nullptr) return verdict;
  if (const std::string setting = feature.turned_off_by(context); !setting.empty()) {
    verdict.why_off = fmt::format("{} is turned off by {}", feature.name, setting);
    runtime::core_of(context)->log.info("{}", verdict.why_off);
  }
  return verdict;
}

void run_proof(const Feature& feature, const Context& context, const Device& device) {
  try {
    feature.prove(context, device);
  } catch (const Error& error) {
    return withdraw(feature, context, device,
                    fmt::format("its trial run failed: {}", error.what()));
  }
  runtime::core_of(context)->log.info("{}: {} passed its trial run", device.info().name,
                                      feature.name);
}

}  // namespace

std::string why_known_off(const Feature& feature, const Context& context, const Device& device) {
  const std::lock_guard lock{verdicts_of(context).mutex};
  return verdict_on(feature, context, device).why_off;
}

std::string why_off(const Feature& feature, const Context& context, const Device& device) {
  std::unique_lock lock{verdicts_of(context).mutex};
  Verdict& verdict = verdict_on(feature, context, device);
  if (!verdict.why_off.empty() || feature.prove == nullptr) return verdict.why_off;
  lock.unlock();
  const std::lock_guard proving{verdict.proving};
  if (!verdict.is_proved) run_proof(feature, context, device);
  verdict.is_proved = true;
  return why_known_off(feature, context, device);
}

void withdraw(const Feature& feature, const Context& context, const Device& device,
              std::string_view cause) {
  const std::lock_guard lock{verdicts_of(context).mutex};
  std::string& why = verdict_on(feature, context, device).why_off;
  if (why.empty()) why = report_withdrawal(feature, context, device, cause);
}

std::string setting_against(const Context& context, const char* variable) {
  const std::string value = base::environment(variable).value_or("on");
  const auto is_on = base::parse_switch(value);
  if (!is_on)
    runtime::core_of(context)->log.warn("{} is '{}', but must be 'on' or 'off'", variable, value);
  return is_on.value_or(false) ? "" : fmt::format("{}={}", variable, value);
}

}  // namespace weft::program
