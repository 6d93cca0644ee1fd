// Runs CUDA's built-in functions on the first GPU in three ways: as nvcc compiles them, as Weft
// translates them for NVIDIA's GPUs, and as it does for all other devices. Each is held to the
// values that the tests expect, so nvcc's run checks the tests themselves.
//
// Usage: builtins FOLDER [FAMILY...]. The folder gets each family's source and nvcc's binary.
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>

#include "cuda/builtins/all.hpp"
#include "cuda_array.hpp"

namespace weft::test::builtins {
namespace {

constexpr std::size_t random_rows = 30'000;

std::vector<Word> results_from_nvcc(const Family& family) {
  std::ofstream{family.name + ".cu"} << family.source();
  const std::string command = fmt::format("'{}' -w -cubin -arch=native {}.cu", NVCC, family.name);
  if (std::system(command.c_str()) != 0) throw std::runtime_error{"this failed: " + command};
  cudaLibrary_t library{};
  cudaKernel_t kernel{};
  check(cudaLibraryLoadFromFile(&library, (family.name + ".cubin").c_str(), {}, {}, 0, {}, {}, 0));
  check(cudaLibraryGetKernel(&kernel, library, family.name.c_str()));

  const std::size_t count = family.rows.size();
  const CudaArray<Row> rows{family.rows};
  const CudaArray<Word> scratch{std::vector<Word>(2 * count)};
  const CudaArray<Word> out{std::vector<Word>(family.cases.size() * count)};
  std::array<void*, 3> buffers{rows.data(), scratch.data(), out.data()};
  std::array<void*, 3> arguments{&buffers[0], &buffers[1], &buffers[2]};
  check(cudaLaunchKernel(kernel, static_cast<unsigned>(count / warp_size), warp_size,
                         arguments.data(), 0, nullptr));
  std::vector<Word> results = out.download();
  check(cudaLibraryUnload(library));
  return results;
}

// Prints what is wrong, and which cases differ from nvcc's where they are free to.
bool report(const Family& family, std::string_view way, std::span<const Word> results,
            std::span<const Word> from_nvcc) {
  const std::size_t rows = family.rows.size();
  std::size_t identical = 0;
  std::size_t wrong = 0;
  std::string details;
  for (std::size_t i = 0; i < family.cases.size(); ++i) {
    const Case& one = family.cases[i];
    std::size_t unlike = 0;
    for (std::size_t at = i * rows; at < (i + 1) * rows; ++at) {
      unlike += one.is_same(results[at], from_nvcc[at]) ? 0 : 1;
    }
    identical += unlike == 0 ? 1 : 0;
    if (const std::string faults = family.faults(i, results); !faults.empty()) {
      ++wrong;
      details += fmt::format("  WRONG {}\n", faults);
    } else if (unlike != 0) {
      details += fmt::format("  {}: right, but {} of {} are not nvcc's\n", one.code, unlike, rows);
    }
  }
  fmt::print("{:20} {:9} {:3} cases, {:3} identical to nvcc's, {} wrong\n{}", family.name, way,
             family.cases.size(), identical, wrong, details);
  return wrong == 0;
}

bool compare(Queue& queue, const Family& family) {
  const Context& context = queue.context();
  const std::vector<Word> theirs = results_from_nvcc(family);
  bool ok = report(family, "nvcc", theirs, theirs);
  ok &= report(family, "PTX", results_of(queue, kernel_of(context, family), family), theirs);
  const Kernel emulated =
      kernel_of(context, family, {.inline_ptx = false}, {"-cl-fp32-correctly-rounded-divide-sqrt"});
  return report(family, "emulated", results_of(queue, emulated, family), theirs) && ok;
}

bool compare_all(const std::filesystem::path& folder, std::set<std::string> names) {
  std::filesystem::create_directories(folder);
  std::filesystem::current_path(folder);
  Queue queue{Context{select_device("gpu")}};
  const bool takes_all = names.empty();
  bool ok = true;
  for (const Family& family : all_families(random_rows)) {
    if (takes_all || names.erase(family.name) != 0) ok &= compare(queue, family);
  }
  if (!names.empty()) throw std::runtime_error{"there is no family '" + *names.begin() + "'"};
  return ok;
}

}  // namespace
}  // namespace weft::test::builtins

int main(int argc, char** argv) {
  try {
    if (argc < 2) throw std::runtime_error{"usage: builtins FOLDER [FAMILY...]"};
    return weft::test::builtins::compare_all(argv[1], {argv + 2, argv + argc}) ? 0 : 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 1;
  }
}
