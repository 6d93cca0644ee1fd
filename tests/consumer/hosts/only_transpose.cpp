// Calls one operation, so a static link should hold no other, and no cases.
#include <iostream>
#include <vector>
#include <weft/weft.hpp>

int main() {
  weft::Queue queue{weft::Context{weft::select_device()}};
  const auto from = queue.upload(std::vector{1, 2, 42, 4});
  const weft::Buffer<int> to{queue.context(), 4};
  weft::transpose(queue, weft::View{from, {2, 2}}, weft::View{to, {2, 2}});
  std::cout << queue.download(to).at(1) << '\n';
}
