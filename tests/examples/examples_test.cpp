#include "support/support.hpp"

namespace weft::test {

TEST_CASE("the vector add prints its sums") {
  const Outcome outcome = run({binary_dir() / "tests/example_vector_add"});
  CHECK(outcome.status == 0);
  CHECK(outcome.out == "5\n7\n9\n");
}

TEST_CASE("the README shows the vector add as it is") {
  CHECK_CONTAINS(read_text(source_dir() / "README.md"),
                 read_text(source_dir() / "examples/vector_add.cpp"));
}

TEST_CASE("the first program of the manual runs its kernel") {
  const std::string page = read_text(source_dir() / "docs/getting_started.md");
  const std::size_t kernel = page.find("kernel void scale");
  const TempDir folder;
  folder.write("scale.cl", page.substr(kernel, page.find("```", kernel) - kernel));
  const Outcome outcome =
      run({"env", "-C", folder.path(), binary_dir() / "tests/example_getting_started"});
  CHECK(outcome.out == "187.5\n");
  CHECK_CONTAINS(page, outcome.out);
}

TEST_CASE("the streaming example gets every element right") {
  const Outcome outcome = run({binary_dir() / "tests/example_streaming"});
  CHECK(outcome.status == 0);
  CHECK(outcome.out == "0 of 10000000 results are wrong\n");
}

TEST_CASE("the image filter takes out the stripes and leaves the scene") {
  CHECK(run({binary_dir() / "tests/example_fft_filter"}).out ==
        "the largest difference from the scene was 0.25, and is 0.00\n");
}

TEST_CASE("the GEMM on tiles prints its corners") {
  CHECK(run({binary_dir() / "tests/example_matrix_gemm"}).out ==
        "the first entry is 373, the last 385\n");
}

}  // namespace weft::test
