#include "program/feature.hpp"

#include <map>
#include <mutex>

#include <fmt/core.h>

#include "base/system.hpp"
#include "base/text.hpp"
#include "runtime/context.hpp"

namespace weft::program {
namespace {

/// What one context knows of its devices' features.
struct Verdicts {
  std::mutex mutex;
  std::map<std::pair<const Feature*, cl_device_id>, std::string> why_off;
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

std::string first_verdict(const Feature& feature, const Context& context, const Device& device) {
  const base::Logger& log = runtime::core_of(context)->log;
  const std::string setting =
      feature.turned_off_by != nullptr ? feature.turned_off_by(context) : "";
  if (!setting.empty()) {
    std::string why = fmt::format("{} is turned off by {}", feature.name, setting);
    log.info("{}", why);
    return why;
  }
  if (feature.prove == nullptr) return {};
  try {
    feature.prove(context, device);
  } catch (const Error& error) {
    return report_withdrawal(feature, context, device,
                             fmt::format("its trial run failed: {}", error.what()));
  }
  log.info("{}: {} passed its trial run", device.info().name, feature.name);
  return {};
}

}  // namespace

std::string why_off(const Feature& feature, const Context& context, const Device& device) {
  Verdicts& verdicts = verdicts_of(context);
  const std::pair key{&feature, device.native()};
  const std::lock_guard lock{verdicts.mutex};
  if (const auto found = verdicts.why_off.find(key); found != verdicts.why_off.end())
    return found->second;
  return verdicts.why_off[key] = first_verdict(feature, context, device);
}

void withdraw(const Feature& feature, const Context& context, const Device& device,
              std::string_view cause) {
  Verdicts& verdicts = verdicts_of(context);
  const std::lock_guard lock{verdicts.mutex};
  std::string& verdict = verdicts.why_off[{&feature, device.native()}];
  if (verdict.empty()) verdict = report_withdrawal(feature, context, device, cause);
}

std::string setting_against(const Context& context, const char* variable) {
  const std::string value = base::environment(variable).value_or("on");
  const auto is_on = base::parse_switch(value);
  if (!is_on)
    runtime::core_of(context)->log.warn("{} is '{}', but must be 'on' or 'off'", variable, value);
  return is_on.value_or(false) ? "" : fmt::format("{}={}", variable, value);
}

}  // namespace weft::program
