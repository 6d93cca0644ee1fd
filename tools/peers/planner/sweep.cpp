// Times the group that Weft plans beside a sweep of all the others, for each kernel of kernels.cl,
// and `Items` at awkward sizes beside round ones. WEFT_DEVICE selects the device.
//
// Usage: weft-planner-sweep KERNELS.cl [groups | awkward | KERNEL]...

#include <algorithm>
#include <cmath>
#include <random>
#include <string>
#include <vector>

#include <fmt/core.h>
#include <weft/weft.hpp>

namespace {

using namespace weft;

struct Case {
  std::string kernel;
  Items on_gpu;
  Items on_cpu;
};

const std::vector<Case> sweep_cases{
    {"add", Items{1 << 24}, Items{1 << 22}},
    {"gather", Items{1 << 24}, Items{1 << 20}},
    {"option_price", Items{1 << 24}, Items{1 << 16}},
    {"n_body", Items{1 << 15}, Items{1 << 10}},
    {"recurrence", Items{1 << 22}, Items{1 << 14}},
    {"lookup", Items{1 << 24}, Items{1 << 20}},
    {"mandelbrot", Items{4096, 4096}, Items{128, 128}},
    {"blur", Items{4096, 4096}, Items{512, 512}},
    {"transpose", Items{4096, 4096}, Items{1024, 1024}},
    {"matmul", Items{1024, 1024}, Items{128, 128}},
    {"laplace", Items{256, 256, 256}, Items{128, 128, 128}},
};

struct AwkwardCase {
  std::string kernel;
  Items round;
  Items awkward;
};

const std::vector<AwkwardCase> awkward_cases{
    {"add", Items{1 << 24}, Items{16777213}},
    {"add", Items{1 << 24}, Items{2 * 8388617}},
    {"reverse", Items{1 << 24}, Items{16777213}},
    {"add_by_group", Items{1 << 24}, Items{16777213}},
    {"fade", Items{4096, 4096}, Items{4099, 4093}},
    {"laplace", Items{256, 256, 256}, Items{257, 251, 263}},
};

double count_items(const Extent& extent) {
  return static_cast<double>(extent[0] * extent[1] * extent[2]);
}

class Bench {
 public:
  explicit Bench(const char* file) : program_{context_.build(Source::file(file))} {}

  const Device& device() const { return queue_.device(); }

  void choose(const std::string& kernel, const Items& items) {
    auto found = std::ranges::find(kernels_, kernel,
                                   [](const Kernel& made) { return made.signature().name; });
    kernel_ = found != kernels_.end() ? *found : kernels_.emplace_back(program_.kernel(kernel));
    items_ = items;
  }

  geometry::KernelLimits limits() const { return kernel_.limits(); }
  NDRange planned() const { return queue_.plan(kernel_, items_, arguments()); }

  GridBlock in_groups_of(const Extent& block) const {
    return geometry::cover_tiles(items_, block, Block{block});
  }

  double milliseconds(const Geometry& geometry) {
    return queue_.launch_with(kernel_, geometry, arguments()).timing().milliseconds();
  }

  /// Throws unless the planned launch writes what a plain one in groups of `block` does.
  void verify(const Extent& block) {
    const auto result = [&](const Geometry& geometry) {
      queue_.fill(out_, -1.0f);
      queue_.launch_with(kernel_, geometry, arguments());
      return queue_.download(out_.slice(0, static_cast<std::size_t>(count_items(items_)) + 4096));
    };
    const auto close = [](float x, float y) {
      return std::abs(x - y) <= 1e-4f * (1 + std::abs(y));
    };
    if (!std::ranges::equal(result(items_), result(in_groups_of(block)), close)) {
      throw Error{"the planned launch of " + kernel_.signature().name + " gives another result"};
    }
  }

 private:
  static constexpr std::size_t elements = (1 << 24) + (1 << 20);

  Buffer<float> random_buffer(unsigned seed) {
    std::minstd_rand random{seed};
    std::vector<float> values(elements);
    for (float& value : values) value = static_cast<float>(random() % 65536) / 65536;
    return queue_.upload(values);
  }

  std::array<Argument, 6> arguments() const {
    return {a_, b_, out_, items_[0], items_[1], items_[2]};
  }

