#include "imitation/fixture.hpp"
#include "program/matrix_unit.hpp"

namespace weft::test {

TEST_CASE("a matrix unit that fails its proof leaves products to a variant without it") {
  for (const auto& [name, unit] : {std::pair{"mi300x", "cdna"}, {"a770", "xmx8"}}) {
    IMITATE(name);
    const program::MatrixUnit* found = program::find_matrix_unit(gpu.info());
    CHECK((found != nullptr && found->name == unit));
    Queue queue = gpu.queue();
    const auto ones = queue.upload(std::vector(64 * 64, Half{1.0F}));
    const auto product = queue.upload(std::vector(64 * 64, Half{0.0F}));
    gemm(queue, View{ones, {64, 64}}, View{ones, {64, 64}}, View{product, {64, 64}});
    CHECK(static_cast<float>(queue.download(product).back()) == 64);
  }
}

}  // namespace weft::test
