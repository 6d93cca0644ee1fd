// What other compilers and later versions of SPIR-V write.
#include "spirv/modules.hpp"

namespace weft::test {
namespace {

using Numbers = std::vector<std::uint32_t>;

Numbers lowered_results(const Spirv& module, std::size_t count, std::uint32_t a, std::uint32_t b) {
  Queue& queue = module_queue();
  const auto out = queue.upload(Numbers(count));
  const Program program = queue.context().build(module, {.path = SpirvPath::lowered});
  queue.launch(program.kernel("k"), GridBlock{Grid{1}, Block{1}}, out, a, b, 0.0F, 0.0F);
  return queue.download(out);
}

/// The kernel k(global uint* out, T given), which stores the `%result` of `body`.
Spirv taking(std::string_view types, std::string_view body, std::string_view annotations = {}) {
  return Spirv::memory(fmt::format(R"(OpCapability Addresses
OpCapability Kernel
OpCapability Int8
OpCapability Int64
OpCapability GenericPointer
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %k "k"
{}
%void = OpTypeVoid
%uint = OpTypeInt 32 0
%ulong = OpTypeInt 64 0
%buffer = OpTypePointer CrossWorkgroup %uint
%one = OpConstant %uint 1
%two = OpConstant %uint 2
{}
%signature = OpTypeFunction %void %buffer %T
%k = OpFunction %void None %signature
%out = OpFunctionParameter %buffer
%given = OpFunctionParameter %T
%entry = OpLabel
{}
OpStore %out %result
OpReturn
OpFunctionEnd)",
                                   annotations, types, body));
}

template <class T>
std::uint32_t result_for(const Spirv& module, const T& given) {
  Queue& queue = module_queue();
  const auto out = queue.upload(Numbers{0});
  const Program program = queue.context().build(module, {.path = SpirvPath::lowered});
  queue.launch(program.kernel("k"), Items{1}, out, given);
  return queue.download(out).at(0);
}

TEST_CASE("a lowered kernel takes a bool") {
  const Spirv module = taking("%T = OpTypeBool", "%result = OpSelect %uint %given %one %two");
  CHECK(result_for(module, std::uint8_t{1}) == 1);
  CHECK(result_for(module, std::uint8_t{0}) == 2);
}

TEST_CASE("a lowered kernel takes a struct that holds a pointer or a bool") {
  SKIP_UNLESS(module_queue().device().info().address_bits == 64, "the module has 64-bit addresses");
  struct Given {
    bool flag;
    std::uint64_t address;
  };
  const std::string types = "%bool = OpTypeBool\n%S = OpTypeStruct %bool %buffer\n";
  const std::string use = R"(%flag = OpCompositeExtract %bool %value 0
%pointer = OpCompositeExtract %buffer %value 1
%address = OpConvertPtrToU %uint %pointer
%result = OpSelect %uint %flag %address %two)";
  const Spirv by_pointer =
      taking(types + "%T = OpTypePointer Function %S", "%value = OpLoad %S %given\n" + use,
             "OpDecorate %given FuncParamAttr ByVal");
  CHECK(result_for(by_pointer, Given{true, 4096}) == 4096);
  CHECK(result_for(by_pointer, Given{false, 4096}) == 2);
  const Spirv nested =
      taking(types + "%T = OpTypeStruct %S", "%value = OpCompositeExtract %S %given 0\n" + use);
  CHECK(result_for(nested, Given{true, 512}) == 512);
}

TEST_CASE("a lowered kernel takes a pointer to pointers") {
  SKIP_UNLESS(module_queue().device().info().address_bits == 64, "the module has 64-bit addresses");
  const Spirv module =
      taking("%T = OpTypePointer CrossWorkgroup %buffer",
             "%pointer = OpLoad %buffer %given\n%result = OpConvertPtrToU %uint %pointer");
  struct Address {
    std::uint64_t bits;
  };
  CHECK(result_for(module, module_queue().upload(std::vector<Address>{{256}})) == 256);
}

