// A user's kernel as the tuner's subject.
#include <map>
#include <mutex>

#include <fmt/core.h>
#include <weft/planners.hpp>

#include "base/hash.hpp"
#include "program/launch_shapes.hpp"
#include "runtime/queue.hpp"
#include "tuning/library.hpp"
#include "tuning/search.hpp"
#include "tuning/tunable_kernel.hpp"
#include "tuning/verifier.hpp"

namespace weft {
namespace tuning {
namespace {

/// An argument's value or size, for telling one search from another.
struct SpellArgument {
  std::string operator()(const RawBuffer* buffer) const {
    return std::to_string(buffer->size_bytes());
  }
  std::string operator()(const Image* image) const { return weft::to_string(image->extent()); }
  std::string operator()(const RawLocal& local) const { return std::to_string(local.count); }
  std::string operator()(const RawValue& value) const {
    return base::digest({static_cast<const char*>(value.data), value.type.bytes});
  }
  std::string operator()(const void* /*handle*/) const { return {}; }
  std::string operator()(std::int64_t number) const { return std::to_string(number); }
  std::string operator()(std::uint64_t number) const { return std::to_string(number); }
  std::string operator()(double number) const { return fmt::format("{}", number); }
};

std::string circumstances_of(const ParsedSpace& space, const Geometry& size,
                             const std::vector<Argument>& arguments, const Check& check) {
  std::string text = fmt::format("{}; {}; {} {}", spell_size(size), space.spell_tiling(),
                                 check.tolerance.value_or(-1), check.reference != nullptr);
  for (const Argument& argument : arguments)
    text += "; " + std::visit(SpellArgument{}, argument.value);
  return text;
}

std::optional<Point> resolve_in(const ParsedSpace& space, const Device& device,
                                const Geometry& size, const Settings& settings) {
  try {
    geometry::plan_pieces(cover(space.tiling_for(settings), size), device.limits(), {});
  } catch (const InvalidArgument&) {
    return std::nullopt;
  }
  return Point{settings, space.parameters()};
}

/// Makes the application's later launches see what has been kept, however the search ends.
struct Rechoosing {
  TunableState& state;
  ~Rechoosing() {
    const std::lock_guard lock{state.mutex};
    state.choices.clear();
  }
};

}  // namespace
}  // namespace tuning

tuning::Result TunableKernel::tune(Queue& own_queue, const Geometry& size,
                                   const std::vector<Argument>& arguments,
                                   const tuning::Options& options,
                                   const tuning::Check& check) const {
  own_queue.state()->captures.refuse("TunableKernel::tune");
  tuning::TunableState& own = *state();
  const tuning::ParsedSpace& space = own.space;
  if (space.parameters().empty())
    throw InvalidArgument{fmt::format("'{}' has no parameters to tune", own.name)};
  if (!(check.tolerance.value_or(0) >= 0)) throw InvalidArgument{"a tolerance cannot be negative"};
  const runtime::ContextCore& context = *runtime::core_of(own.context);
  const auto store = tuning::Store::make(context.cache.settings(), context.log);
  own_queue.finish();
  Queue queue = tuning::make_candidate_queue(own_queue);

  const auto geometry_for = [&](const Settings& settings) {
    return tuning::cover(space.tiling_for(settings), size);
  };
  const Settings start = space.first_values();
  const Kernel first = own.build(own.context, start).kernel(own.name);
  own_queue.plan(first, geometry_for(start), arguments);
  tuning::Verifier verifier{queue, first.signature(), arguments, check.tolerance};
  if (check.reference)
    check.reference();
  else
    own_queue.launch_with(first, geometry_for(start), arguments);
  own_queue.finish();
  if (!verifier.learn_result()) {
    throw InvalidArgument{
        fmt::format(
            "'{}' changes none of its arguments, so a candidate that does nothing would win",
            own.name),
        "clear its outputs first, and give it inputs other than zeros"};
  }

  verifier.poison_outputs([&] { queue.launch_with(first, geometry_for(start), arguments).wait(); });

  tuning::Subject subject;
  subject.key = own.key_for(size);
  subject.where = tuning::Identity::of(queue.device().info());
  subject.circumstances = tuning::circumstances_of(space, size, arguments, check);
  subject.resolve = [&](const Settings& settings) {
    return tuning::resolve_in(space, queue.device(), size, settings);
  };
  std::mutex mutex;
  std::map<Settings, Kernel> compiled{{start, first}};
  const auto kernel_for = [&](const Settings& settings) {
    std::unique_lock lock{mutex};
    if (const auto found = compiled.find(settings); found != compiled.end()) return found->second;
    lock.unlock();
    const Kernel kernel = own.build(queue.context(), settings).kernel(own.name);
    lock.lock();
    return compiled.emplace(settings, kernel).first->second;
  };
  subject.queue = queue;
  subject.compile = [&](const Settings& settings) {
    const program::LaunchShape launch{geometry_for(settings), program::locals_among(arguments)};
    program::prepare_launches(kernel_for(settings), queue.device(), {&launch, 1});
  };
  subject.build = [&](const Settings& settings) {
    const Kernel kernel = kernel_for(settings);
    const Geometry geometry = geometry_for(settings);
    queue.plan(kernel, geometry, arguments);
    const auto run = [&queue, &arguments, kernel, geometry] {
      queue.launch_with(kernel, geometry, arguments).wait();
    };
    return tuning::Runner{[&verifier, run] {
                            verifier.restore_all();
                            run();
                            return verifier.compare();
                          },
                          [&verifier, run] {
                            verifier.restore_changed();
                            return tuning::time_ms(run);
                          }};
  };
  subject.describe = [&](const Settings& winner, tuning::Record& record) {
    record.settings = winner;
    record.tiling = space.tiling_for(winner);
  };
  subject.start = start;
  subject.incumbents = {start, choose(own_queue, size)->settings};

  const auto known = tuning::Library::of(own.context).find(queue.device().info(), subject.key);
  if (!known.empty() && !subject.resolve(known.front().settings)) {
    context.log.warn("'{}' was tuned to {}, which lies outside this space and will be replaced",
                     own.name, to_string(known.front().settings));
  }

  const tuning::Rechoosing rechoosing{own};
  return tuning::search(subject, options, store);
}

}  // namespace weft
