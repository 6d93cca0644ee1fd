// <weft/common/matrix.cl> itself, on each emulated GPU.
#include "matrix/tiles.hpp"

#include "emulation/emulator.hpp"
#include "program/matrix_unit.hpp"

namespace weft::test::emulation {

TEST_CASE_TEMPLATE("tiles are right on each back end", T, Half, BFloat16) {
  SKIP_UNLESS(why_unavailable().empty(), why_unavailable());
  for (const Target& target : all_targets()) {
    INFO(target.name());
    const program::MatrixUnit& unit = *program::find_matrix_unit(target.device);
    const Scalar type = type_of<T>().scalar;
    check_tiles<T>([&](TileCase& job) {
      const std::size_t instructions = emulate(
          target, {.source = tiles_source,
                   .kernel = "tiles",
                   .geometry = {Grid{1}, Block{2 * unit.lanes}},
                   .arguments = {job.in, job.c, job.d, job.offset, job.pitch, job.order_of_a,
                                 job.order_of_b, job.order_of_c, job.from_local},
                   .options = {.defines = {unit.define(), {"TYPE", to_string(type)}}}});
      CHECK((instructions > 0) == (type == Scalar::f16 || unit.has_bf16));
    });
  }
}

TEST_CASE("the trial run passes each back end, and fails one that flushes subnormals") {
  SKIP_UNLESS(why_unavailable().empty(), why_unavailable());
  const auto prove = [](const Target& target, const Target& units_owner) {
    const program::MatrixUnit& unit = *program::find_matrix_unit(units_owner.device);
    std::vector<std::uint16_t> operands = program::matrix_proof_operands();
    std::vector<float> results(2 * 256);
    emulate(target, {.source = "#include <weft/common/matrix/proof.cl>",
                     .kernel = "matrix_proof",
                     .geometry = {Grid{1}, Block{2 * unit.lanes}},
                     .arguments = {operands, results},
                     .options = {.defines = {unit.define()}}});
    program::check_matrix_proof(results);
  };
  for (const Target& target : all_targets()) {
    INFO(target.name());
    CHECK_NOTHROW(prove(target, target));
  }
  CHECK_CONTAINS(error_of<Error>([&] { prove(find_target("gfx90a"), find_target("gfx942")); }),
                 "of a product in f16 is 0,");
}

}  // namespace weft::test::emulation
