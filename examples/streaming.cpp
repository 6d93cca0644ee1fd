// Streams an array through a device in chunks, so that uploads, kernels and downloads overlap.
#include <iostream>
#include <numeric>
#include <vector>
#include <weft/weft.hpp>

int main() {
  const weft::Context context{weft::select_device()};
  const auto program = context.build(R"(
      kernel void square(global const int* in, global long* out) {
        const long x = in[get_global_id(0)];
        out[get_global_id(0)] = x * x;
      })");
  const auto square = program.kernel("square");

  std::vector<int> input(10'000'000);
  std::vector<std::int64_t> output(input.size());
  std::iota(input.begin(), input.end(), 0);
  weft::pipeline({context}, input, output, [&](weft::Queue& queue, auto& in, auto& out, auto) {
    queue.launch(square, weft::Items{in.size()}, in, out);
  });

  std::size_t wrong = 0;
  for (std::size_t i = 0; i < input.size(); ++i) {
    if (output[i] != std::int64_t{input[i]} * input[i]) ++wrong;
  }
  std::cout << wrong << " of " << input.size() << " results are wrong\n";
}
