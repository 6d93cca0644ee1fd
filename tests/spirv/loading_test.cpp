// Loading, validation and reflection, which need no device.
#include <algorithm>
#include <ctime>

#include "spirv/lower.hpp"
#include "spirv/modules.hpp"

namespace weft::test {
namespace {

std::vector<std::uint32_t> words_of(const Spirv& module) {
  return {module.words().begin(), module.words().end()};
}

std::string bytes_of(const std::vector<std::uint32_t>& words) {
  return {reinterpret_cast<const char*>(words.data()), words.size() * 4};
}

std::string fault_in(std::string_view bytes) {
  return error_of<SpirvError>([&] { Spirv::memory(bytes, "bad.spv").lower(); });
}

std::string fault_in(const Sketch& sketch) {
  return error_of<SpirvError>([&] { sketch.module().lower(); });
}

TEST_CASE("a module is the same as text, as binary and in the other byte order") {
  const Spirv module = Spirv::file(module_path("group_sum.spvasm"));
  std::vector<std::uint32_t> words = words_of(module);
  CHECK(words[1] == 0x10000);
  CHECK(Spirv::memory(words).lower() == module.lower());
  for (std::uint32_t& word : words) word = __builtin_bswap32(word);
  CHECK(words_of(Spirv::memory(words)) == words_of(module));
  CHECK(Spirv::memory(module.disassemble()).info().kernels == module.info().kernels);

  std::string saved = "\xef\xbb\xbf; caf\xe9\r\n";
  for (const char c : read_text(module.path())) saved += c == '\n' ? "\r\n" : std::string(1, c);
  const TempDir folder;
  CHECK(words_of(Spirv::file(folder.write("mes modèles/a b.spvasm", saved))) == words_of(module));
}

TEST_CASE("text takes the version of its comment, or else the oldest that has its instructions") {
  CHECK(Sketch{}.module().info().version == "1.0");
  CHECK(Sketch{.body = "%same = OpPtrEqual %bool %out %out"}.module().info().version == "1.4");
  std::string text = Sketch{}.module().disassemble();
  text.replace(text.find("Version: 1.0"), 12, "Version: 1.2");
  CHECK(Spirv::memory(text).info().version == "1.2");
}

TEST_CASE("reflection gives the signatures, capabilities and constants") {
  const SpirvInfo sum = Spirv::file(module_path("group_sum.spvasm")).info();
  REQUIRE(sum.kernels.size() == 1);
  const Type uint = Type::of(Scalar::u32);
  CHECK(sum.kernels[0] == Signature{"group_sum",
                                    {{"values", Parameter::Kind::global, "uint*", uint, true},
                                     {"sums", Parameter::Kind::global, "uint*", uint, false},
                                     {"count", Parameter::Kind::value, "uint", uint, false}},
                                    Extent{64, 1, 1}});

  const SpirvInfo power = Spirv::file(module_path("power.spvasm")).info();
  CHECK(power.capabilities == std::vector<std::string>{"Addresses", "Kernel", "Int64"});
  REQUIRE(power.constants.size() == 3);
  CHECK(power.constants[1].id == 1);
  CHECK(power.constants[1].name == "scale");
  CHECK(power.constants[1].type == "f32");
  CHECK(power.constants[1].default_value == SpecValue::Number{1.0});
  CHECK(Sketch{}.module().info().kernels[0].parameters[1].type_name == "signless int");
}

TEST_CASE("a constant must exist, and its value must fit") {
  const Spirv module = Spirv::file(module_path("power.spvasm"));
  const auto error = [&](const SpecValue& value) {
    return error_of([&] { module.lower({.constants = {value}}); });
  };
  CHECK_CONTAINS(error({"exponant", 2}), "exponant", "0 (exponent)");
  CHECK_CONTAINS(error({7, 2}), "7=2", "no such");
  CHECK_CONTAINS(error({"exponent", 2.0}), "does not fit", "i32");
  CHECK_CONTAINS(error({"exponent", 1LL << 32}), "does not fit");
  CHECK_CONTAINS(error({"scale", 1e39}), "does not fit", "f32");
  CHECK_CONTAINS(error({"negate", 2}), "does not fit", "bool");
  CHECK(module.lower({.constants = {{0, 5}}}) == module.lower({.constants = {{"exponent", 5U}}}));
}

TEST_CASE("what is no kernel module is named for what it is") {
  using namespace std::string_view_literals;
  CHECK_CONTAINS(fault_in(""), "bad.spv", "empty");
  CHECK_CONTAINS(fault_in("BC\xc0\xde\x35\x14\0\0"sv), "LLVM bitcode", "llvm-spirv");
  CHECK_CONTAINS(fault_in("\x89PNG\0\0\0\rIHDR"sv), "magic number");
  CHECK_CONTAINS(fault_in("OpCapability Kernel\n  OpNonsense"), "line 2, column 3");
  CHECK_CONTAINS(fault_in("OpCapability Shader\nOpMemoryModel Logical GLSL450"), "Vulkan",
                 "shader");

  const auto good = words_of(Spirv::file(module_path("add.spvasm")));
  const auto with = [&](std::size_t index, std::uint32_t word) {
    auto words = good;
    words[index] = word;
    return bytes_of(words);
  };
  CHECK_CONTAINS(fault_in(with(1, 0x20000)), "version 2.0");
  CHECK_CONTAINS(fault_in(with(3, 0xffff'ffff)), "id bound is 4294967295");
  CHECK_CONTAINS(fault_in(with(3, 9)), "bound of 9");
  CHECK_CONTAINS(fault_in(with(5, 0)), "word 5");
}

TEST_CASE("a module that is cut anywhere is refused") {
  const std::string whole = bytes_of(words_of(Spirv::file(module_path("add.spvasm"))));
  for (std::size_t size = 4; size < whole.size(); size += size < 32 ? 1 : 4) {
    INFO(size);
    CHECK_CONTAINS(fault_in(whole.substr(0, size)), "truncated");
  }
}

TEST_CASE("the faults that compilers make pass the lenient rules only") {
  const Sketch early_block{.body = R"(OpBranch %first
      %second = OpLabel
      OpStore %out %sum
      OpReturn
      %first = OpLabel
      %sum = OpIAdd %uint %a %b
      OpBranch %second
      %unreached = OpLabel)"};
  const Sketch scalar_condition{
      .globals = "%uint2 = OpTypeVector %uint 2\n%null = OpConstantNull %uint2",
      .body = "%same = OpIEqual %bool %a %b\n%v = OpSelect %uint2 %same %null %null"};
  const Sketch odd_width{.globals = "%uint33 = OpTypeInt 33 0",
                         .body = "%v = OpUConvert %uint33 %a"};
  for (Sketch sketch : {early_block, scalar_condition, odd_width}) {
    CHECK_NOTHROW(sketch.module().validate());
    CHECK_CONTAINS(error_of<SpirvError>([&] { sketch.module().validate(SpirvRules::strict); }),
                   "invalid SPIR-V", "lenient");
    // A fault that is overlooked hides no other.
    sketch.body.insert(0, "%wrong = OpFAdd %float %a %b\n");
    CHECK_CONTAINS(fault_in(sketch), "invalid SPIR-V", "OpFAdd");
  }
  CHECK_NOTHROW(Spirv::file(module_path("power.spvasm")).validate(SpirvRules::strict));
}

TEST_CASE("what cannot be lowered is refused by name and place") {
  CHECK_CONTAINS(fault_in({.capabilities = "OpCapability Pipes",
                           .annotations = "%file = OpString \"blur.cl\"\nOpName %k \"k\"",
                           .globals = "%ticket = OpTypeReserveId\n%none = OpConstantNull %ticket",
                           .body = "%valid = OpIsValidReserveId %bool %none"}),
                 "cannot lower", "OpTypeReserveId");
  CHECK_CONTAINS(fault_in({.annotations = "%file = OpString \"blur.cl\"\nOpName %k \"k\"",
                           .globals = "%own = OpTypePointer Function %uint",
                           .body = R"(%cell = OpVariable %own Function
                               OpLine %file 7 1
                               %old = OpAtomicIAdd %uint %cell %one %zero %a)"}),
                 "an atomic in private memory", "blur.cl:7", "in function 'k'");

  CHECK_CONTAINS(fault_in({.body = "%again = OpFunctionCall %void %k %out %a %b %x %y"}),
                 "recursion");
  CHECK_CONTAINS(fault_in({.capabilities = "OpCapability Linkage",
                           .annotations = "OpDecorate %f LinkageAttributes \"missing\" Import",
                           .globals = "%plain = OpTypeFunction %void",
                           .functions = "%f = OpFunction %void None %plain\nOpFunctionEnd",
                           .body = "%call = OpFunctionCall %void %f"}),
                 "'missing' is called, but not defined");
}

TEST_CASE("deep nesting neither overflows the stack nor takes long") {
  Sketch types{.globals = "%t0 = OpTypeStruct %uint\n"};
  for (int depth = 1; depth < 5000; ++depth)
    types.globals += fmt::format("%t{} = OpTypeStruct %t{}\n", depth, depth - 1);
  CHECK_CONTAINS(fault_in(types), "nest over 255 deep");

  constexpr int depth = 1000;
  Sketch loops{.body = "%same = OpIEqual %bool %a %b\n"};
  for (int loop = 0; loop < depth; ++loop)
    loops.body += fmt::format("OpBranch %in{0}\n%in{0} = OpLabel\n", loop);
  for (int loop = depth; loop-- > 0;)
    loops.body +=
        fmt::format("OpBranchConditional %same %in{0} %out{0}\n%out{0} = OpLabel\n", loop);
  CHECK(loops.module().lower().size() < 200 * depth);
}

TEST_CASE("lowering takes time in proportion to the module") {
  const auto ticks_for = [](int steps) {
    Sketch sketch{
        .body =
            "%same = OpIEqual %bool %a %b\n%x0 = OpIAdd %uint %a %b\nOpBranch %j0\n%j0 = OpLabel"};
    for (int step = 1; step <= steps; ++step) {
      sketch.annotations += fmt::format("OpName %x{} \"same\"\n", step);
      sketch.body += fmt::format(R"(
          OpBranchConditional %same %t{1} %j{1}
          %t{1} = OpLabel
          %y{1} = OpIMul %uint %x{0} %a
          OpBranch %j{1}
          %j{1} = OpLabel
          %x{1} = OpPhi %uint %y{1} %t{1} %x{0} %j{0})",
                                 step - 1, step);
    }
    const Spirv module = sketch.module();
    const std::clock_t start = std::clock();
    spirv::lower(spirv::parse(module.words()));
    return static_cast<double>(std::clock() - start);
  };
  // Eight times the size would take 64 times as long in a quadratic pass.
  CHECK(ticks_for(4000) < 24 * ticks_for(500));
}

TEST_CASE("the lowered text keeps the module's names and hints") {
  const std::string text = Spirv::file(module_path("group_sum.spvasm")).lower();
  CHECK_CONTAINS(text, "reqd_work_group_size(64, 1, 1)", "kernel void group_sum(",
                 "restrict values", "local u32_x64 group_sum_cells",
                 "barrier(CLK_LOCAL_MEM_FENCE)");
  CHECK_CONTAINS(Spirv::file(module_path("power.spvasm")).lower(), "#pragma unroll\n  for (;;) {",
                 "float result;");
}

}  // namespace
}  // namespace weft::test