  Context context_{select_device()};
  Queue queue_{context_, {.profiling = true}};
  Buffer<float> a_ = random_buffer(1), b_ = random_buffer(2), out_{context_, elements};
  Program program_;
  std::vector<Kernel> kernels_;
  Kernel kernel_ = program_.kernel("add");
  Items items_;
};

double median(std::vector<double> times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

/// The medians of two launches, timed by turns so that both meet the same disturbances.
template <class First, class Second>
std::pair<double, double> race(First first, Second second) {
  std::vector<double> firsts, seconds;
  for (int turn = 0; turn < 21; ++turn) {
    firsts.push_back(first());
    seconds.push_back(second());
  }
  return {median(firsts), median(seconds)};
}

/// Every legal group whose sides are powers of two, from a warp or vector up.
std::vector<Extent> all_groups(const Items& items, const geometry::DeviceLimits& device,
                               const geometry::KernelLimits& kernel) {
  // A CPU compiles for each, so beyond the first dimension it gets every other power.
  const std::size_t step = device.is_cpu ? 4 : 2;
  const auto allows = [&](unsigned d, std::size_t size, std::size_t others) {
    return size <= std::min(items[d], device.max_group_extent[d]) &&
           size * others <= kernel.max_block_items;
  };
  std::vector<Extent> groups;
  for (std::size_t x = 1; allows(0, x, 1); x *= 2) {
    for (std::size_t y = 1; allows(1, y, x); y *= step) {
      for (std::size_t z = 1; allows(2, z, x * y); z *= step) {
        if (x * y * z < device.warp_width) continue;
        groups.emplace_back(x, y, z).dimensions = items.dimensions;
      }
    }
  }
  return groups;
}

/// Prints a kernel's row, and gives the planned group's share of the best one's speed.
double sweep(Bench& bench, const Case& test) {
  const geometry::DeviceLimits& device = bench.device().limits();
  const Items& items = device.is_cpu ? test.on_cpu : test.on_gpu;
  bench.choose(test.kernel, items);
  const std::vector<Extent> groups = all_groups(items, device, bench.limits());
  std::vector<double> times;
  for (const Extent& group : groups) {
    const auto once = [&] { return bench.milliseconds(bench.in_groups_of(group)); };
    times.push_back(std::min({once(), once(), once()}));
  }
  const Extent& best =
      groups[static_cast<std::size_t>(std::ranges::min_element(times) - times.begin())];
  bench.verify(best);
  const auto [planned_ms, best_ms] =
      race([&] { return bench.milliseconds(items); },
           [&] { return bench.milliseconds(bench.in_groups_of(best)); });
  const double share = std::min(1.0, best_ms / planned_ms);
  fmt::print("{:<14}{:<14}planned {:<10}{:8.3f} ms   best of {:<4}{:<10}{:8.3f} ms   {:.2f}\n",
             test.kernel, to_string(items), to_string(bench.planned().local), planned_ms,
             groups.size(), to_string(best), best_ms, share);
  return share;
}

void compare_awkward(Bench& bench, const AwkwardCase& test) {
  const auto rate = [&](const Items& items) {
    bench.choose(test.kernel, items);
    return count_items(items) / bench.milliseconds(items) / 1e6;
  };
  bench.choose(test.kernel, test.awkward);
  bench.verify(Extent{1});
  const auto [round, awkward] =
      race([&] { return rate(test.round); }, [&] { return rate(test.awkward); });
  fmt::print("{:<14}{:<14}{:8.2f} G/s   {:<14}{:8.2f} G/s in {} launches   {:.2f}\n", test.kernel,
             to_string(test.round), round, to_string(test.awkward), awkward,
             bench.planned().launches, awkward / round);
}

void run(const char* file, const std::vector<std::string>& parts) {
  const auto wanted = [&](std::string_view part) {
    return parts.empty() || std::ranges::count(parts, part) > 0;
  };
  Bench bench{file};
  fmt::print("{}\n", bench.device().info().name);
  std::vector<double> shares;
  for (const Case& test : sweep_cases) {
    if (wanted("groups") || wanted(test.kernel)) shares.push_back(sweep(bench, test));
  }
  if (!shares.empty()) {
    double logarithms = 0;
    for (const double share : shares) logarithms += std::log(share);
    fmt::print("geometric mean {:.2f}, lowest {:.2f}\n",
               std::exp(logarithms / static_cast<double>(shares.size())), std::ranges::min(shares));
  }
  if (!wanted("awkward")) return;
  for (const AwkwardCase& test : awkward_cases) compare_awkward(bench, test);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) {
    fmt::print(stderr, "usage: weft-planner-sweep KERNELS.cl [groups | awkward | KERNEL]...\n");
    return 2;
  }
  try {
    run(argv[1], {argv + 2, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 1;
  }
}
