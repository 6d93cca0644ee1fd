// What clang does not emit, or where C's meaning differs: held to values worked out on the host.
#include <bit>
#include <cmath>

#include "spirv/modules.hpp"

namespace weft::test {
namespace {

using Results = std::vector<std::uint32_t>;

class Sketched {
 public:
  explicit Sketched(const Sketch& sketch, std::vector<SpecValue> constants = {},
                    SpirvPath path = SpirvPath::lowered)
      : kernel_{module_queue()
                    .context()
                    .build(sketch.module(), {std::move(constants), path})
                    .kernel(sketch.kernel)},
        count_{sketch.count} {}

  Results operator()(std::int64_t a, std::int64_t b, float x = 0, float y = 0) const {
    const auto out = module_queue().upload(Results(count_));
    module_queue().launch(kernel_, Items{1}, out, a, b, x, y);
    return module_queue().download(out);
  }

 private:
  Kernel kernel_;
  std::size_t count_;
};

/// Adds `%name = instruction` and writes it out, by way of a cast or a choice if it is no integer.
void compute(Sketch& sketch, std::string_view op, std::string_view type,
             std::string_view operands) {
  const std::string id = fmt::format("%r{}", sketch.count);
  sketch.body += fmt::format("\n{} = {} {} {}\n{}w = ", id, op, type, operands, id);
  sketch.body += type == "%bool"    ? fmt::format("OpSelect %uint {} %one %zero", id)
                 : type == "%float" ? "OpBitcast %uint " + id
                 : type == "%uint"  ? "OpCopyObject %uint " + id
                                    : "OpSConvert %uint " + id;
  sketch.put(id + 'w');
}

constexpr std::uint32_t word(std::int64_t value) {
  return static_cast<std::uint32_t>(value);
}

std::uint32_t bits(float value) {
  return std::bit_cast<std::uint32_t>(value);
}

TEST_CASE("integers wrap, and take their signs and widths from the instruction") {
  Sketch sketch{.globals = R"(%uint5 = OpTypeInt 5 0
      %uint33 = OpTypeInt 33 0
      %pair = OpTypeStruct %uint %uint)",
                .body = R"(%next = OpIAdd %uint %a %one
      %a5 = OpUConvert %uint5 %a
      %b5 = OpUConvert %uint5 %b
      %a33 = OpSConvert %uint33 %a
      %b33 = OpUConvert %uint33 %b
      %product = OpIMul %uint33 %a33 %b33
      %halved = OpShiftRightLogical %uint33 %product %one
      %carry = OpIAddCarry %pair %a %b
      %borrow = OpISubBorrow %pair %b %a
      %wide = OpSMulExtended %pair %a %b)"};
  compute(sketch, "OpSGreaterThan", "%bool", "%next %a");
  compute(sketch, "OpSMod", "%uint", "%a %b");
  compute(sketch, "OpSRem", "%uint", "%a %b");
  compute(sketch, "OpIMul", "%uint5", "%a5 %b5");
  compute(sketch, "OpShiftRightArithmetic", "%uint5", "%a5 %one");
  compute(sketch, "OpSLessThan", "%bool", "%a5 %b5");
  compute(sketch, "OpUConvert", "%uint", "%halved");
  compute(sketch, "OpCompositeExtract", "%uint", "%carry 1");
  compute(sketch, "OpCompositeExtract", "%uint", "%borrow 1");
  compute(sketch, "OpCompositeExtract", "%uint", "%wide 1");
  compute(sketch, "OpBitCount", "%uint", "%a33");
  const Sketched run{sketch};
  CHECK(run(-7, 3) == Results{1, 2, word(-1), 11, word(-4), 1, word(-11), 0, 1, word(-1), 31});
  CHECK(run(0x7fffffff, -2) == Results{0, word(-1), 1, 2, word(-1), 0, 0x1, 1, 0, word(-1), 31});
}

TEST_CASE("floats compare unordered, and are not fused where the module forbids it") {
  Sketch sketch{.modes = "OpExecutionMode %k ContractionOff",
                .body = "%square = OpFMul %float %x %x"};
  for (const char* op :
       {"OpFUnordEqual", "OpFOrdNotEqual", "OpFUnordLessThan", "OpFUnordGreaterThanEqual"}) {
    compute(sketch, op, "%bool", "%x %y");
  }
  compute(sketch, "OpFMod", "%float", "%x %y");
  compute(sketch, "OpFRem", "%float", "%x %y");
  compute(sketch, "OpFAdd", "%float", "%square %y");
  const Sketched run{sketch};
  CHECK(run(0, 0, -7, 3) == Results{0, 1, 1, 0, bits(2), bits(-1), bits(52)});
  const Results unordered = run(0, 0, NAN, 1);
  CHECK(Results{unordered.begin(), unordered.begin() + 4} == Results{1, 0, 1, 1});
  // The square is 1 + 2^-11 + 2^-24, whose last term only a fused operation keeps.
  CHECK(run(0, 0, 1 + 0x1p-12F, -1).back() == bits(0x1p-11F));
}

TEST_CASE("a generic pointer tells where it points, by the default path too") {
  Sketch sketch{.capabilities = "OpCapability GenericPointer",
                .globals = R"(%any = OpTypePointer Generic %uint
      %own = OpTypePointer Function %uint
      %none = OpConstant %ulong 0)",
                .body = R"(%cell = OpVariable %own Function
      %to_cell = OpPtrCastToGeneric %any %cell
      %to_out = OpPtrCastToGeneric %any %out)"};
  for (const char* cast : {"%buffer %to_cell CrossWorkgroup", "%buffer %to_out CrossWorkgroup",
                           "%own %to_cell Function", "%own %to_out Function"}) {
    const std::string id = fmt::format("%cast{}", sketch.count);
    sketch.body += fmt::format(
        "\n{0} = OpGenericCastToPtrExplicit {1}\n{0}u = OpConvertPtrToU %ulong {0}", id, cast);
    compute(sketch, "OpINotEqual", "%bool", id + "u %none");
  }
  CHECK(Sketched{sketch, {}, SpirvPath::automatic}(0, 0) == Results{0, 1, 1, 0});
}

