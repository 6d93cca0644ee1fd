#include "dispatch/program_cache.hpp"

#include <algorithm>
#include <utility>

#include "base/embedded.hpp"
#include "program/loop_limit.hpp"
#include "program/program.hpp"
#include "program/source_frontend.hpp"

namespace weft::dispatch {

Source source_of(const Step& step) {
  const std::string path = "weft/" + step.file;
  const auto files = base::operation_files();
  const auto own = std::ranges::find(files, path, &base::EmbeddedFile::path);
  return {std::string{own != files.end() ? own->text : base::embedded_file(path).value()}, path};
}

BuildOptions options_of(const Step& step) {
  // Drivers count their warnings on standard error, where an application has no use for ours.
  BuildOptions options{.defines = step.defines, .headers = step.headers, .flags = {"-w"}};
  const std::string folder = "weft/" + step.file.substr(0, step.file.rfind('/') + 1);
  for (const auto& [path, text] : base::operation_files()) {
    if (path.starts_with(folder) || path.starts_with("weft/ops/common/"))
      options.headers.push_back({std::string{path}, std::string{text}});
  }
  return options;
}

std::string program_key_of(const Step& step) {
  std::string key;
  key.reserve(256);
  key.append(step.file);
  if (step.feature != nullptr) key.append(" with ").append(step.feature->name);
  for (const Define& define : step.defines)
    key.append("\n").append(define.name()).append("=").append(define.tokens());
  for (const Header& header : step.headers) key += '\0' + header.name + '\0' + header.text;
  return key;
}

Kernel ProgramCache::kernel_for(const Queue& queue, const Step& step) {
  std::shared_ptr<Built> built = program_for(queue, step);
  std::string name{step.kernel.name};
  if (program::breaks_long_loops(queue.device())) {
    const std::size_t index = runtime::core_of(queue.context())->index_of(queue.device());
    built =
        program_for(queue, step,
                    program::loop_checked_kernels(built->program->state()->devices[index].kernels));
    name = program::loop_checked_name(name);
  }
  std::unique_lock lock{mutex_};
  if (const auto found = built->kernels.find(name); found != built->kernels.end())
    return found->second;
  lock.unlock();
  const Kernel kernel = built->program->kernel(name);
  if (step.feature != nullptr && step.feature->adapt != nullptr) step.feature->adapt(kernel);
  lock.lock();
  return built->kernels.emplace(name, kernel).first->second;
}

std::optional<Kernel> ProgramCache::build_ahead(const Queue& queue, const Step& step) {
  try {
    return kernel_for(queue, step);
  } catch (const Error&) {
    const std::shared_ptr<Built> built = place_of(queue, step);
    const std::lock_guard lock{built->building};
    if (!built->program) built->failure = std::current_exception();
    return std::nullopt;
  }
}

bool ProgramCache::shrink_to(std::size_t count) {
  const auto is_idle = [](const std::shared_ptr<Built>& built) {
    return std::ranges::all_of(
        built->kernels, [](const auto& named) { return named.second.state().use_count() == 1; });
  };
  const std::lock_guard lock{mutex_};
  while (programs_.size() > count) {
    if (!programs_.evict_if(is_idle)) return false;
  }
  return true;
}

std::shared_ptr<ProgramCache::Built> ProgramCache::place_of(const Queue& queue, const Step& step,
                                                            const std::string& appendix) {
  const std::size_t device_index = runtime::core_of(queue.context())->index_of(queue.device());
  const std::string key = program_key_of(step) + '\0' + std::to_string(device_index) + appendix;
  const std::lock_guard lock{mutex_};
  if (const auto* found = programs_.find(key)) return *found;
  return programs_.insert(key, std::make_shared<Built>());
}

std::shared_ptr<ProgramCache::Built> ProgramCache::program_for(const Queue& queue, const Step& step,
                                                               const std::string& appendix) {
  std::shared_ptr<Built> built = place_of(queue, step, appendix);
  const std::lock_guard lock{built->building};
  if (built->program) return built;
  if (built->failure) std::rethrow_exception(std::exchange(built->failure, nullptr));

  const Context& context = queue.context();
  const Device& device = queue.device();
  Source source = source_of(step);
  source.text += appendix;
  const BuildOptions options = options_of(step);
  const auto build = [&] {
    if (step.feature != nullptr && step.feature->build != nullptr)
      return step.feature->build(context, device, source, options);
    if (build_) return build_(context, source, options);
    return program::build_for(context, device,
                              program::SourceFrontend{source, options, program::TypeProbe::skip});
  };
  built->program = build();
  return built;
}

}  // namespace weft::dispatch
