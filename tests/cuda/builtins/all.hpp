#pragma once

#include <weft/weft.hpp>

#include "cuda/builtins/integers.hpp"
#include "cuda/builtins/mathematics.hpp"
#include "cuda/builtins/memory.hpp"
#include "cuda/builtins/rounding.hpp"
#include "cuda/builtins/warps.hpp"
#include "source/cuda/translate.hpp"

namespace weft::test::builtins {

inline std::vector<Family> all_families(std::size_t random_rows) {
  return {rounding<float>(random_rows),
          rounding<double>(random_rows),
          from_integers<float>(random_rows),
          from_integers<double>(random_rows),
          exact_functions<float>(random_rows),
          exact_functions<double>(random_rows),
          transcendental_functions<float>(random_rows),
          transcendental_functions<double>(random_rows),
          overloads(),
          word_functions(random_rows),
          long_functions(random_rows),
          simd_functions(random_rows),
          memory_functions<int>(random_rows),
          memory_functions<unsigned>(random_rows),
          memory_functions<Word>(random_rows),
          memory_functions<float>(random_rows),
          memory_functions<double>(random_rows),
          shuffles_and_votes(),
          reductions(),
          exchanges<float>(),
          exchanges<double>(),
          exchanges<Long>()};
}

inline Kernel kernel_of(const Context& context, const Family& family) {
  return context.build({family.source(), family.name + ".cu", Language::cuda}).kernel(family.name);
}

/// As it is translated for a device that has less than this one.
inline Kernel kernel_of(const Context& context, const Family& family,
                        const source::cuda::Target& target,
                        const std::vector<std::string>& flags = {}) {
  const source::cuda::Translation translation = source::cuda::translate(family.source(), target);
  if (!translation.ok()) throw std::runtime_error{translation.diagnostics.front().message};
  return context.build({translation.text, family.name + ".cl"}, {.flags = flags})
      .kernel(translation.kernels.front().symbol);
}

inline std::vector<Word> results_of(Queue& queue, const Kernel& kernel, const Family& family) {
  const std::size_t rows = family.rows.size();
  std::vector<Word> inputs;
  for (const Row& row : family.rows) inputs.insert(inputs.end(), row.begin(), row.end());
  const Buffer<Word> scratch{queue.context(), 2 * rows};
  const Buffer<Word> out{queue.context(), family.cases.size() * rows};
  queue.launch(kernel, Grid{rows / warp_size}, Block{warp_size}, queue.upload(inputs), scratch,
               out);
  return queue.download(out);
}

}  // namespace weft::test::builtins
