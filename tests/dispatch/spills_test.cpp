// Planning by a device's registers, and again when its driver reports spills. The driver at hand
// stands in for AMD's and Intel's.
#include <cstring>

#include <weft/suite.hpp>

#include "device/opencl.hpp"
#include "dispatch/prebuilder.hpp"
#include "support/device.hpp"
#include "support/interposed.hpp"
#include "tuning/store.hpp"
#include "verify/workload.hpp"

namespace weft::test {
namespace {

const suite::BenchOptions portable_gemm{
    .shape = {256, 256, 32}, .variant = "portable", .repeats = 1};

/// The answer for a kernel whose work-items have so many accumulators.
using SpillBytes = std::function<cl_ulong(int accumulators)>;

enum class Vendor { amd, intel };

/// While it lives, the device answers as one of that vendor's, with one compute unit.
class SpillingGpu {
 public:
  SpillingGpu(Vendor vendor, SpillBytes spills, cl_device_type type = CL_DEVICE_TYPE_GPU)
      : vendor_{vendor}, spills_{std::move(spills)}, type_{type} {
    active = this;
  }

  Queue queue() {
    const auto sink = [this](LogLevel, std::string_view line) { log.append(line) += '\n'; };
    return Queue{
        Context{Device::retain(native_), {.cache = cache(), .log = {LogLevel::info, sink}}}};
  }
  CacheOptions cache() const { return {.directory = folder_ / "cache", .enabled = false}; }

  std::string log;

 private:
  static constexpr std::size_t sub_group_size = 8;

  /// Where a query wants its answer.
  struct Reply {
    void* value;
    std::size_t* size;

    cl_int with_bytes(const void* bytes, std::size_t count) const {
      if (value != nullptr) std::memcpy(value, bytes, count);
      if (size != nullptr) *size = count;
      return CL_SUCCESS;
    }
    cl_int with_text(const char* text) const { return with_bytes(text, std::strlen(text) + 1); }
    cl_int with(auto number) const { return with_bytes(&number, sizeof number); }
  };

  static int define_in(cl_kernel kernel, const std::string& name) {
    const std::string source =
        cl::Kernel{kernel, true}.getInfo<CL_KERNEL_PROGRAM>().getInfo<CL_PROGRAM_SOURCE>();
    const std::string start = "#define " + name + ' ';
    const std::size_t place = source.find(start);
    return place == std::string::npos ? 0 : std::stoi(source.substr(place + start.size(), 4));
  }

  static cl_int CL_API_CALL describe_device(cl_device_id id, cl_device_info name, std::size_t room,
                                            void* value, std::size_t* size) {
    const Reply reply{value, size};
    const bool is_amd = active->vendor_ == Vendor::amd;
    switch (name) {
      case CL_DEVICE_TYPE: return reply.with(active->type_);
      case CL_DEVICE_MAX_COMPUTE_UNITS: return reply.with(cl_uint{1});
      case CL_DEVICE_NAME: return reply.with_text(is_amd ? "gfx1100" : "Arc");
      case CL_DEVICE_EXTENSIONS:
        return reply.with_text(is_amd ? "cl_amd_device_attribute_query"
                                      : "cl_intel_required_subgroup_size");
      default: return active->device_info_(id, name, room, value, size);
    }
  }

  static cl_int CL_API_CALL describe_kernel(cl_kernel kernel, cl_device_id id,
                                            cl_kernel_work_group_info name, std::size_t room,
                                            void* value, std::size_t* size) {
    const Reply reply{value, size};
    const auto bytes = [&] {
      return active->spills_(define_in(kernel, "ITEM_M") * define_in(kernel, "ITEM_N"));
    };
    if (name == CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE) return reply.with(sub_group_size);
    if (name == CL_KERNEL_PRIVATE_MEM_SIZE && active->vendor_ == Vendor::amd)
      return reply.with(bytes());
    if (name == CL_KERNEL_SPILL_MEM_SIZE_INTEL && active->vendor_ == Vendor::intel)
      return reply.with(bytes() * sub_group_size);
    return active->kernel_info_(kernel, id, name, room, value, size);
  }

  static inline SpillingGpu* active = nullptr;

