#include "dispatch/prebuilder.hpp"

#include <algorithm>
#include <functional>
#include <mutex>

#include "base/bytes.hpp"
#include "base/hash.hpp"
#include "program/background.hpp"

namespace weft::dispatch {
namespace {

void append_number(std::string& text, std::size_t number) {
  text += base::to_little_endian(number, sizeof number);
}

void append_extent(std::string& text, const Extent& extent) {
  for (const std::size_t size : extent.sizes) append_number(text, size);
}

std::vector<RawLocal> locals_of(const Step& step) {
  std::vector<RawLocal> locals;
  for (const Binding& binding : step.kernel.arguments) {
    const auto* argument = std::get_if<Argument>(&binding);
    const auto* local = argument != nullptr ? std::get_if<RawLocal>(&argument->value) : nullptr;
    if (local != nullptr) locals.push_back(*local);
  }
  return locals;
}

}  // namespace

void Prebuilder::Launches::add(const Device& device, const Geometry& geometry,
                               std::vector<RawLocal> locals) {
  const std::optional<Geometry> wanted = program::geometry_to_prepare(device, geometry);
  if (!wanted) return;
  std::string text(1, static_cast<char>(wanted->index()));
  if (const auto* groups = std::get_if<GridBlock>(&*wanted)) {
    append_extent(text, groups->grid);
    append_extent(text, groups->block);
  } else {
    const auto* exact = std::get_if<Items>(&*wanted);
    append_extent(text, exact != nullptr ? Extent{*exact} : Extent{std::get<AtLeast>(*wanted)});
    for (const RawLocal& local : locals) append_number(text, local.count);
  }
  if (hashes_.insert(base::hash64(text)).second) shapes_.push_back({*wanted, std::move(locals)});
}

void Prebuilder::add(const PlanKey& key) {
  PackedKey::Room room;
  const PackedKey packed = PackedKey::of(key, room);
  if (keys_.contains(packed)) return;
  const Plan plan = plans_.draft(queue_, key, [&](const Feature& feature) {
    std::string why = program::why_known_off(feature, queue_.context(), queue_.device());
    if (why.empty()) features_.insert(&feature);
    return why;
  });

  std::string family;
  for (const Step& step : plan.steps) {
    const auto* groups = std::get_if<GridBlock>(&step.geometry);
    append_number(family, add_step(step));
    append_extent(family, groups != nullptr ? Extent{groups->block} : Extent{0});
    family.append(step.kernel.name).push_back('\0');
  }
  const auto [place, is_new] = family_places_.try_emplace(std::move(family), families_.size());
  if (is_new) families_.emplace_back();

  PackedKey kept = packed.kept();
  for (CodeRef& part : kept.code) {
    if (!part.code) continue;
    const CodeRef& known = code_.try_emplace(part.code->hash, part).first->second;
    if (known == part) part = known;
  }
  families_[place->second].push_back(&*keys_.insert(std::move(kept)).first);
}

void Prebuilder::add(const Kernel& kernel, const Geometry& geometry,
                     std::span<const Argument> arguments) {
  auto own = std::ranges::find(own_kernels_, kernel.state(),
                               [](const OwnKernel& known) { return known.kernel.state(); });
  if (own == own_kernels_.end()) own = own_kernels_.insert(own, {kernel});
  own->launches.add(queue_.device(), geometry, program::locals_among(arguments));
}

std::size_t Prebuilder::add_step(const Step& step) {
  const auto [place, is_new] = program_places_.try_emplace(program_key_of(step), programs_.size());
  if (is_new) programs_.push_back({step});
  Launches& launches = programs_[place->second].kernels[step.kernel.name];
  launches.add(queue_.device(), step.geometry, locals_of(step));
  return place->second;
}

void Prebuilder::build(const BuildObserver& report) {
  build_drafts(report);
  finish_plans();
}

void Prebuilder::build_drafts(const BuildObserver& report) {
  const Context& context = queue_.context();
  const Device& device = queue_.device();
  std::vector<std::function<void()>> tasks;
  for (const Feature* feature : features_) {
    if (feature->prove != nullptr)
      tasks.emplace_back([&, feature] { program::why_off(*feature, context, device); });
  }
  const std::size_t proofs = tasks.size();
  // Those for matrix units take longest, and so they go first.
  for (const bool has_feature : {true, false}) {
    for (const SuiteProgram& wanted : programs_) {
      if ((wanted.step.feature != nullptr) == has_feature)
        tasks.emplace_back([&] { build_program(wanted); });
    }
  }
  for (const OwnKernel& own : own_kernels_) {
    if (own.launches.shapes().empty()) continue;
    tasks.emplace_back(
        [&] { program::prepare_launches(own.kernel, device, own.launches.shapes()); });
  }

  BuildProgress progress{.total = tasks.size() - proofs};
  if (report) report(progress);
  const auto count = [&](std::size_t task) {
    if (task < proofs) return;
    ++progress.done;
    if (report) report(progress);
  };
  program::run_side_by_side(
      context, device, tasks.size(), [&](std::size_t task) { tasks[task](); }, count);
}

// What fails here is left to the plan, which may do without it.
void Prebuilder::build_program(const SuiteProgram& wanted) const {
  Step step = wanted.step;
  for (const auto& [name, launches] : wanted.kernels) {
    step.kernel.name = name;
    const std::optional<Kernel> kernel = plans_.programs().build_ahead(queue_, step);
    if (!kernel) return;
    try {
      program::prepare_launches(*kernel, queue_.device(), launches.shapes());
    } catch (const InvalidArgument&) {
      continue;
    }
  }
}

void Prebuilder::finish_plans() {
  const Context& context = queue_.context();
  const Device& device = queue_.device();
  std::vector<std::shared_ptr<const Prepared>> firsts(families_.size());
  program::run_side_by_side(context, device, families_.size(), [&](std::size_t family) {
    firsts[family] = plans_.get(queue_, families_[family].front()->unpacked());
  });

  const bool lost_a_feature = std::ranges::any_of(features_, [&](const Feature* feature) {
    return !program::why_known_off(*feature, context, device).empty();
  });
  std::vector<const PackedKey*> revised;
  for (std::size_t family = 0; family < families_.size(); ++family) {
    if (lost_a_feature || firsts[family]->was_revised)
      revised.insert(revised.end(), families_[family].begin(), families_[family].end());
  }

  Prebuilder launches{queue_};
  std::mutex mutex;
  program::run_side_by_side(context, device, revised.size(), [&](std::size_t key) {
    const auto prepared = plans_.get(queue_, revised[key]->unpacked());
    const std::lock_guard lock{mutex};
    for (const Step& step : prepared->plan.steps) launches.add_step(step);
  });
  launches.build_drafts({});
}

}  // namespace weft::dispatch
