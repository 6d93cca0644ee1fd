#pragma once

#include <weft/queue.hpp>

namespace weft::test {

inline bool is_pocl() {
  return select_device().info().platform.name == "Portable Computing Language";
}

inline bool is_rusticl() {
  return select_device().info().platform.name == "rusticl";
}

/// One of a family of programs, each of which computes something else.
inline Source numbered_source(int number) {
  return {
      "kernel void fill(global int* out) {\n"
      "  out[get_global_id(0)] = " +
          std::to_string(number) + " + 3 * (int)get_global_id(0);\n}\n",
      "fill" + std::to_string(number) + ".cl"};
}

/// Whether running `program` gives what that number's source says.
inline bool computes(const Context& context, const Program& program, int number, int block = 16) {
  Queue queue{context};
  const Buffer<int> out{context, 64};
  queue.fill(out, -1);
  queue.launch(program.kernel("fill"), Grid{64 / block}, Block{block}, out);
  int expected = number;
  for (const int value : queue.download(out)) {
    if (value != expected) return false;
    expected += 3;
  }
  return true;
}

}  // namespace weft::test