TEST_CASE("an order between groups gets a fence of the device, and one within a group does not") {
  const auto sketch_of = [](const std::string& body) {
    // The scopes, then acquire and release of global memory.
    return Sketch{.globals = R"(%device = OpConstant %uint 1
        %group = OpConstant %uint 2
        %ordered = OpConstant %uint 0x208)",
                  .body = body,
                  .count = 1};
  };
  const auto fences = [&](const std::string& body) {
    return sketch_of(body).module().lower().find("\n  weft_device_fence();") != std::string::npos;
  };
  for (const char* form : {"OpMemoryBarrier {} %ordered", "OpControlBarrier %group {} %ordered",
                           "%old = OpAtomicIAdd %uint %out {} %ordered %zero"}) {
    CAPTURE(std::string{form});
    const std::string wide = fmt::format(fmt::runtime(form), "%device");
    CHECK(fences(wide));
    CHECK_FALSE(fences(fmt::format(fmt::runtime(form), "%group")));
    CHECK(Sketched{sketch_of(wide + "\nOpStore %out %a")}(7, 0) == Results{7});
  }
  CHECK_FALSE(fences("%old = OpAtomicIAdd %uint %out %device %zero %one"));
}

TEST_CASE("memory may be read as any type, and halves need no extension to be stored") {
  Sketch sketch{.capabilities =
                    "OpCapability Float16Buffer\nOpCapability AtomicFloat32AddEXT\n"
                    "OpExtension \"SPV_EXT_shader_atomic_float_add\"",
                .annotations = "%up = OpDecorationGroup\nOpGroupDecorate %up %rounded",
                .globals = R"(%half = OpTypeFloat 16
      %uint24 = OpTypeInt 24 0
      %floats = OpTypePointer CrossWorkgroup %float
      %triples = OpTypePointer CrossWorkgroup %uint24)",
                .body = R"(%at = OpPtrAccessChain %buffer %out %b
      %as_float = OpBitcast %floats %at
      OpStore %out %a
      OpStore %as_float %x
      %punned = OpLoad %uint %out
      %before = OpAtomicFAddEXT %float %as_float %one %zero %y
      %sum = OpLoad %uint %out
      %as_triple = OpBitcast %triples %at
      %a24 = OpUConvert %uint24 %a
      OpStore %as_triple %a24 Aligned 1
      %three_bytes = OpLoad %uint %out
      %rounded = OpFConvert %half %y)"};
  sketch.annotations.insert(0, "OpDecorate %up FPRoundingMode RTP\n");
  for (const char* value : {"%punned", "%sum", "%three_bytes"}) sketch.put(value);
  compute(sketch, "OpFConvert", "%float", "%rounded");
  CHECK(Sketched{sketch}(0x11223344, 0, 2, 1 + 0x1p-20F) ==
        Results{bits(2), bits(3 + 0x1p-20F), 0x40223344, bits(1 + 0x1p-10F)});
}

