// From an input to a program: by way of the cache if it can be, else the driver.
#include <algorithm>
#include <chrono>

#include "base/hash.hpp"
#include "base/system.hpp"
#include "base/text.hpp"
#include "program/driver.hpp"
#include "program/program.hpp"

namespace weft::program {
namespace {

std::vector<KeyPart> all_key_parts(const Input& input, const Device& device) {
  const DeviceInfo& info = device.info();
  std::vector<KeyPart> parts = input.key_parts;
  parts.insert(parts.end(), {{"flags", base::join(input.flags, " ")},
                             {"device", info.name + ", " + info.vendor + ", " + info.version},
                             {"extensions", base::digest(base::join(info.extensions, " "))},
                             {"driver", info.driver_version},
                             {"platform", info.platform.name + ", " + info.platform.version},
                             {"weft", WEFT_VERSION}});
  const auto environment = device::code_environment(device.state()->quirks);
  parts.insert(parts.end(), environment.begin(), environment.end());
  return parts;
}

BuildRecord start_record(const Input& input, const Device& device) {
  BuildRecord record{.key_parts = all_key_parts(input, device),
                     .name = input.name,
                     .application = base::application_name(),
                     .time = std::chrono::system_clock::now(),
                     .device = device.info().name,
                     .options = input.options,
                     .files = input.files,
                     .diagnostics = input.diagnostics};
  record.key = cache::make_key(record.key_parts);
  return record;
}

/// One build for one device.
class Builder {
 public:
  Builder(const Target& target, const Frontend& frontend)
      : target_{target}, frontend_{frontend}, record_{start_record(input_, target.device)} {}

  DeviceProgram run() && {
    const auto start = std::chrono::steady_clock::now();
    Compiled compiled = obtain();
    record_.duration = std::chrono::steady_clock::now() - start;
    complete_record(compiled);
    store_.record(record_, compiled.entry.source);
    if (!record_.ok) throw BuildError{std::move(record_)};
    return {std::move(compiled.program), std::move(compiled.entry.kernels), std::move(record_),
            std::move(compiled.entry.source), input_.flags};
  }

 private:
  Compiled obtain() {
    const auto severity = &Diagnostic::severity;
    if (std::ranges::count(input_.diagnostics, Diagnostic::Severity::error, severity) > 0)
      return {};

    const std::string why_off = input_.uncertain.empty() ? store_.why_off() : input_.uncertain;
    if (!why_off.empty()) {
      record_.notes.push_back("built without the cache: " + why_off);
      return frontend_.compile(target_);
    }
    record_.cache = CacheResult::hit;
    if (auto cached = load()) return std::move(*cached);
    // Whoever held the lock may have compiled it meanwhile.
    const cache::Lock lock = store_.lock(record_.key);
    if (auto cached = load()) return std::move(*cached);

    record_.cache = CacheResult::miss;
    Compiled compiled = frontend_.compile(target_);
    if (compiled.program.get() != nullptr) save(compiled);
    return compiled;
  }

  std::optional<Compiled> load() {
    auto entry = store_.load(record_.key);
    if (!entry || entry->binary == refused_binary_) return std::nullopt;
    cl::Program program = load_binary(target_, entry->binary, input_.flags);
    if (program.get() != nullptr) return Compiled{std::move(program), std::move(*entry)};
    record_.notes.emplace_back("the driver refused the cached binary");
    refused_binary_ = std::move(entry->binary);
    return std::nullopt;
  }

  void save(Compiled& compiled) {
    cache::Entry& entry = compiled.entry;
    entry.binary = fetch_binary(target_, compiled.program);
    entry.name = record_.name;
    entry.device = record_.device;
    if (entry.binary.empty()) {
      record_.notes.emplace_back("not cached: the driver gave no binary");
    } else {
      store_.save(record_.key, entry);
    }
  }

  void complete_record(const Compiled& compiled) {
    const cache::Entry& entry = compiled.entry;
    record_.ok = compiled.program.get() != nullptr;
    record_.log = entry.log;
    for (const Diagnostic& diagnostic : entry.diagnostics) {
      record_.diagnostics.push_back(frontend_.locate(diagnostic));
    }
    record_.notes.insert(record_.notes.end(), entry.notes.begin(), entry.notes.end());

    const base::Logger& log = target_.context.log;
    log.info("{} {} for {} in {:.1f} ms (cache {}, key {})",
             record_.ok ? "built" : "failed to build", record_.name, record_.device,
             std::chrono::duration<double, std::milli>{record_.duration}.count(),
             to_string(record_.cache), record_.key);
    for (const std::string& note : record_.notes) log.info("{}: {}", record_.name, note);
  }

  const Target& target_;
  const Frontend& frontend_;
  const Input& input_ = frontend_.input();
  cache::Store& store_ = target_.context.cache;
  BuildRecord record_;
  std::string refused_binary_;
};

}  // namespace

Program build(const Context& context, const Frontend& frontend) {
  device::check_not_forked();
  auto state = std::make_shared<ProgramState>();
  state->context = runtime::core_of(context);
  for (const Device& device : context.devices()) {
    const Target target{*state->context, device};
    state->devices.push_back(Builder{target, frontend}.run());
  }
  return Program{std::move(state)};
}

}  // namespace weft::program
