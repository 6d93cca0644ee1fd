// Builds a kernel and launches it, so a static link should hold nothing of the suite or SPIR-V.
#include <iostream>
#include <vector>
#include <weft/weft.hpp>

int main() {
  weft::Queue queue{weft::Context{weft::select_device()}};
  const auto program = queue.context().build("kernel void twice(global int* x) { *x *= 2; }");
  const auto x = queue.upload(std::vector{21});
  queue.launch(program.kernel("twice"), weft::Items{1}, x);
  std::cout << queue.download(x).front() << '\n';
}
