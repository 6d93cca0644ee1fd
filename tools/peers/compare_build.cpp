// A build from Weft's cache, against a cold one and against the least that the driver must do; and
// a cold build of a large program, against the driver's own.

#include <fmt/format.h>

#include <fstream>
#include <random>

#include <weft/program.hpp>
#include <weft/source.hpp>

#include "comparison.hpp"
#include "raw_opencl.hpp"
#include "temporary_folder.hpp"

namespace peers {
namespace {

// Drivers have caches too, and some ignore comments: only new code makes a build cold.
weft::Source unseen_source() {
  std::random_device random;
  return {fmt::format("{}\nkernel void unseen(global uint2* p) {{ *p = (uint2)({}u, {}u); }}",
                      small_add_source, random(), random()),
          "peers_add.cl"};
}

/// Sixteen kernels of a few hundred operations each, with a typedef and a struct in each signature.
weft::Source unseen_large_source() {
  weft::Source source = unseen_source();
  source.text += "\ntypedef uint word;\ntypedef struct { word seed; float4 scale; } Settings;\n";
  std::random_device random;
  for (int kernel = 0; kernel < 16; ++kernel) {
    source.text += fmt::format(
        "kernel void mix{}(global word* x, Settings settings) {{\n"
        "  word a = x[0], b = settings.seed, c = get_global_id(0);\n",
        kernel);
    for (int round = 0; round < 40; ++round) {
      source.text += fmt::format(
          "  a = (a ^ (b >> 3)) * {}u + c; b = (b + a) ^ (c << 5); c += x[a & 255];\n", random());
    }
    source.text += "  x[get_global_id(0)] = a ^ b ^ c;\n}\n";
  }
  return source;
}

weft::Kernel build_expecting(weft::CacheResult expected, const weft::Context& context,
                             const weft::Source& source) {
  const weft::Program program = context.build(source);
  if (program.record().cache != expected) {
    throw std::runtime_error{fmt::format("a build should have been a cache {}, but was: {}",
                                         to_string(expected), to_string(program.record().cache))};
  }
  return program.kernel("add");
}

RawKernel load_binary(const weft::Context& context, const std::vector<unsigned char>& binary) {
  cl_device_id device = context.devices().front().native();
  const std::size_t size = binary.size();
  const unsigned char* bytes = binary.data();
  cl_int status = CL_SUCCESS;
  cl_program handle =
      clCreateProgramWithBinary(context.native(), 1, &device, &size, &bytes, nullptr, &status);
  require_success("clCreateProgramWithBinary", status);
  const std::shared_ptr<std::remove_pointer_t<cl_program>> owner{handle, clReleaseProgram};
  require_success("clBuildProgram", clBuildProgram(handle, 1, &device, "", nullptr, nullptr));
  return create_small_add(handle);
}

RawKernel build_with_driver(const weft::Context& context, const weft::Source& source,
                            bool fetches_binary) {
  cl_device_id device = context.devices().front().native();
  const char* text = source.text.c_str();
  cl_int status = CL_SUCCESS;
  cl_program handle = clCreateProgramWithSource(context.native(), 1, &text, nullptr, &status);
  require_success("clCreateProgramWithSource", status);
  const std::shared_ptr<std::remove_pointer_t<cl_program>> owner{handle, clReleaseProgram};
  require_success("clBuildProgram", clBuildProgram(handle, 1, &device, "", nullptr, nullptr));
  if (fetches_binary) binary_of(handle);
  return create_small_add(handle);
}

cl_kernel handle_of(const weft::Kernel& kernel) {
  return kernel.native();
}

cl_kernel handle_of(const RawKernel& kernel) {
  return kernel.get();
}

// The job is to get a kernel. Its release is not timed, and the check is to run one.
template <class Build>
Contender builder(weft::Queue& queue, Build build) {
  return {
      .run =
          [build] {
            std::optional<decltype(build())> kernel;
            return timed([&] { kernel = build(); })();
          },
      .read =
          [&queue, build](Indices indices) {
            const SmallAdd job{queue};
            const auto kernel = build();
            job.enqueue(handle_of(kernel));
            return pick(queue.download(job.data.c), indices);
          },
  };
}

void add_filler_entries(const TemporaryFolder& folder, int count) {
  for (int i = 0; i < count; ++i)
    std::ofstream{fmt::format("{}/entries/{:032x}.entry", folder.path(), i)} << "filler";
}

// PoCL generates every kernel's code only when it is asked for the binary, as any cache must ask.
void compare_large_build(weft::Queue& queue, unsigned rounds) {
  const weft::Context& context = queue.context();
  const weft::Context uncached =
      weft::Context::retain(context.native(), {.cache = {.enabled = false, .keep_records = false}});
  Race race;
  const auto enter = [&](const char* name, auto build) {
    race.enter(name, builder(queue, build), sum_answer(small_add_count));
  };
  using enum weft::CacheResult;
  enter("cold", [&] { return build_expecting(miss, context, unseen_large_source()); });
  enter("uncached", [&] { return build_expecting(off, uncached, unseen_large_source()); });
  enter("binary", [&] { return build_with_driver(context, unseen_large_source(), true); });
  enter("driver", [&] { return build_with_driver(context, unseen_large_source(), false); });

  const auto times = race.run(rounds);
  print_row({"cold build, large", times.at("cold"), "driver's build and binary", times.at("binary"),
             1 / 1.1});
  print_row({"cold build, large", times.at("cold"), "driver's build alone", times.at("driver")});
  print_row({"large, cache off", times.at("uncached"), "driver's build alone", times.at("driver"),
             1 / 1.1});
}

}  // namespace

void compare_build(Session& session) {
  const TemporaryFolder folder, crowded_folder;
  const weft::Context context{session.queue.device(),
                              {.cache = {.directory = folder.path(), .enabled = true}}};
  const weft::Context crowded = weft::Context::retain(
      context.native(), {.cache = {.directory = crowded_folder.path(), .enabled = true}});
  weft::Queue queue{context};

  const weft::Source source = unseen_source();
  build_expecting(weft::CacheResult::miss, context, source);
  const std::vector<unsigned char> binary = binary_of(context.build(source).native());

  build_expecting(weft::CacheResult::miss, crowded, source);
  add_filler_entries(crowded_folder, 10'000);

  Race race;
  const auto enter = [&](const char* name, auto build) {
    race.enter(name, builder(queue, build), sum_answer(small_add_count));
  };
  enter("cached", [&] { return build_expecting(weft::CacheResult::hit, context, source); });
  enter("crowded", [&] { return build_expecting(weft::CacheResult::hit, crowded, source); });
  enter("cold", [&] { return build_expecting(weft::CacheResult::miss, context, unseen_source()); });
  enter("bare", [&] { return load_binary(context, binary); });

  const auto times = race.run(session.rounds);
  const Milliseconds bare = times.at("bare");
  print_row({"build from the cache", times.at("cached"), "a cold build", times.at("cold"),
             session.on_gpu() ? std::nullopt : std::optional{100.0}});
  print_row({"build from the cache", times.at("cached"), "bare load of the binary", bare,
             bare / (1.25 * bare + Milliseconds{1})});
  print_row({"build from 10,000 entries", times.at("crowded"), "from a nearly empty cache",
             times.at("cached")});
  compare_large_build(queue, session.rounds);
}

}  // namespace peers
