// Single products, between registers whose places were worked out by hand from the vendors' tables.
#include <algorithm>

#include <fmt/core.h>

#include "emulation/emulator.hpp"
#include "support/support.hpp"

namespace weft::test::emulation {
namespace {

/// One element of one lane's operand.
struct Slot {
  std::size_t lane, element;
};

struct Product {
  const char* target;
  std::size_t lanes;
  /// The types of a, b and c, and an expression that updates c.
  const char *a, *b, *c, *update;
  std::size_t a_elements, b_elements, c_elements;
  /// Where A[5][11], B[11][6] and D[5][6] lie. With k of 8, 3 stands for 11.
  std::vector<Slot> a_slots, b_slots;
  Slot d_slot;
};

// clang-format off
const std::vector<Product> products{
    {"gfx90a", 64, "half4", "half4", "float4", "c = __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0)",
     4, 4, 4, {{37, 3}}, {{38, 3}}, {22, 1}},
    {"gfx942", 64, "half4", "half4", "float4", "c = __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0)",
     4, 4, 4, {{37, 3}}, {{38, 3}}, {22, 1}},
    {"gfx1100", 32, "half16", "half16", "float8", "c = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, c)",
     16, 16, 8, {{5, 11}, {21, 11}}, {{6, 11}, {22, 11}}, {22, 2}},
    {"gfx1201", 32, "half8", "half8", "float8", "c = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(a, b, c)",
     8, 8, 8, {{21, 3}}, {{22, 3}}, {6, 5}},
    {"dg2", 8, "int8", "int8", "float8", "c = intel_sub_group_f16_f16_matrix_mad_k16(a, b, c)",
     16, 16, 8, {{5, 11}}, {{6, 11}}, {6, 5}},
    {"bmg", 16, "short8", "int8", "float8", "c = intel_sub_group_f16_f16_matrix_mad_k16(a, b, c)",
     8, 16, 8, {{11, 5}}, {{6, 11}}, {6, 5}},
    {"sm_75", 32, "uint2", "uint", "float4", "ptx_mma_f16_k8((float*)&c, (uint*)&a, &b)",
     4, 2, 4, {{21, 1}}, {{25, 1}}, {23, 0}},
    {"sm_80", 32, "uint4", "uint2", "float4", "ptx_mma_f16((float*)&c, (uint*)&a, (uint*)&b)",
     8, 4, 4, {{21, 5}}, {{25, 3}}, {23, 0}},
};
// clang-format on

const Product& product_on(std::string_view target) {
  return *std::ranges::find(products, target, &Product::target);
}

/// D, for a C that is all `c_value`, and operands that are zero but in their slots.
std::vector<float> multiply(const Product& product, double a_value, double b_value, float c_value,
                            bool requires_size = true) {
  const Target& target = find_target(product.target);
  std::vector<Half> a(product.lanes * product.a_elements), b(product.lanes * product.b_elements);
  std::vector<float> c(product.lanes * product.c_elements, c_value);
  for (const auto [lane, i] : product.a_slots) a[lane * product.a_elements + i] = Half{a_value};
  for (const auto [lane, i] : product.b_slots) b[lane * product.b_elements + i] = Half{b_value};
  const std::string source = fmt::format(
      R"({}
      kernel {} void product(global {}* as, global {}* bs, global {}* cs) {{
        const size_t lane = get_local_id(0);
        {} a = as[lane]; {} b = bs[lane]; {} c = cs[lane];
        {};
        cs[lane] = c;
      }})",
      target.vendor == Vendor::nvidia ? "#include <weft/ptx/mma.cl>" : "",
      target.vendor == Vendor::intel && requires_size
          ? fmt::format("__attribute__((intel_reqd_sub_group_size({})))", product.lanes)
          : "",
      product.a, product.b, product.c, product.a, product.b, product.c, product.update);
  CHECK(emulate(target, {source, "product", {Grid{1}, Block{product.lanes}}, {a, b, c}}) == 1);
  return c;
}

std::size_t result_index(const Product& product) {
  return product.d_slot.lane * product.c_elements + product.d_slot.element;
}

}  // namespace

TEST_CASE("each matrix instruction has its elements where its vendor says") {
  SKIP_UNLESS(why_unavailable().empty(), why_unavailable());
  for (const Product& product : products) {
    INFO(std::string{product.target});
    std::vector<float> expected(product.lanes * product.c_elements, 1);
    expected[result_index(product)] = 16;
    CHECK(multiply(product, 3, 5, 1) == expected);
  }
}

TEST_CASE("gfx90a's f16 instruction flushes subnormal operands, and gfx942's does not") {
  SKIP_UNLESS(why_unavailable().empty(), why_unavailable());
  const std::size_t result = result_index(product_on("gfx90a"));
  CHECK(multiply(product_on("gfx90a"), 0x1p-14, 1, 0)[result] == 0x1p-14F);
  CHECK(multiply(product_on("gfx90a"), 0x1p-15, 1, 0)[result] == 0);
  CHECK(multiply(product_on("gfx942"), 0x1p-15, 1, 0)[result] == 0x1p-15F);
}

TEST_CASE("a matrix instruction that is misused is a fault") {
  SKIP_UNLESS(why_unavailable().empty(), why_unavailable());
  const auto fault_of = [](const Product& product, bool requires_size = true) {
    return error_of<Fault>([&] { multiply(product, 3, 5, 0, requires_size); });
  };
  Product unequal_halves = product_on("gfx1100");
  unequal_halves.b_slots.pop_back();
  CHECK_CONTAINS(fault_of(unequal_halves), "lane 22 has 0 for B[11][6], but a lower lane has 5");

  Product any_size = product_on("dg2");
  any_size.lanes = 32;
  CHECK_CONTAINS(fault_of(any_size, false), "needs a sub-group of 8, but the kernel runs with 32");

  const auto moved = [](const char* from, const char* to) {
    Product product = product_on(from);
    product.target = to;
    return product;
  };
  CHECK_CONTAINS(fault_of(moved("sm_80", "sm_75")), "sm_75 has no mma.m16n8k16.f16");
  CHECK_CONTAINS(fault_of(moved("bmg", "dg2")), "dg2 has no dpas.f16.simd16");
  CHECK_CONTAINS(fault_of(moved("dg2", "bmg")), "cannot require sub-groups of 8");
}

}  // namespace weft::test::emulation
