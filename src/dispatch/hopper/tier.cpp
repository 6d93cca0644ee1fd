#include "dispatch/hopper/tier.hpp"

#include <fmt/core.h>

#include "base/system.hpp"
#include "base/text.hpp"
#include "runtime/context.hpp"

namespace weft::dispatch::hopper {
namespace {

/// A word that is not understood turns the step off, which is the safe side.
std::string why_turned_off(const runtime::ContextCore& context) {
  if (!context.options.allow_hopper)
    return "the Hopper tier is turned off by ContextOptions::allow_hopper";
  const std::string value = base::environment("WEFT_HOPPER").value_or("on");
  const auto is_on = base::parse_switch(value);
  if (is_on.value_or(false)) return {};
  if (!is_on) context.log.warn("WEFT_HOPPER is '{}', but must be 'on' or 'off'", value);
  return "the Hopper tier is turned off by WEFT_HOPPER=" + value;
}

std::string report_drop(const Queue& queue, std::string_view cause) {
  std::string why = fmt::format("the Hopper tier was dropped, because {}", cause);
  runtime::core_of(queue.context())->log.warn("{}: {}", queue.device().info().name, why);
  return why;
}

}  // namespace

std::string Tier::why_off(const Queue& queue) {
  const std::lock_guard lock{mutex_};
  const auto found = verdicts_.find(queue.device().native());
  if (found != verdicts_.end()) return found->second;
  return verdicts_[queue.device().native()] = decide(queue);
}

void Tier::drop(const Queue& queue, std::string_view cause) {
  const std::lock_guard lock{mutex_};
  std::string& verdict = verdicts_[queue.device().native()];
  if (verdict.empty()) verdict = report_drop(queue, cause);
}

std::string Tier::decide(const Queue& queue) const {
  const runtime::ContextCore& context = *runtime::core_of(queue.context());
  if (std::string why = why_turned_off(context); !why.empty()) {
    context.log.info("{}", why);
    return why;
  }
  try {
    proof_(queue.context(), queue.device());
  } catch (const Error& error) {
    return report_drop(queue, fmt::format("its trial run failed: {}", error.what()));
  }
  context.log.info("{}: the Hopper tier passed its trial run", queue.device().info().name);
  return {};
}

}  // namespace weft::dispatch::hopper
