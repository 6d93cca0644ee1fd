#include "base/text.hpp"
#include "device/device.hpp"
#include "imitation/fixture.hpp"
#include "program/program.hpp"
#include "spirv/modules.hpp"
#include "verify/trial.hpp"

namespace weft::test {
namespace {

constexpr const char* reversing_kernels = R"(
    #define REVERSE(name)                                     \
      void name(global int* x) {                              \
        local int row[1024];                                  \
        row[get_local_id(0)] = x[get_local_id(0)];            \
        barrier(CLK_LOCAL_MEM_FENCE);                         \
        x[get_local_id(0)] = row[get_local_size(0) - 1 - get_local_id(0)]; \
      }
    kernel REVERSE(plain)
    kernel __attribute__((reqd_work_group_size(1024, 1, 1))) REVERSE(required)
    kernel void number(global int* x) { x[get_global_id(0)] = get_global_id(0); })";

constexpr const char* cuda_blocks = R"(
    __global__ void transpose(int* x) {
      __shared__ int tile[32][33];
      tile[threadIdx.y][threadIdx.x] = x[threadIdx.y * 32 + threadIdx.x];
      __syncthreads();
      assert(x != nullptr);
      x[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
    }
    __global__ void __launch_bounds__(512) bounded(int* x) { x[threadIdx.x] = blockDim.x; })";

bool reverses(Queue& queue, const Kernel& kernel, std::size_t block) {
  std::vector<int> numbers = counting<int>(block);
  const auto x = queue.upload(numbers);
  queue.launch(kernel, Grid{1}, Block{block}, x);
  std::ranges::reverse(numbers);
  return queue.download(x) == numbers;
}

const program::RebuiltKernel* large_block_build(const Kernel& kernel) {
  return kernel.state()->devices.front().for_large_blocks.get();
}

}  // namespace

TEST_CASE("AMD's GPUs have their architectures and the limits of their profiles") {
  for (const auto& [name, architecture] :
       {std::pair{"mi300x", "gfx942"}, {"rx9070xt", "gfx1201"}}) {
    IMITATE(name);
    CHECK(gpu.info().architecture == architecture);
    check_matches_profile(gpu.all.front(), name);
  }
}

TEST_CASE("on ROCm a kernel is compiled again at its first block of over 256") {
  IMITATE("mi300x");
  Queue queue = gpu.queue();
  const Program program = queue.context().build(reversing_kernels);

  const Kernel required = program.kernel("required");
  CHECK(reverses(queue, required, 1024));
  CHECK(large_block_build(required) == nullptr);

  const Kernel plain = program.kernel("plain");
  CHECK(reverses(queue, plain, 256));
  CHECK(large_block_build(plain) == nullptr);
  for (const std::size_t block : {257U, 1024U, 64U}) CHECK(reverses(queue, plain, block));
  CHECK_CONTAINS(error_of([&] { reverses(queue, plain, 2048); }), "allows 1024", "try block 1024");

  const auto x = queue.upload(counting<int>(1));
  const std::array<Argument, 1> arguments{x};
  CHECK(queue.plan(program.kernel("number"), AtLeast{1 << 24}, arguments).local[0] == 256);

  SKIP_UNLESS(run({"sh", "-c", "command -v clang-15"}).status == 0, "clang-15 is not installed");
  const Outcome compiled =
      run({"clang-15", "-x", "cl", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib",
           "-Werror", "-S", "-o", "-",
           gpu.folder.write("large.cl", large_block_build(plain)->program.source)});
  CHECK_CONTAINS(compiled.out + compiled.err, "size: 1024\n    .name:           plain",
                 "size: 256\n    .name:           number");
}

TEST_CASE("on ROCm a CUDA-style kernel has blocks of 1024, or of its launch bounds") {
  IMITATE("mi300x");
  Queue queue = gpu.queue();
  const Program program = queue.context().build({cuda_blocks, "blocks.cu", Language::cuda});
  const auto x = queue.upload(counting<int>(1024));

  const Kernel transpose = program.kernel("transpose");
  queue.launch(transpose, Grid{1}, Block{32, 32}, x);
  std::vector<int> expected;
  for (const int i : counting<int>(1024)) expected.push_back(i % 32 * 32 + i / 32);
  CHECK(queue.download(x) == expected);
  CHECK_CONTAINS(base::join(large_block_build(transpose)->program.flags, " "),
                 "-cl-fp32-correctly-rounded-divide-sqrt");

  const Kernel bounded = program.kernel("bounded");
  queue.launch(bounded, Grid{1}, Block{512}, x);
  CHECK(queue.download(x)[511] == 512);
  CHECK(large_block_build(bounded)->kernel.limits.max_group_items == 512);
  CHECK_CONTAINS(error_of([&] { queue.launch(bounded, Grid{1}, Block{1024}, x); }),
                 "__launch_bounds__ allows 512");
}

