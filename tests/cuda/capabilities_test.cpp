// The translations for NVIDIA's older GPUs, compiled with clang and assembled. Nothing is run.
#include "cuda/builtins/all.hpp"
#include "support/ptx.hpp"

namespace weft::test::builtins {

TEST_CASE("a translation has the instructions of its compute capability, and no later ones") {
  SKIP_UNLESS(run({"sh", "-c", "command -v clang-15"}).status == 0, "clang-15 is not installed");
  constexpr const char* text = R"(
    __global__ void k(int* words, double* sum) {
      __shared__ double own;
      atomicAdd(sum, atomicAdd(&own, 1.0));
      __nanosleep(10);
      words[0] = __match_any_sync(~0u, words[1]) + __shfl_sync(~0u, words[2], 0);
      words[3] = __dp4a(words[4], words[5], 0) + __dp2a_lo(words[6], words[7], 0);
    })";
  // From the PTX ISA's notes on each instruction.
  constexpr std::pair<const char*, unsigned> first_with[] = {{"shfl.sync", 30},
                                                             {"atom.global.add.f64", 60},
                                                             {"atom.shared.add.f64", 60},
                                                             {"dp4a", 61},
                                                             {"dp2a", 61},
                                                             {"match.any", 70},
                                                             {"nanosleep", 70}};
  for (const unsigned capability : {50U, 60U, 61U, 70U, 75U}) {
    const source::cuda::Target target{.inline_ptx = true, .compute_capability = capability};
    const std::string ptx = checked_ptx(source::cuda::translate(text, target).text, capability);
    for (const auto& instruction : first_with) {
      INFO(std::string{instruction.first}, " for sm_", capability);
      CHECK((ptx.find(instruction.first) != std::string::npos) ==
            (capability >= instruction.second));
    }
    if (!long_form()) continue;
    for (const Family& family : all_families(32))
      checked_ptx(source::cuda::translate(family.source(), target).text, capability);
  }
}

}  // namespace weft::test::builtins
