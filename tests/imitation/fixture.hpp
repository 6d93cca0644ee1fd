#pragma once

#include <weft/weft.hpp>

#include "support/device.hpp"

/// Declares `gpu`, an ImitatedGpu, or leaves the test.
#define IMITATE(name)          \
  const ImitatedGpu gpu{name}; \
  SKIP_UNLESS(!gpu.all.empty(), "PoCL is not installed")

namespace weft::test {

/// While it lives, this process has two GPUs of a kind in gpus.hpp, and no other device.
struct ImitatedGpu {
  explicit ImitatedGpu(const char* name) : kind{"IMITATED_GPU", name} {
    folder.write("imitation.icd", (binary_dir() / "tests/libweft_imitation_driver.so").string());
    all = devices();
  }

  const DeviceInfo& info() const { return all.front().info(); }
  Queue queue() const {
    return Queue{Context{all.front(), {.cache = {.enabled = false}, .workers = {.count = 0}}}};
  }

  TempDir folder;
  ScopedEnvironment vendors{"OCL_ICD_VENDORS", folder.path()};
  ScopedEnvironment filenames{"OCL_ICD_FILENAMES", nullptr};
  ScopedEnvironment kind;
  std::vector<Device> all;
};

/// The portable variant of an operation passes its small cases.
inline void check_small_cases(Queue queue, const char* operation) {
  const auto results = suite::check(queue, operation, {.variant = "portable", .small_only = true});
  CHECK_FALSE(results.empty());
  for (const suite::CheckResult& result : results)
    CHECK_MESSAGE(result.failure.empty(), std::string{operation}, ", ", result.description, ": ",
                  result.failure);
}

/// A live device is planned for as its profile is.
inline void check_matches_profile(const Device& device, const char* name) {
  const auto figures = [](const geometry::DeviceLimits& limits) {
    return std::vector{limits.compute_units,
                       limits.warp_width,
                       limits.max_group_items,
                       limits.max_block_items,
                       limits.max_global_items,
                       limits.local_memory_bytes,
                       limits.unit.value_or(geometry::ComputeUnit{}).max_warps};
  };
  CHECK_MESSAGE(figures(device.limits()) == figures(geometry::profile(name)), std::string{name});
}

}  // namespace weft::test
