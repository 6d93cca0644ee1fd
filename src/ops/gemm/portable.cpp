#include "ops/gemm/tiled.hpp"

#include "ops/gemm/pieces.hpp"

namespace weft::ops::gemm {
namespace {

// clang-format off
// The speeds are an H100's, but for the last three, which only need to keep their rank.
constexpr std::array portable_tilings{
    Tiling{128, 64, 16, 8, 8, 1.00},
    Tiling{64, 128, 8, 8, 8, 0.97},  // For 16 KiB of local memory.
    Tiling{64, 64, 16, 4, 4, 0.87},
    Tiling{32, 64, 16, 4, 4, 0.80},
    Tiling{32, 32, 16, 4, 4, 0.72},
    Tiling{64, 128, 16, 4, 8, 0.92},  // For 128 registers.
    Tiling{32, 64, 8, 8, 8, 0.50},  // For groups of 32.
    Tiling{16, 16, 8, 4, 4, 0.20},  // For groups of 16.
};
// clang-format on
static_assert(std::ranges::all_of(portable_tilings, suits_k_tiles));

dispatch::Plan plan_portable(const dispatch::Problem& problem, dispatch::Planner& planner) {
  constexpr TiledKernel kernel{.variant = portable_variant,
                               .file = "ops/gemm/portable.cl",
                               .call = call_of<kernels::gemm_portable>,
                               .stages = 2,
                               .tilings = portable_tilings};
  return plan_tiled(kernel, problem, planner);
}

}  // namespace

constinit const dispatch::Variant portable_variant{"portable", dispatch::runs_anywhere,
                                                   in_pieces<plan_portable>};

}  // namespace weft::ops::gemm
