#include "verify/prebuild.hpp"

#include "dispatch/prebuilder.hpp"
#include "program/background.hpp"

namespace weft::verify {

dispatch::PlanKey plan_key_of(const Queue& queue, const dispatch::Operation& operation,
                              const dispatch::Variant& variant, dispatch::Problem problem,
                              const Settings& settings) {
  return dispatch::with_aligned_offsets(
      {&operation, &variant, queue.device().native(), std::move(problem), settings});
}

void prebuild(const Queue& queue, std::span<const dispatch::PlanKey> keys) {
  if (keys.size() < 2 || program::parallel_builds(queue.context(), queue.device()) < 2) return;
  dispatch::Prebuilder prebuilder{queue};
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const Error& error) {
      runtime::core_of(queue.context())->log.debug("not built ahead: {}", error.what());
    }
  };
  for (const dispatch::PlanKey& key : keys) attempt([&] { prebuilder.add(key); });
  attempt([&] { prebuilder.build({}); });
  program::dismiss_workers(queue.context());
}

void compile_candidate(const Queue& queue, const dispatch::PlanKey& key) {
  dispatch::Prebuilder prebuilder{queue};
  prebuilder.add(key);
  prebuilder.build({});
}

}  // namespace weft::verify