TEST_CASE("the build for large blocks comes from the cache the next time") {
  IMITATE("mi300x");
  for (const CacheResult expected : {CacheResult::miss, CacheResult::hit}) {
    Queue queue{Context{gpu.all.front(), {.cache = {.directory = gpu.folder / "cache"}}}};
    const Kernel plain = queue.context().build(reversing_kernels).kernel("plain");
    CHECK(reverses(queue, plain, 512));
    CHECK(large_block_build(plain)->program.record.cache == expected);
  }
}

TEST_CASE("on ROCm a SPIR-V kernel has blocks of 1024") {
  IMITATE("mi300x");
  Queue queue = gpu.queue();
  Sketch sketch;
  sketch.body = "%before = OpAtomicIIncrement %uint %out %one %zero";
  const auto out = queue.upload(std::vector<std::uint32_t>{0});
  queue.launch(queue.context().build(sketch.module()).kernel("k"), Grid{1}, Block{1024}, out, 0U,
               0U, 0.0F, 0.0F);
  CHECK(queue.download(out).front() == 1024);
}

TEST_CASE("a large block that no second build can serve is refused, with the cure") {
  const auto refusal = [](const ImitatedGpu& gpu, const char* text, const char* flag) {
    Queue queue = gpu.queue();
    const Kernel kernel = queue.context().build(text, {.flags = {flag}}).kernel("k");
    return error_of([&] { queue.launch(kernel, Grid{1}, Block{32, 16}); });
  };
  {
    IMITATE("rx580");
    CHECK_CONTAINS(refusal(gpu, "kernel void k() {}", "-w"), "'k' with block 32x16",
                   "takes only 256", "reqd_work_group_size(32, 16, 1)");
  }
  IMITATE("mi300x");
  CHECK_CONTAINS(refusal(gpu, "global int calls; kernel void k() { ++calls; }", "-cl-std=CL2.0"),
                 "would not share its program's variables");
  CHECK_CONTAINS(refusal(gpu, "kernel void k() {} kernel void caller() { return k(); }", "-w"),
                 "a build for larger ones failed");
}

TEST_CASE("on ROCm a program has variables only if its text does") {
  IMITATE("mi300x");
  const Context context = gpu.queue().context();
  CHECK_FALSE(context.build(reversing_kernels).has_variables());
  CHECK_FALSE(context.build("kernel void k() {}", {.flags = {"-cl-std=CL2.0"}}).has_variables());
}

TEST_CASE("on ROCm a dimension of 2^32 work-items is refused before the driver sees it") {
  IMITATE("mi300x");
  Queue queue = gpu.queue();
  const Kernel kernel = queue.context().build(reversing_kernels).kernel("number");
  const auto x = queue.upload(counting<int>(1));
  const std::array<Argument, 1> arguments{x};
  constexpr std::size_t limit = std::size_t{1} << 32;
  CHECK(queue.plan(kernel, Items{limit - 256}, arguments).global[0] == limit - 256);
  for (const Geometry& geometry : {Geometry{Items{limit}}, Geometry{AtLeast{limit - 1}}}) {
    CHECK_CONTAINS(error_of([&] { queue.launch_with(kernel, geometry, arguments); }),
                   "overflows the 32 bits of gfx942", "grid-stride loop");
  }
}

TEST_CASE("on ROCm the suite plans 2^34 elements within its global sizes") {
  IMITATE("mi300x");
  const geometry::DeviceLimits& limits = gpu.all.front().limits();
  for (const verify::Contract* contract : verify::all_contracts()) {
    const dispatch::Operation& operation = contract->operation;
    if (operation.name == "bfs" || operation.name == "spmv") continue;  // They make their graphs.
    std::vector<std::size_t> shape = contract->default_shape(gpu.info());
    const auto problem = [&] {
      return contract->bench_case({shape, contract->default_type}).problem;
    };
    while (verify::bytes_of(problem()) < 0x1p37) shape.front() *= 2;
    const Settings none;
    dispatch::Planner planner{gpu.info(), limits, none};
    for (const dispatch::Step& step :
         find_variant(operation, "portable").plan(problem(), planner).steps) {
      const std::string refusal =
          error_of([&] { geometry::plan_pieces(step.geometry, limits, {}); });
      CHECK_MESSAGE(refusal == "nothing was thrown", step.file);
    }
  }
}

TEST_CASE("a grid that is folded to fit a global size covers every element once") {
  IMITATE("mi300x");
  auto state = std::make_shared<device::DeviceState>(*gpu.all.front().state());
  state->limits.max_global_items = 1023;
  Queue queue{Context{Device{std::move(state)}, {.cache = {.enabled = false}}}};
  for (const char* operation : {"add", "copy", "gather", "scatter_add"}) {
    const verify::Contract& contract = verify::find_contract(operation);
    std::vector<std::size_t> shape(contract.default_shape(gpu.info()).size(), 203);
    if (shape.size() == 1) shape.front() = 50'001;
    const auto results =
        suite::bench(queue, operation, {.shape = shape, .variant = "portable", .repeats = 1});
    CHECK_MESSAGE(results.at(0).failure.empty(), std::string{operation}, results.at(0).failure);
  }
}

TEST_CASE("the suite keeps within ROCm's groups") {
  IMITATE("mi300x");
  check_small_cases(gpu.queue(), "histogram");
}

}  // namespace weft::test
