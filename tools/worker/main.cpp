// weft-worker compiles for the process that started it. See src/program/workers.hpp.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <optional>

#include "base/system.hpp"
#include "base/worker_process.hpp"
#include "cache/codec.hpp"
#include "program/cpp_frontend.hpp"
#include "program/cuda_frontend.hpp"
#include "program/driver.hpp"
#include "program/hopper_frontend.hpp"
#include "program/launch_shapes.hpp"
#include "program/spirv_frontend.hpp"
#include "program/worker_program.hpp"
#include "program/workers.hpp"

namespace weft::program {
namespace {

/// Throws Error unless it can compile just as the parent would.
Context join_parent(const Greeting& greeting) {
  if (greeting.build != build_identity()) throw Error{"it belongs to another build of Weft"};
  const CacheOptions cache{.directory = greeting.cache.directory,
                           .enabled = greeting.cache.enabled,
                           .trust_shared = greeting.cache.trust_shared,
                           .keep_records = greeting.cache.keep_records};
  for (const Device& device : devices()) {
    if (device_identity(device) != greeting.device) continue;
    Context context{device, {.cache = cache, .log = {.level = LogLevel::off}}};
    if (greeting_for({*runtime::core_of(context), device}).compiler != greeting.compiler)
      throw Error{"its compiler or that compiler's settings differ from this process's"};
    return context;
  }
  throw Error{"it does not find the device"};
}

Compiled compile(const Target& target, const Job& job) {
  switch (job.kind) {
    case Job::Kind::source: return compile_source(target, job.text, job.flags, TypeProbe::run);
    case Job::Kind::unprobed_source:
      return compile_source(target, job.text, job.flags, TypeProbe::skip);
    case Job::Kind::cuda: return compile_cuda(target, job.text, job.flags);
    case Job::Kind::cpp: return compile_cpp(target, job);
    case Job::Kind::hopper: return compile_for_hopper(target, job.text, job.flags);
    case Job::Kind::spirv: {
      std::vector<std::uint32_t> words(job.binary.size() / sizeof(std::uint32_t));
      std::memcpy(words.data(), job.binary.data(), words.size() * sizeof(std::uint32_t));
      return compile_module(target, words, job.spirv, job.flags);
    }
    default: return compile_text(target, job.text, job.flags);
  }
}

/// Throws Error for a job that the parent has to do itself.
cache::Entry do_job(const Target& target, const Job& job) {
  if (job.kind == Job::Kind::launch_code) return {.binary = compile_launch_code(target, job)};
  Compiled compiled = compile(target, job);
  if (compiled.program.get() == nullptr) return std::move(compiled.entry);
  recover_resources(target, compiled, job.flags);
  std::string& binary = compiled.entry.binary = fetch_binary(target, compiled.program);
  if (binary.empty()) throw Error{"the driver gave no binary"};
  // Loading such a binary assembles it, unless the driver's own cache has seen that very load.
  if (target.device.state()->quirks.cache_hides_resources) load_binary(target, binary, job.flags);
  return std::move(compiled.entry);
}

int serve() {
  std::optional<Context> context;
  const bool has_served = base::serve_parent([&](std::string_view request) -> std::string {
    try {
      if (!context) {
        context = join_parent(decode_greeting(request));
        return {};
      }
      const Target target{*runtime::core_of(*context), context->devices().front()};
      return cache::encode_entry({}, do_job(target, decode_job(request)));
    } catch (const Error& error) {
      // The parent meets a job's error again, and throws it with its own type.
      return context ? "" : error.what();
    }
  });
  if (has_served) base::exit_at_once(EXIT_SUCCESS);
  std::fputs("weft-worker compiles kernels for programs that use Weft, and they start it.\n",
             stderr);
  return EXIT_FAILURE;
}

}  // namespace
}  // namespace weft::program

int main() {
  return weft::program::serve();
}
