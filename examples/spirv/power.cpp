// Runs an embedded SPIR-V module on any device, with two of its constants set.
#include <iostream>
#include <vector>

#include <weft/weft.hpp>

#include "power.spirv.hpp"

int main() try {
  const weft::Context context{weft::select_device()};
  weft::Queue queue{context};
  const weft::Program program =
      context.build(modules::power(), {.constants = {{"exponent", 3}, {"scale", 0.5}}});
  for (const std::string& note : program.record().notes) std::cerr << note << '\n';

  const auto x = queue.upload(std::vector<float>{1, 2, 3, 4});
  queue.launch(program.kernel("power"), weft::Items{x.size()}, x);
  for (const float value : queue.download(x)) std::cout << value << ' ';
  std::cout << '\n';
} catch (const weft::Error& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
