#include <iostream>
#include <vector>
#include <weft/weft.hpp>

int main() {
  weft::Queue queue{weft::Context{weft::select_device()}};
  auto program = queue.context().build(R"(
      kernel void add(global const float* a, global const float* b, global float* c) {
        c[get_global_id(0)] = a[get_global_id(0)] + b[get_global_id(0)];
      })");
  auto a = queue.upload(std::vector{1.f, 2.f, 3.f}), b = queue.upload(std::vector{4.f, 5.f, 6.f});
  weft::Buffer<float> c{queue.context(), a.size()};
  queue.launch(program.kernel("add"), weft::Items{c.size()}, a, b, c);
  for (float sum : queue.download(c)) std::cout << sum << '\n';
}