TEST_CASE("a parameter that OpenCL C cannot have is refused by name") {
  const auto refusal = [](const char* types) {
    return error_of<SpirvError>(
        [&] { taking(types, "%result = OpCopyObject %uint %one").lower(); });
  };
  CHECK_CONTAINS(refusal("%bool = OpTypeBool\n%T = OpTypeVector %bool 4"), "a vector of bools");
  CHECK_CONTAINS(refusal("%T = OpTypePointer Function %uint"), "a private pointer");
  CHECK_CONTAINS(refusal("%T = OpTypeEvent"), "empty or opaque");
  CHECK_CONTAINS(refusal("%T = OpTypeStruct"), "empty or opaque");
  CHECK_CONTAINS(refusal("%sampler = OpTypeSampler\n%T = OpTypeStruct %sampler"),
                 "holds an image or a sampler");
}

TEST_CASE("SPIR-V 1.6: integer dot products") {
  Sketch sketch{.capabilities =
                    "OpCapability DotProduct\nOpCapability DotProductInput4x8BitPacked\n"
                    "OpCapability DotProductInput4x8Bit",
                .globals =
                    "%bytes = OpTypeVector %uchar 4\n%least = OpConstant %uint 0x80000001\n"
                    "%most = OpConstant %uint 0xfffffff0",
                .body = R"(%as = OpBitcast %bytes %a
%bs = OpBitcast %bytes %b
%s = OpSDot %uint %a %b PackedVectorFormat4x8Bit
%u = OpUDot %uint %as %bs
%su = OpSUDot %uint %as %bs
%low = OpSDotAccSat %uint %as %bs %least
%high = OpUDotAccSat %uint %a %b %most PackedVectorFormat4x8Bit)"};
  for (const char* value : {"%s", "%u", "%su", "%low", "%high"}) sketch.put(value);
  const Spirv module = Spirv::memory("; Version: 1.6\n" + sketch.module().disassemble());
  CHECK(module.info().version == "1.6");
  // The bytes are 1, 2, 3 and -1 or 255, and -2 or 254, 1, 1 and 10.
  CHECK(lowered_results(module, sketch.count, 0xff030201, 0x0a0101fe) ==
        Numbers{0U - 7, 2809, 249, 0x80000000, 0xffffffff});
}

TEST_CASE("SPIR-V 1.5: a logical copy goes between differently packed structs") {
  Sketch sketch{.annotations = "OpDecorate %tight CPacked",
                .globals = R"(%loose = OpTypeStruct %uchar %uint
%tight = OpTypeStruct %uchar %uint
%looses = OpTypeArray %loose %two
%tights = OpTypeArray %tight %two
%none = OpConstantNull %looses)",
                .body = R"(%half = OpCompositeInsert %looses %a %none 0 1
%full = OpCompositeInsert %looses %b %half 1 1
%copy = OpCopyLogical %tights %full
%first = OpCompositeExtract %uint %copy 0 1
%second = OpCompositeExtract %uint %copy 1 1)"};
  sketch.put("%first");
  sketch.put("%second");
  const Spirv module = Spirv::memory("; Version: 1.5\n" + sketch.module().disassemble());
  CHECK(lowered_results(module, 2, 70000, 9) == Numbers{70000, 9});
}

TEST_CASE("the faults of LLVM's back end are repaired, unless the rules are strict") {
  Sketch sketch{
      .capabilities = "OpCapability Linkage",
      .annotations = "OpDecorate %min LinkageAttributes \"_Z10atomic_minPU3AS1Vii\" Import",
      .globals = "%atomic = OpTypeFunction %uint %buffer %uint",
      .functions = R"(%min = OpFunction %uint None %atomic
%where = OpFunctionParameter %buffer
%what = OpFunctionParameter %uint
OpFunctionEnd)",
      .body = R"(%same = OpUConvert %uint %a
%byte = OpUConvert %uchar %b
%mixed = OpBitwiseOr %uint %a %byte
%negative = OpAny %bool %b
%sign = OpSelect %uint %negative %one %two)"};
  for (const char* value : {"%same", "%same", "%mixed", "%sign"}) sketch.put(value);
  sketch.body += "%old = OpFunctionCall %uint %min %out %b";
  CHECK(lowered_results(sketch.module(), sketch.count, 0x100, 0x80000081) ==
        Numbers{0x80000081, 0x100, 0x181, 1});
  CHECK_THROWS_AS(sketch.module().validate(SpirvRules::strict), SpirvError);
}

}  // namespace
}  // namespace weft::test
