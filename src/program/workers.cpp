#include "program/workers.hpp"

#include <algorithm>
#include <charconv>

#include "base/machine.hpp"
#include "base/path.hpp"
#include "base/shared_library.hpp"
#include "base/system.hpp"
#include "cache/codec.hpp"
#include "device/identity.hpp"
#include "program/driver.hpp"
#include "program/launch_code.hpp"
#include "program/worker_program.hpp"

namespace weft::program {
namespace {

/// What a worker is allowed for: its compiler on the host, and its context on a GPU.
constexpr std::uint64_t worker_host_bytes = std::uint64_t{1} << 30;
constexpr std::uint64_t worker_device_bytes = std::uint64_t{512} << 20;
/// The rest of a GPU's memory is the application's.
constexpr std::uint64_t device_memory_share = 4;
constexpr std::size_t max_default_workers = 32;
constexpr std::size_t default_timeout_seconds = 600;

std::optional<std::size_t> number_from(const char* variable, std::size_t least,
                                       const base::Logger& log) {
  const auto text = base::environment(variable);
  if (!text) return std::nullopt;
  std::size_t number = 0;
  const char* const last = text->data() + text->size();
  const auto [end, error] = std::from_chars(text->data(), last, number);
  if (error == std::errc{} && end == last && number >= least) return number;
  log.warn("{} is '{}', but must be a whole number from {}", variable, *text, least);
  return std::nullopt;
}

cache::Entry entry_of_failure(const Job& job, const base::WorkerFailure& failure) {
  return {.source = job.text,
          .log = failure.output,
          .diagnostics = {{.message = fmt::format("the driver's compiler {}", failure.what())}}};
}

}  // namespace

Workers& Workers::of(runtime::ContextCore& context) {
  std::call_once(context.workers_made, [&] {
    // A forked child has none of their threads to wait for, and they are not its workers to end.
    context.workers = std::shared_ptr<Workers>{new Workers{context}, [](const Workers* workers) {
                                                 if (!device::is_forked()) delete workers;
                                               }};
  });
  return *static_cast<Workers*>(context.workers.get());
}

Workers::Workers(const runtime::ContextCore& context)
    : log_{context.log},
      count_{context.options.workers.count},
      host_limit_{static_cast<std::size_t>(
          std::min<std::uint64_t>({base::usable_cores(), max_default_workers,
                                   base::available_memory_bytes() / worker_host_bytes}))},
      timeout_{context.options.workers.timeout.value_or(std::chrono::seconds{
          number_from("WEFT_WORKER_TIMEOUT", 1, log_).value_or(default_timeout_seconds)})},
      chosen_program_{context.options.workers.program} {
  if (!count_) count_ = number_from("WEFT_WORKERS", 0, log_);
  if (chosen_program_.empty())
    chosen_program_ = base::to_path(base::environment("WEFT_WORKER_PROGRAM").value_or(""));
}

std::size_t Workers::limit(const Device& device) const {
  if (count_) return *count_;
  const DeviceInfo& info = device.info();
  if (info.shares_host_memory) return host_limit_;
  return std::min<std::size_t>(
      host_limit_, info.global_memory_bytes / device_memory_share / worker_device_bytes);
}

std::optional<Compiled> Workers::compile(const Target& target, const Job& job) {
  std::optional<cache::Entry> entry = run(target, job);
  if (!entry) return std::nullopt;
  if (entry->binary.empty()) return Compiled{.entry = std::move(*entry)};
  unshare_folder(launch_cache_of(target.device), entry->binary);
  cl::Program program = load_binary(target, entry->binary, job.flags);
  if (program.get() != nullptr) return Compiled{std::move(program), std::move(*entry)};
  log_.info("the driver refused a worker's binary");
  return std::nullopt;
}

std::optional<cache::Entry> Workers::run(const Target& target, const Job& job) {
  const bool is_wanted = limit(target.device) > 0 || job.kind == Job::Kind::cpp;
  const auto pool = is_wanted ? pool_for(target) : nullptr;
  if (!pool) return std::nullopt;
  using Then = base::WorkerPool::Then;
  // See DriverCache::shape_variable.
  const Then then = job.kind == Job::Kind::launch_code ? Then::leave : Then::stay;
  try {
    const std::string answer = pool->ask(encode_job(job), then).value_or("");
    if (!answer.empty()) return cache::decode_entry({}, answer);
  } catch (const base::WorkerFailure& failure) {
    return entry_of_failure(job, failure);
  } catch (const cache::FormatError& error) {
    log_.info("a job could not pass to a worker and back: {}", error.what());
  }
  return std::nullopt;
}

void Workers::dismiss() {
  const std::lock_guard lock{mutex_};
  teams_.clear();
}

std::shared_ptr<base::WorkerPool> Workers::pool_for(const Target& target) {
  std::string greeting = encode_greeting(greeting_for(target));
  const std::lock_guard lock{mutex_};
  if (!program_) program_ = find_worker_program(chosen_program_, log_);
  if (program_->empty()) return nullptr;
  // Workers keep the variables and the working folder that they started with.
  Team& team = teams_[target.device.native()];
  if (team.greeting != greeting) {
    base::WorkerPool::Options options{.arguments = {base::to_text(*program_)},
                                      .environment = {"WEFT_TRACE="},
                                      .greeting = greeting,
                                      .max_workers = std::max<std::size_t>(limit(target.device), 1),
                                      .patience = timeout_};
    team = {std::move(greeting), std::make_shared<base::WorkerPool>(std::move(options), log_)};
  }
  return team.pool;
}

std::string device_identity(const Device& device) {
  cl_platform_id platform = device.state()->platform;
  std::vector<cl::Device> siblings;
  cl::Platform{platform}.getDevices(CL_DEVICE_TYPE_ALL, &siblings);
  const auto place = std::ranges::find(siblings, device.native(), &cl::Device::get);
  std::vector<KeyPart> parts = device_key_parts(device.info());
  parts.push_back({"place", std::to_string(place - siblings.begin())});
  parts.push_back(
      {"library", base::to_text(base::library_holding(device::driver_address(platform)))});
  return cache::make_key(parts);
}

Greeting greeting_for(const Target& target) {
  std::vector<KeyPart> compiler = identify_compiler(target).key_parts;
  std::error_code unknown;
  compiler.push_back({"working folder", base::to_text(std::filesystem::current_path(unknown))});
  return {std::string{build_identity()}, device_identity(target.device), cache::make_key(compiler),
          target.context.cache.settings()};
}

}  // namespace weft::program
