#include "dispatch/feature.hpp"

#include <fmt/core.h>

#include "runtime/context.hpp"

namespace weft::dispatch {
namespace {

std::string report_withdrawal(const Feature& feature, const Queue& queue, std::string_view cause) {
  const base::Logger& log = runtime::core_of(queue.context())->log;
  std::string why = fmt::format("{} was dropped, because {}", feature.name, cause);
  if (feature.is_expected) {
    log.warn("{}: {}", queue.device().info().name, why);
  } else {
    log.info("{}: {}", queue.device().info().name, why);
  }
  return why;
}

std::string first_verdict(const Feature& feature, const Queue& queue) {
  const base::Logger& log = runtime::core_of(queue.context())->log;
  const std::string setting =
      feature.turned_off_by != nullptr ? feature.turned_off_by(queue.context()) : "";
  if (!setting.empty()) {
    std::string why = fmt::format("{} is turned off by {}", feature.name, setting);
    log.info("{}", why);
    return why;
  }
  if (feature.prove == nullptr) return {};
  try {
    feature.prove(queue.context(), queue.device());
  } catch (const Error& error) {
    return report_withdrawal(feature, queue, fmt::format("its trial run failed: {}", error.what()));
  }
  log.info("{}: {} passed its trial run", queue.device().info().name, feature.name);
  return {};
}

}  // namespace

std::string Features::why_off(const Feature& feature, const Queue& queue) {
  const std::pair key{&feature, queue.device().native()};
  const std::lock_guard lock{mutex_};
  if (const auto found = verdicts_.find(key); found != verdicts_.end()) return found->second;
  return verdicts_[key] = first_verdict(feature, queue);
}

void Features::withdraw(const Feature& feature, const Queue& queue, std::string_view cause) {
  const std::lock_guard lock{mutex_};
  std::string& verdict = verdicts_[{&feature, queue.device().native()}];
  if (verdict.empty()) verdict = report_withdrawal(feature, queue, cause);
}

}  // namespace weft::dispatch
