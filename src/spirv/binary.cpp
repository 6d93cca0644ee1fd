#include "spirv/binary.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <unordered_set>

#include "base/text.hpp"
#include "source/encoding.hpp"

namespace weft::spirv {
namespace {

// By minor version.
constexpr std::array environments{
    SPV_ENV_UNIVERSAL_1_0, SPV_ENV_UNIVERSAL_1_1, SPV_ENV_UNIVERSAL_1_2, SPV_ENV_UNIVERSAL_1_3,
    SPV_ENV_UNIVERSAL_1_4, SPV_ENV_UNIVERSAL_1_5, SPV_ENV_UNIVERSAL_1_6};

// One of the specification's universal limits.
constexpr std::uint32_t max_id_bound = 4'194'303;

constexpr std::uint32_t version_word(std::size_t minor) {
  return static_cast<std::uint32_t>(0x10000 | minor << 8);
}

void check_outline(const Words& words) {
  if (words.size() < header_words) fail("the module is truncated: it ends inside its header");
  const std::size_t minor = minor_version(words[1]);
  if (words[1] != version_word(minor) || minor >= environments.size()) {
    throw Fault{fmt::format("the header gives the unknown SPIR-V version {} ({:#010x})",
                            version_name(words[1]), words[1]),
                "try llvm-spirv --spirv-max-version=1.4"};
  }
  if (words[3] == 0 || words[3] > max_id_bound) {
    fail("the header's id bound is {}, but SPIR-V allows 1 to {}", words[3], max_id_bound);
  }
  for (std::size_t offset = header_words; offset < words.size();) {
    const std::size_t length = words[offset] >> spv::WordCountShift;
    if (length == 0) fail("the module is damaged: the instruction at word {} is empty", offset);
    if (length > words.size() - offset) {
      fail("the module is truncated: the instruction at word {} has {} words, but {} are left",
           offset, length, words.size() - offset);
    }
    offset += length;
  }
}

Words words_of_binary(std::string_view bytes) {
  if (bytes.size() % 4 != 0) {
    fail("the module is truncated: its {} bytes are no whole number of words", bytes.size());
  }
  Words words(bytes.size() / 4);
  std::memcpy(words.data(), bytes.data(), bytes.size());
  if (words[0] != spv::MagicNumber) {
    for (std::uint32_t& word : words)
      word = std::rotl(word & 0xff00ff00, 8) | std::rotr(word & 0x00ff00ff, 8);
  }
  return words;
}

// The text's own "; Version: 1.N" comment decides, and without one, the oldest that will do.
Words words_of_text(std::string_view text) {
  constexpr std::string_view marker = "; Version: 1.";
  std::size_t minor = 0;
  if (const std::size_t at = text.find(marker); at < text.find("Op")) {
    const std::string_view digit = text.substr(at + marker.size(), 1);
    if (digit >= "0" && digit <= "6") minor = static_cast<std::size_t>(digit[0] - '0');
  }
  const std::string terminated{text};
  for (;; ++minor) {
    ToolsCall call{version_word(minor)};
    spv_binary binary = nullptr;
    const spv_result_t result = spvTextToBinaryWithOptions(
        call.context, terminated.c_str(), terminated.size(),
        SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS, &binary, &call.diagnostic);
    const std::unique_ptr<spv_binary_t, void (*)(spv_binary)> owner{binary, spvBinaryDestroy};
    if (result == SPV_SUCCESS) return {binary->code, binary->code + binary->wordCount};
    if (minor + 1 < environments.size()) continue;
    const spv_position_t position = call.diagnostic ? call.diagnostic->position : spv_position_t{};
    fail("line {}, column {} is not SPIR-V assembly: {}", position.line + 1, position.column + 1,
         call.message());
  }
}

std::string text_of_words(std::span<const std::uint32_t> words) {
  ToolsCall call{version_word(environments.size() - 1)};
  spv_text text = nullptr;
  const spv_result_t result =
      spvBinaryToText(call.context, words.data(), words.size(),
                      SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES,
                      &text, &call.diagnostic);
  const std::unique_ptr<spv_text_t, void (*)(spv_text)> owner{text, spvTextDestroy};
  if (result != SPV_SUCCESS) fail("the module is damaged: {}", call.message());
  return {text->str, text->length};
}

void reject_other_formats(std::string_view bytes) {
  using namespace std::string_view_literals;
  constexpr const char* translate = "translate it with llvm-spirv";
  if (base::trim(bytes).empty()) fail("the module is empty");
  if (bytes.starts_with("BC\xc0\xde") || bytes.starts_with("\xde\xc0\x17\x0b")) {
    throw Fault{"this is LLVM bitcode, not SPIR-V", translate};
  }
  if (bytes.starts_with("; ModuleID")) {
    throw Fault{"this is LLVM assembly, not SPIR-V", "assemble it with llvm-as, then llvm-spirv"};
  }
  if (bytes.starts_with("\177ELF")) fail("this is an ELF object file, not SPIR-V");
  if (bytes.find('\0') != std::string_view::npos) {
    throw Fault{
        "this is not SPIR-V: it is binary, and does not start with the magic number 0x07230203",
        "if it is assembly text, save it as UTF-8"};
  }
}

}  // namespace

ToolsCall::ToolsCall(std::uint32_t version)
    : context{spvContextCreate(environments.at(minor_version(version)))} {}

ToolsCall::~ToolsCall() {
  spvDiagnosticDestroy(diagnostic);
  spvContextDestroy(context);
}

std::string ToolsCall::message() const {
  constexpr std::size_t max_length = 600;
  if (!diagnostic) return "SPIRV-Tools gave no reason";
  return std::string{base::trim(diagnostic->error).substr(0, max_length)};
}

Words load_words(std::string_view bytes) {
  if (bytes.size() > max_module_bytes) {
    fail("the module is larger than {}", base::format_bytes(max_module_bytes));
  }
  Words words;
  if (bytes.starts_with("\x03\x02\x23\x07") || bytes.starts_with("\x07\x23\x02\x03")) {
    words = words_of_binary(bytes);
  } else {
    const std::string text = source::normalize(std::string{bytes});
    reject_other_formats(text);
    words = words_of_text(text);
  }
  check_outline(words);
  return words;
}

Words without_debug_sets(std::span<const std::uint32_t> original) {
  Words words{original.begin(), original.end()};
  std::unordered_set<Id> debug_sets;
  for (std::size_t offset = header_words, length = 0; offset < words.size(); offset += length) {
    length = words[offset] >> spv::WordCountShift;
    const std::span instruction{&words[offset], length};
    const auto op = static_cast<Op>(instruction[0] & spv::OpCodeMask);
    bool is_debug = op == OpExtInst && length > 3 && debug_sets.contains(instruction[3]);
    if (op == OpExtInstImport && length > 2) {
      Instruction import{op};
      for (const std::uint32_t word : instruction) import.operands.push_back({word});
      const std::string name = import.text(2);
      is_debug = name == "SPIRV.debug" || name == "DebugInfo" || name == "OpenCL.DebugInfo.100" ||
                 name.starts_with("NonSemantic.");
      if (is_debug) debug_sets.insert(instruction[1]);
    }
    if (is_debug) std::ranges::fill(instruction, 1U << spv::WordCountShift);
  }
  return words;
}

Words with_strings(Words words, std::span<const std::string> strings) {
  constexpr std::array earlier{OpCapability, OpExtension,     OpExtInstImport,  OpMemoryModel,
                               OpEntryPoint, OpExecutionMode, OpExecutionModeId};
  auto place = words.begin() + header_words;
  while (place != words.end() &&
         std::ranges::count(earlier, static_cast<Op>(*place & spv::OpCodeMask)) != 0) {
    place += *place >> spv::WordCountShift;
  }
  Words added;
  for (const std::string& text : strings) {
    if (text.size() / 4 + 3 > spv::OpCodeMask) continue;
    encode({OpString, 0, words[3]++, string_operands(text)}, added);
  }
  words.insert(place, added.begin(), added.end());
  return words;
}

std::size_t trim_null_constants(Words& words) {
  constexpr auto opcode = static_cast<std::uint32_t>(OpConstantNull);
  std::size_t first = 0;
  for (std::size_t at = header_words; at < words.size(); at += words[at] >> spv::WordCountShift) {
    if (words[at] != (4U << spv::WordCountShift | opcode)) continue;
    words[at] = 3U << spv::WordCountShift | opcode;
    words[at + 3] = 1U << spv::WordCountShift;
    if (first == 0) first = at;
  }
  return first;
}

std::string disassemble(std::span<const std::uint32_t> original) {
  Words words{original.begin(), original.end()};
  trim_null_constants(words);
  try {
    return text_of_words(words);
  } catch (const Fault&) {
    const std::string text = text_of_words(without_debug_sets(words));
    std::string kept = "; The debug information is left out, because it breaks its grammar.\n";
    for (const std::string_view line : base::split(text, '\n')) {
      if (base::trim(line) != "OpNop") kept.append(line) += '\n';
    }
    return kept;
  }
}

std::string version_name(std::uint32_t version) {
  return fmt::format("{}.{}", version >> 16 & 0xff, minor_version(version));
}

std::vector<std::string> capability_names(const Module& module) {
  // The disassembler is the only public way to SPIRV-Tools' table of names.
  Words words{spv::MagicNumber, module.version, 0, 1, 0};
  for (const Instruction& instruction : module.preamble) {
    if (instruction.op == OpCapability) encode(instruction, words);
  }
  const std::string text = disassemble(words);
  std::vector<std::string> names;
  for (const std::string_view line : base::split(text, '\n')) {
    if (!line.starts_with(';')) names.emplace_back(line.substr(line.rfind(' ') + 1));
  }
  return names;
}

}  // namespace weft::spirv
