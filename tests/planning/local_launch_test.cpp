// Planned launches of kernels with local memory, from each kind of input.
#include <numeric>
#include <vector>

#include <weft/weft.hpp>

#include "differential/toolchain.hpp"
#include "support/support.hpp"

namespace weft::test {
namespace {

/// Each copies `in` to `out` through local memory.
constexpr const char* staging_kernels = R"(
  #define HERE (get_global_id(1) * get_global_size(0) + get_global_id(0))
  #define THROUGH(place) place = in[HERE]; barrier(CLK_LOCAL_MEM_FENCE); out[HERE] = place
  #define COPY global const int* in, global int* out

  kernel void line(COPY) { local int t[48]; THROUGH(t[get_local_id(0)]); }
  kernel void tile(COPY) { local int t[4][8]; THROUGH(t[get_local_id(1)][get_local_id(0)]); }
  kernel void flat(COPY) {
    local int t[40];
    THROUGH(t[get_local_id(1) * get_local_size(0) + get_local_id(0)]);
  }
  kernel void two(COPY) {
    local int many[1024], few[24];
    THROUGH(many[get_local_id(0)]);
    THROUGH(few[get_local_id(0)]);
  }
  kernel void given(COPY, local int* a, local int* b) {
    THROUGH(a[get_local_id(0)]);
    THROUGH(b[get_local_id(0)]);
  }
  kernel void spread(COPY, int step) { local int t[64]; THROUGH(t[get_local_id(0) * step]); }

  kernel void sums(COPY) {
    local int t[32];
    const int x = get_local_id(0);
    t[x] = in[get_global_id(0)];
    for (int s = 16; s > 0; s >>= 1) {
      barrier(CLK_LOCAL_MEM_FENCE);
      if (x < s) t[x] += t[x + s];
    }
    if (x == 0) out[get_group_id(0)] = t[0];
  })";

Queue& staging_queue() {
  static Queue& queue = *new Queue{Context{select_device()}};
  return queue;
}

std::vector<int> counting(std::size_t count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

/// Checks the copy, and gives the group that made it.
template <class... Rest>
Extent copied(const Kernel& kernel, const Items& items, const Rest&... rest) {
  Queue& queue = staging_queue();
  const std::vector<int> numbers = counting(items[0] * items[1]);
  const auto in = queue.upload(numbers);
  const auto out = queue.upload(std::vector<int>(numbers.size()));
  const std::vector<Argument> arguments{in, out, rest...};
  queue.launch_with(kernel, items, arguments);
  CAPTURE(kernel.signature().name);
  CHECK(queue.download(out) == numbers);
  return queue.plan(kernel, items, arguments).local;
}

void check_staging(const Program& program) {
  for (const Items& items : {Items{1 << 16}, Items{256, 256}}) {
    const Extent line = copied(program.kernel("line"), items);
    CHECK((line[0] >= 16 && line[0] <= 48 && line[1] == 1));
    const Extent tile = copied(program.kernel("tile"), items);
    CHECK((tile[0] >= 4 && tile[0] <= 8 && tile[1] <= 4));
    const Extent flat = copied(program.kernel("flat"), items);
    CHECK((flat[0] >= 16 && flat[0] * flat[1] <= 40));
  }
  CHECK(copied(program.kernel("two"), Items{1 << 16})[0] <= 24);

  // The same bytes in all, shared differently.
  const Kernel given = program.kernel("given");
  CHECK(copied(given, Items{1 << 16}, Local<int>{16}, Local<int>{16})[0] == 16);
  CHECK(copied(given, Items{1 << 16}, Local<int>{28}, Local<int>{4})[0] == 4);
  CHECK_CONTAINS(error_of([&] { copied(program.kernel("spread"), Items{4096}, 2); }), "'spread'",
                 "cannot tell", "Block{", "reqd_work_group_size");

  Queue& queue = staging_queue();
  const auto sums = queue.upload(std::vector<int>(2));
  queue.launch(program.kernel("sums"), Items{64}, queue.upload(counting(64)), sums);
  CHECK(queue.download(sums) == std::vector{31 * 32 / 2, 63 * 64 / 2 - 31 * 32 / 2});
  CHECK_CONTAINS(error_of([&] { queue.launch(program.kernel("sums"), Items{50}, sums, sums); }),
                 "the group that fills", "is 32", "AtLeast{50}");
}

}  // namespace

TEST_CASE("a planned group keeps within local arrays and arguments") {
  const Program program = staging_queue().context().build(staging_kernels);
  check_staging(program);

  const auto& device = staging_queue().device().limits();
  CHECK(geometry::grid_stride(1 << 20, device, program.kernel("line").limits()).block[0] <= 48);
  CHECK(geometry::cover_rows(4096, 4096, device, program.kernel("tile").limits()).block[1] <= 4);
  CHECK_CONTAINS(error_of([&] {
                   geometry::reduction_tree(999, 2, device, program.kernel("spread").limits());
                 }),
                 "cannot tell", "'t'");

  // A block of the user's own is not questioned.
  const auto numbers = staging_queue().upload(counting(32));
  staging_queue().launch(program.kernel("spread"), Grid{1}, Block{32}, numbers, numbers, 2);
  CHECK(staging_queue().download(numbers) == counting(32));
}

TEST_CASE("a planned group keeps within a module's local memory, optimised or not") {
  SKIP_UNLESS(can_make_modules(), no_compilers);
  for (const char* level : {"-O0", "-O2"}) {
    CAPTURE(std::string{level});
    const Translation translation = translate(Source{staging_kernels}, {{level}, "1.0"});
    REQUIRE_MESSAGE(translation.module, translation.log);
    check_staging(staging_queue().context().build(*translation.module));
  }
}

TEST_CASE("a planned block keeps within a CUDA-style kernel's shared memory") {
  const Program program = staging_queue().context().build(Source{R"(
    #define HERE (blockIdx.x * blockDim.x + threadIdx.x)
    __global__ void fixed(const int* in, int* out) {
      __shared__ int t[48];
      t[threadIdx.x] = in[HERE];
      __syncthreads();
      out[HERE] = t[threadIdx.x];
    }
    __global__ void shuffled(const int* in, int* out) {
      out[HERE] = __shfl_sync(__activemask(), in[HERE], threadIdx.x % 32);
    }
    __global__ void dynamic(const int* in, int* out) {
      extern __shared__ int t[];
      t[threadIdx.x] = in[HERE];
      __syncthreads();
      out[HERE] = t[threadIdx.x];
    })",
                                                                 "staging.cu", Language::cuda});
  CHECK(copied(program.kernel("fixed"), Items{1 << 16})[0] <= 48);
  for (const std::size_t count : {32U, 96U, 1U << 16}) {
    CHECK(copied(program.kernel("shuffled"), Items{count})[0] % 32 == 0);
  }
  CHECK_CONTAINS(error_of([&] { copied(program.kernel("dynamic"), Items{4096}); }), "Block{");
}

}  // namespace weft::test