  Vendor vendor_;
  SpillBytes spills_;
  cl_device_type type_;
  TempDir folder_;
  cl_device_id native_ = select_device().native();
  decltype(&describe_device) device_info_ = clGetDeviceInfo;
  decltype(&describe_kernel) kernel_info_ = clGetKernelWorkGroupInfo;
  Interposed devices_{"clGetDeviceInfo", describe_device};
  Interposed kernels_{"clGetKernelWorkGroupInfo", describe_kernel};
};

/// What a work-item has in the plan that a call gets.
int accumulators_on(Queue queue, const Settings& settings = {}) {
  const verify::Contract& contract = verify::find_contract("gemm");
  const verify::Workload workload = verify::make_workload(queue, contract, portable_gemm);
  const verify::Trial trial{queue, contract, workload.bench_case};
  const auto prepared = dispatch::prepare(queue, trial.call(workload.variant, settings));
  int accumulators = 1;
  for (const Define& define : prepared->plan.steps.at(0).defines) {
    if (define.name().starts_with("ITEM_")) accumulators *= std::stoi(define.tokens());
  }
  return accumulators;
}

cl_ulong spills_beyond_16(int accumulators) {
  return accumulators > 16 ? 400 : 0;
}

bool can_stand_in() {
  const Device device = select_device();
  return device.limits().is_cpu && device.limits().max_group_items >= 256 &&
         device.limits().local_memory_bytes >= 32'768;
}

}  // namespace

TEST_CASE("a GPU with fewer registers gets a smaller tiling, and a few spills do not change it") {
  SKIP_UNLESS(can_stand_in(), "it takes a CPU that every tiling fits");
  const auto few = [](int) { return cl_ulong{64}; };
  CHECK(accumulators_on(SpillingGpu{Vendor::amd, few}.queue()) == 64);
  CHECK(accumulators_on(SpillingGpu{Vendor::intel, few}.queue()) == 32);
}

TEST_CASE("building ahead builds the smaller tiling too, here if no worker has the device") {
  SKIP_UNLESS(can_stand_in(), "it takes a CPU that every tiling fits");
  const ScopedEnvironment workers{"WEFT_WORKERS", "2"};
  SpillingGpu gpu{Vendor::intel, spills_beyond_16};
  const Queue queue = gpu.queue();
  const verify::Contract& contract = verify::find_contract("gemm");
  const verify::Workload workload = verify::make_workload(queue, contract, portable_gemm);
  std::vector<dispatch::PlanKey> keys;
  dispatch::Prebuilder prebuilder{queue};
  for (const std::size_t rows : {256U, 512U}) {
    keys.push_back({&contract.operation, &workload.variant, queue.device().native(),
                    workload.case_of(std::array<std::size_t, 3>{rows, 256, 32}).problem});
    prebuilder.add(keys.back());
  }
  prebuilder.build({});
  CHECK_CONTAINS(gpu.log, "a work-item spills 400 bytes", "it does not find the device");

  gpu.log.clear();
  for (const dispatch::PlanKey& key : keys)
    dispatch::PlanCache::of(queue.context()).get(queue, key);
  CHECK(gpu.log == "");
}

TEST_CASE("a tiling that spills heavily gives way to a smaller one, which is right") {
  SKIP_UNLESS(can_stand_in(), "it takes a CPU that every tiling fits");
  for (const Vendor vendor : {Vendor::amd, Vendor::intel}) {
    SpillingGpu gpu{vendor, spills_beyond_16};
    Queue queue = gpu.queue();
    CHECK(accumulators_on(queue) == 16);
    CHECK_CONTAINS(gpu.log, "gemm/portable: a work-item spills 400 bytes with");
    CHECK(suite::bench(queue, "gemm", portable_gemm).at(0).failure == "");
  }
}

TEST_CASE("if every tiling spills, the one that spills least is kept") {
  SKIP_UNLESS(can_stand_in(), "it takes a CPU that every tiling fits");
  SpillingGpu gpu{Vendor::amd, [](int accumulators) { return accumulators == 32 ? 100U : 400U; }};
  CHECK(accumulators_on(gpu.queue()) == 32);
  CHECK_CONTAINS(gpu.log, "no tiling spills less");
}

TEST_CASE("a CPU's spills change no plan") {
  SKIP_UNLESS(can_stand_in(), "it takes a CPU that every tiling fits");
  CHECK(accumulators_on(SpillingGpu{Vendor::intel, spills_beyond_16, CL_DEVICE_TYPE_CPU}.queue()) ==
        64);
}

TEST_CASE("neither registers nor spills overrule settings or tuned values") {
  SKIP_UNLESS(can_stand_in(), "it takes a CPU that every tiling fits");
  SpillingGpu gpu{Vendor::intel, spills_beyond_16};
  CHECK(accumulators_on(gpu.queue(), {{"tile_m", 128}}) == 64);
  CHECK(accumulators_on(gpu.queue(), {{"k_splits", 1}}) == 32);

  // The search starts from what calls get, and keeps every value: planning alone gives others.
  Queue queue = gpu.queue();
  const auto at_once = [](const tuning::Result&) { return false; };
  const Settings start = suite::tune(queue, "gemm", portable_gemm, {.progress = at_once}).start;
  const auto store = tuning::Store::make(cache::resolve(gpu.cache()), base::Logger{});
  tuning::Record record = store.records().at(0);
  CHECK(record.settings == start);
  CHECK(accumulators_on(gpu.queue()) == 16);

  record.settings = {{"tile_m", 128}};
  store.put(record);
  CHECK(accumulators_on(gpu.queue()) == 64);
}

}  // namespace weft::test