TEST_CASE("vectors of bools, phis, built-ins and any name survive") {
  Sketch sketch{.annotations = R"(OpName %a "float4"
      OpName %b "x.y z"
      OpName %x "x_y_z"
      OpName %left "1st"
      OpName %right "CLK_R"
      OpName %count "get_global_size"
      OpName %mask "v1"
      OpName %loop "goto"
      OpDecorate %size BuiltIn GlobalSize)",
                .globals = R"(%uint4 = OpTypeVector %uint 4
      %bool4 = OpTypeVector %bool 4
      %nibble = OpTypeInt 4 0
      %ulong3 = OpTypeVector %ulong 3
      %sizes = OpTypePointer Input %ulong3
      %one_size = OpTypePointer Input %ulong
      %size = OpVariable %sizes Input)",
                .body = R"(OpBranch %loop
      %loop = OpLabel
      %left = OpPhi %uint %a %entry %right %loop
      %right = OpPhi %uint %b %entry %left %loop
      %count = OpPhi %uint %zero %entry %counted %loop
      %counted = OpIAdd %uint %count %one
      %again = OpULessThan %bool %counted %a
      OpBranchConditional %again %loop %after
      %after = OpLabel
      %lanes = OpCompositeConstruct %uint4 %a %b %b %a
      %turned = OpVectorShuffle %uint4 %lanes %lanes 1 4 0xffffffff 6
      %less = OpULessThan %bool4 %lanes %turned
      %mask = OpCompositeInsert %bool4 %again %less 2
      %packed = OpBitcast %nibble %mask
      %height_at = OpInBoundsAccessChain %one_size %size %one
      %height = OpLoad %ulong %height_at)",
                .kernel = "dot"};
  sketch.put("%left");
  sketch.put("%right");
  compute(sketch, "OpUConvert", "%uint", "%packed");
  compute(sketch, "OpUConvert", "%uint", "%height");
  const Sketched run{sketch};
  CHECK(run(4, 9) == Results{9, 4, 0b1001, 1});
  CHECK(run(3, 2) == Results{3, 2, 0b0010, 1});
}

TEST_CASE("the instructions that llvm-spirv does not emit work too") {
  Sketch sketch{.capabilities =
                    "OpCapability Vector16\nOpCapability BitInstructions\nOpExtension "
                    "\"SPV_KHR_bit_instructions\"",
                .globals = "%float8 = OpTypeVector %float 8",
                .body = R"(%joined = OpExtInst %ulong %std s_upsample %a %b
      %shifted = OpShiftRightArithmetic %ulong %joined %b
      %eight = OpCompositeConstruct %float8 %x %y %y %y %y %y %y %x
      %scaled = OpVectorTimesScalar %float8 %eight %y)"};
  compute(sketch, "OpExtInst", "%float", "%std fmax_common %x %y");
  compute(sketch, "OpExtInst", "%float", "%std fmin_common %x %y");
  compute(sketch, "OpExtInst", "%uint", "%std popcount %a");
  compute(sketch, "OpUConvert", "%uint", "%shifted");
  compute(sketch, "OpBitReverse", "%uint", "%b");
  compute(sketch, "OpDot", "%float", "%eight %scaled");
  CHECK(Sketched{sketch}(-4, 40, 3, 2) ==
        Results{bits(3), bits(2), 30, word(-1), 0x1400'0000, bits(84)});
}

TEST_CASE("operations on constants size arrays and groups") {
  Sketch sketch{.modes = "OpExecutionModeId %k LocalSizeId %width %one %one",
                .annotations = "OpDecorate %n SpecId 4\nOpDecorate %gain SpecId 5",
                .globals = R"(%n = OpSpecConstant %uint 9
      %gain = OpSpecConstant %float 1
      %length = OpSpecConstantOp %uint IMul %n %two
      %last = OpSpecConstantOp %uint ISub %length %one
      %width = OpSpecConstantOp %uint SMod %n %two
      %squared = OpSpecConstantOp %float FMul %gain %gain
      %array = OpTypeArray %uint %length
      %arrays = OpTypePointer Function %array
      %cells = OpTypePointer Function %uint
      %empty = OpConstantNull %array)",
                .body = R"(%from = OpVariable %arrays Function %empty
      %to = OpVariable %arrays Function
      %end = OpAccessChain %cells %from %last
      OpStore %end %a
      OpCopyMemory %to %from
      %whole = OpLoad %array %to)"};
  compute(sketch, "OpCompositeExtract", "%uint", "%whole 5");
  compute(sketch, "OpFAdd", "%float", "%squared %x");
  CHECK(Sketched{sketch, {{4, 3}, {5, 1.5}}}(77, 0, 1) == Results{77, bits(3.25F)});
}

}  // namespace
}  // namespace weft::test
