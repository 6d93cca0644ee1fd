// From an input to a program: by way of the cache if it can be, else the driver.
#include <algorithm>
#include <chrono>

#include "program/background.hpp"
#include "program/driver.hpp"
#include "program/program.hpp"
#include "program/record.hpp"
#include "program/workers.hpp"

namespace weft::program {
namespace {

Compiled refuse_to_compile(const Device& device) {
  Compiled refused;
  refused.entry.diagnostics = {
      {.message = device.info().name + " has no compiler, and the cache has no binary of this"},
      {.severity = Diagnostic::Severity::note,
       .message = "install the driver's compiler, or import a bundle that holds the program"}};
  return refused;
}

/// One build for one device.
class Builder {
 public:
  Builder(const Target& target, const Frontend& frontend)
      : target_{target},
        frontend_{frontend},
        record_{start_record(input_, target.device, compiler_)} {}

  DeviceProgram run() && {
    const auto start = std::chrono::steady_clock::now();
    Compiled compiled = obtain();
    record_.duration = std::chrono::steady_clock::now() - start;
    complete_record(compiled);
    publish_record(target_.context, record_, start, compiled.entry.source);
    if (!record_.ok) throw BuildError{std::move(record_)};
    return {std::move(compiled.program),
            std::move(compiled.entry.kernels),
            std::move(record_),
            std::move(compiled.entry.source),
            input_.flags,
            std::move(launch_code_)};
  }

 private:
  Compiled obtain() {
    const auto errors =
        std::ranges::count(input_.diagnostics, Diagnostic::Severity::error, &Diagnostic::severity);
    if (errors > 0) return {};

    if (!input_.uncertain.empty()) return compile_uncached(input_.uncertain);
    if (!compiler_.doubt.empty()) return compile_uncached(compiler_.doubt);
    if (auto cached = load()) return std::move(*cached);
    if (const std::string why = store_.why_off(); !why.empty()) return compile_uncached(why);

    // Whoever held the lock may have compiled it meanwhile.
    const cache::Lock lock = store_.lock(record_.key);
    if (auto cached = load()) return std::move(*cached);

    record_.cache = CacheResult::miss;
    if (!why_unusable_.empty()) record_.notes.push_back(why_unusable_);
    Compiled compiled = compile();
    if (compiled.program.get() != nullptr) save(compiled);
    return compiled;
  }

  Compiled compile_uncached(const std::string& reason) {
    record_.notes.push_back("built without the cache: " + reason);
    return compile();
  }

  Compiled compile() const {
    if (!target_.device.info().has_compiler) return refuse_to_compile(target_.device);
    if (!Background::is_on()) return compile_here();
    Workers& workers = Workers::of(target_.context);
    if (auto compiled = workers.compile(target_, frontend_.job())) return std::move(*compiled);
    const auto turn = workers.wait_for_turn();
    return compile_here();
  }

  Compiled compile_here() const {
    Compiled compiled = frontend_.compile(target_);
    recover_resources(target_, compiled, input_.flags);
    return compiled;
  }

  std::optional<Compiled> load() {
    std::string flaw;
    auto entry = store_.load(record_.key, &flaw);
    if (!flaw.empty()) why_unusable_ = "the cached entry was not used: " + flaw;
    if (!entry) return std::nullopt;

    unshare_folder(driver_cache_, entry->binary);
    cl::Program program = load_binary(target_, entry->binary, input_.flags);
    if (program.get() == nullptr) {
      why_unusable_ = "the driver refused the cached binary";
      return std::nullopt;
    }
    record_.cache = CacheResult::hit;
    keep_launch_code(entry->binary);
    return Compiled{std::move(program), std::move(*entry)};
  }

  void save(Compiled& compiled) {
    cache::Entry& entry = compiled.entry;
    if (entry.binary.empty()) {
      entry.binary = fetch_binary(target_, compiled.program);
      if (target_.device.state()->quirks.binary_spoils_variables &&
          reports_variables(compiled.program, target_.device)) {
        compiled.program = compile_here().program;
      }
    }
    entry.name = record_.name;
    entry.device = record_.device;
    if (entry.binary.empty()) {
      record_.notes.emplace_back("not cached: the driver gave no binary");
    } else if (store_.save(record_.key, entry)) {
      keep_launch_code(entry.binary);
    } else {
      record_.notes.emplace_back("not cached: the entry could not be written");
    }
  }

  void keep_launch_code(std::string_view binary) {
    launch_code_ = LaunchCodeKeeper::watch(driver_cache_, binary, store_, record_.key);
  }

  void complete_record(const Compiled& compiled) {
    const cache::Entry& entry = compiled.entry;
    record_.ok = compiled.program.get() != nullptr;
    record_.log = entry.log;
    for (const Diagnostic& diagnostic : entry.diagnostics) {
      record_.diagnostics.push_back(frontend_.locate(diagnostic));
    }
    record_.notes.insert(record_.notes.end(), entry.notes.begin(), entry.notes.end());
  }

  const Target& target_;
  const Frontend& frontend_;
  const Input& input_ = frontend_.input();
  const cache::Store& store_ = target_.context.cache;
  const device::DriverCache driver_cache_ = launch_cache_of(target_.device);
  const Compiler compiler_ = identify_compiler(target_);
  BuildRecord record_;
  std::string why_unusable_;
  std::unique_ptr<LaunchCodeKeeper> launch_code_;
};

Program build_each(const Context& context,
                   const std::function<DeviceProgram(const Target&)>& build_one) {
  device::check_not_forked();
  auto state = std::make_shared<ProgramState>();
  state->context = runtime::core_of(context);
  for (const Device& device : context.devices())
    state->devices.push_back(build_one({*state->context, device}));
  return Program{std::move(state)};
}

}  // namespace

DeviceProgram build(const Target& target, const Frontend& frontend) {
  return Builder{target, frontend}.run();
}

Program build(const Context& context, const Frontend& frontend) {
  return build_each(context, [&](const Target& target) { return build(target, frontend); });
}

Program build(const Context& context,
              const std::function<std::unique_ptr<Frontend>(const Device&)>& frontend_for) {
  return build_each(
      context, [&](const Target& target) { return build(target, *frontend_for(target.device)); });
}

Program build_for(const Context& context, const Device& device, const Frontend& frontend) {
  return build_each(context, [&](const Target& target) {
    return target.device == device ? build(target, frontend) : DeviceProgram{};
  });
}

}  // namespace weft::program
