// A user's kernel with the best known values.
#include "tuning/tunable_kernel.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <weft/planners.hpp>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "source/encoding.hpp"
#include "source/unit.hpp"
#include "tuning/library.hpp"

namespace weft {
namespace tuning {
namespace {

/// A program that meets ever new sizes starts afresh at this many. The programs stay.
constexpr std::size_t max_choices = 4096;

std::string label_of(const Source& source, const std::string& name, const BuildOptions& options) {
  const source::Unit unit = source::flatten(source, options);
  // The source's own text too: without its parameters it may not get through the preprocessor.
  std::string text = source::normalize(source.text) + '\0' + unit.text;
  for (const std::string& flag : unit.flags) {
    if (!flag.starts_with("-I")) text += '\0' + flag;
  }
  return name + "@" + base::digest(text).substr(0, 12);
}

TunableState::LaunchKey key_of(const Queue& queue, const Geometry& size) {
  const auto sizes = [](const auto& given) -> std::array<std::size_t, 8> {
    if constexpr (std::is_same_v<decltype(given), const GridBlock&>) {
      const auto& [grid, block, shared] = given;
      return {grid[0],  grid[1],  grid[2], block[0],
              block[1], block[2], shared,  4 * grid.dimensions + block.dimensions};
    } else {
      return {given[0], given[1], given[2], given.dimensions};
    }
  };
  return {queue.device().native(), size.index(), std::visit(sizes, size)};
}

Choice make_choice(TunableState& state, const Settings& settings, const Geometry& geometry,
                   bool is_tuned) {
  std::unique_lock lock{state.mutex};
  auto found = state.programs.find(settings);
  if (found == state.programs.end()) {
    lock.unlock();
    const Program program = state.build(state.context, settings);
    lock.lock();
    found = state.programs.emplace(settings, program).first;
  }
  return {settings, is_tuned, found->second, found->second.kernel(state.name), geometry};
}

Choice best_choice(TunableState& state, const Device& device, const Geometry& size) {
  const ParsedSpace& space = state.space;
  const base::Logger& log = runtime::core_of(state.context)->log;
  for (const Record& record : Library::of(state.context).find(device.info(), state.key_for(size))) {
    try {
      const bool has_space = !space.parameters().empty() || space.tiling_for({}) != Tiling{};
      if (has_space && space.tiling_for(record.settings) != record.tiling)
        throw InvalidArgument{"they were tuned with other expressions for the launch"};
      Choice choice = make_choice(state, record.settings, cover(record.tiling, size), true);
      geometry::plan_pieces(choice.geometry, device.limits(), choice.kernel.limits(device));
      log.info("{}: using the values tuned on {}: {}", state.name, record.where.device,
               weft::to_string(record.settings));
      return choice;
    } catch (const Error& error) {
      log.info("{}: passing over the values tuned on {}: {}", state.name, record.where.device,
               error.what());
    }
  }
  const Settings first = space.first_values();
  return make_choice(state, first, cover(space.tiling_for(first), size), false);
}

}  // namespace

TunableState::TunableState(const Context& context, Source source, std::string name, Space space,
                           BuildOptions options)
    : context{context},
      source{std::move(source)},
      name{std::move(name)},
      space{std::move(space)},
      options{std::move(options)},
      label{label_of(this->source, this->name, this->options)} {
  for (const Parameter& parameter : this->space.parameters()) {
    if (std::ranges::count(this->options.defines, parameter.name, &Define::name) > 0)
      throw InvalidArgument{fmt::format("'{}' is both a parameter and a define", parameter.name)};
  }
}

Program TunableState::build(const Context& where, const Settings& settings) const {
  BuildOptions all = options;
  for (const auto& [parameter, value] : settings) all.defines.emplace_back(parameter, value);
  return where.build(source, all);
}

}  // namespace tuning

TunableKernel::TunableKernel(const Context& context, Source source, std::string name,
                             tuning::Space space, BuildOptions options)
    : Handle{std::make_shared<tuning::TunableState>(context, std::move(source), std::move(name),
                                                    std::move(space), std::move(options))} {}

std::shared_ptr<const tuning::Choice> TunableKernel::choose(const Queue& queue,
                                                            const Geometry& size) const {
  tuning::TunableState& own = *state();
  const tuning::TunableState::LaunchKey key = tuning::key_of(queue, size);
  std::unique_lock lock{own.mutex};
  if (const auto found = own.choices.find(key); found != own.choices.end()) return found->second;
  lock.unlock();
  auto choice =
      std::make_shared<const tuning::Choice>(tuning::best_choice(own, queue.device(), size));
  lock.lock();
  if (own.choices.size() >= tuning::max_choices) own.choices.clear();
  return own.choices[key] = std::move(choice);
}

}  // namespace weft
