// A GEMM on the device's matrix unit, whoever made it.
#include <iostream>
#include <vector>
#include <weft/weft.hpp>

// c = a * b, for sizes that are multiples of 16. A warp sums one tile of c.
const char* const source = R"(
    #include <weft/common/matrix.cl>
    kernel WEFT_MATRIX_KERNEL(1) void gemm(global const half* a, global const half* b,
                                           global float* c, uint n, uint k) {
      const size_t row = 16 * get_group_id(1), column = 16 * get_group_id(0);
      WeftMatrixC sums = {0};
      for (size_t i = 0; i < k; i += 16) {
        const WeftMatrixA left = WEFT_LOAD_A(global, a + row * k + i, k, WEFT_ROW_MAJOR);
        const WeftMatrixB right = WEFT_LOAD_B(global, b + i * n + column, n, WEFT_ROW_MAJOR);
        WEFT_MMA(f16, sums, left, right);
      }
      WEFT_STORE_C(global, f32, sums, c + row * n + column, n, WEFT_ROW_MAJOR);
    })";

int main() {
  constexpr std::size_t m = 32, n = 48, k = 64;
  std::vector<weft::Half> a, b;
  for (std::size_t i = 0; i < m * k; ++i) a.emplace_back(static_cast<float>(i % 7));
  for (std::size_t i = 0; i < k * n; ++i) b.emplace_back(static_cast<float>(i % 5));

  weft::Queue queue{weft::Context{weft::select_device()}};
  const weft::Kernel gemm = queue.context().build(source).kernel("gemm");
  const weft::Block warp{gemm.limits(queue.device()).required_block.value()};
  const weft::Buffer<float> c{queue.context(), m * n};
  queue.launch(gemm, weft::Grid{n / 16, m / 16}, warp, queue.upload(a), queue.upload(b), c, n, k);

  const std::vector<float> product = queue.download(c);
  std::cout << "the first entry is " << product.front() << ", the last " << product.back() << '\n';
}
