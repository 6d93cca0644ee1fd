#include "layer/answers.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "cache/archive.hpp"

namespace weft {

template <>
struct cache::Layout<layer::Exchange> {
  static void visit(auto& exchange, auto& archive) {
    auto& [name, kernel, argument] = exchange.question;
    auto& [bytes, error] = exchange.answer;
    archive(name, kernel, argument, bytes, error);
  }
};

namespace layer {
namespace {

cl_kernel_arg_address_qualifier address_space_of(const Parameter& parameter) {
  switch (parameter.kind) {
    case Parameter::Kind::global:
    case Parameter::Kind::image: return CL_KERNEL_ARG_ADDRESS_GLOBAL;
    case Parameter::Kind::constant: return CL_KERNEL_ARG_ADDRESS_CONSTANT;
    case Parameter::Kind::local: return CL_KERNEL_ARG_ADDRESS_LOCAL;
    default: return CL_KERNEL_ARG_ADDRESS_PRIVATE;
  }
}

void describe_parameter(Transcript& transcript, const std::string& kernel, cl_uint index,
                        const Parameter& parameter) {
  const auto add = [&](cl_uint name, Answer answer) {
    transcript.push_back({{name, kernel, index}, std::move(answer)});
  };
  constexpr std::string_view signless = "signless ";
  const std::string& type = parameter.type_name;
  const bool is_image = parameter.kind == Parameter::Kind::image;
  add(CL_KERNEL_ARG_NAME, Answer::of_text(parameter.name));
  add(CL_KERNEL_ARG_TYPE_NAME,
      Answer::of_text(type.substr(type.starts_with(signless) ? signless.size() : 0)));
  add(CL_KERNEL_ARG_ADDRESS_QUALIFIER, Answer::of(address_space_of(parameter)));
  add(CL_KERNEL_ARG_TYPE_QUALIFIER,
      Answer::of<cl_kernel_arg_type_qualifier>(
          parameter.read_only && !is_image ? CL_KERNEL_ARG_TYPE_CONST : CL_KERNEL_ARG_TYPE_NONE));
  add(CL_KERNEL_ARG_ACCESS_QUALIFIER, Answer::of<cl_kernel_arg_access_qualifier>(
                                          !is_image             ? CL_KERNEL_ARG_ACCESS_NONE
                                          : parameter.read_only ? CL_KERNEL_ARG_ACCESS_READ_ONLY
                                                                : CL_KERNEL_ARG_ACCESS_WRITE_ONLY));
}

}  // namespace

cl_int Answer::give(std::size_t room, void* value, std::size_t* size) const {
  if (error != 0) return static_cast<cl_int>(-error);
  if (value != nullptr && room < bytes.size()) return CL_INVALID_VALUE;
  if (value != nullptr) bytes.copy(static_cast<char*>(value), bytes.size());
  if (size != nullptr) *size = bytes.size();
  return CL_SUCCESS;
}

Answer ask(const std::function<cl_int(std::size_t, void*, std::size_t*)>& call) {
  std::size_t size = 0;
  cl_int status = call(0, nullptr, &size);
  std::string bytes(status == CL_SUCCESS ? size : 0, '\0');
  if (!bytes.empty()) status = call(size, bytes.data(), nullptr);
  return {status == CL_SUCCESS ? std::move(bytes) : "", static_cast<cl_uint>(-status)};
}

const Answer* find_answer(const Transcript& transcript, const Question& question) {
  const auto found = std::ranges::find(transcript, question, &Exchange::question);
  return found != transcript.end() ? &found->answer : nullptr;
}

void erase_option(std::string& text, std::string_view option) {
  if (option.empty()) return;
  for (std::size_t at = 0; (at = text.find(option, at)) != std::string::npos;)
    text.erase(at, option.size() + (text[at + option.size()] == ' ' ? 1 : 0));
}

Transcript transcribe_log(cl_program program, cl_device_id device, std::string_view added_option) {
  Transcript transcript;
  for (const cl_uint name :
       std::array<cl_uint, 2>{CL_PROGRAM_BUILD_OPTIONS, CL_PROGRAM_BUILD_LOG}) {
    transcript.push_back({{name}, ask(clGetProgramBuildInfo, program, device, name)});
    erase_option(transcript.back().answer.bytes, added_option);
  }
  return transcript;
}

Transcript transcribe_kernels(cl_program program, bool is_executable) {
  const Answer count = ask(clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS);
  Transcript transcript{{{CL_PROGRAM_NUM_KERNELS}, count}};
  // Asked for the names of no kernels, one driver fails and another corrupts the heap.
  const bool has_kernels = count.value<std::size_t>() > 0;
  transcript.push_back({{CL_PROGRAM_KERNEL_NAMES},
                        has_kernels ? ask(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES)
                                    : Answer{std::string(1, '\0'), count.error}});
  if (!has_kernels || !is_executable) return transcript;
  std::vector<cl::Kernel> kernels;
  device::check(cl::Program{program, true}.createKernels(&kernels), "clCreateKernelsInProgram",
                "listing a program's kernels");
  for (const cl::Kernel& kernel : kernels) {
    const std::string symbol = ask(clGetKernelInfo, kernel.get(), CL_KERNEL_FUNCTION_NAME).text();
    transcript.push_back(
        {{CL_KERNEL_ATTRIBUTES, symbol}, ask(clGetKernelInfo, kernel.get(), CL_KERNEL_ATTRIBUTES)});
    const auto arity = ask(clGetKernelInfo, kernel.get(), CL_KERNEL_NUM_ARGS).value<cl_uint>();
    for (cl_uint index = 0; index < arity; ++index) {
      for (cl_uint name = CL_KERNEL_ARG_ADDRESS_QUALIFIER; name <= CL_KERNEL_ARG_NAME; ++name) {
        transcript.push_back(
            {{name, symbol, index}, ask(clGetKernelArgInfo, kernel.get(), index, name)});
      }
    }
  }
  return transcript;
}

Transcript describe_kernels(std::span<const Signature> kernels) {
  Transcript transcript{
      {{CL_PROGRAM_KERNEL_NAMES}, Answer::of_text(base::join(kernels, ";", &Signature::name))}};
  for (const Signature& kernel : kernels) {
    const std::string& symbol = symbol_of(kernel);
    transcript.push_back({{CL_KERNEL_FUNCTION_NAME, symbol}, Answer::of_text(kernel.name)});
    transcript.push_back({{CL_KERNEL_ATTRIBUTES, symbol}, Answer::of_text("")});
    for (cl_uint index = 0; index < kernel.parameters.size(); ++index)
      describe_parameter(transcript, symbol, index, kernel.parameters[index]);
  }
  return transcript;
}

std::string encode_transcript(const Transcript& transcript) {
  cache::Writer writer;
  writer(transcript);
  return std::move(writer).finish(transcript_format);
}

Transcript decode_transcript(std::string_view frame) {
  cache::Reader reader{transcript_format, frame};
  Transcript transcript;
  reader(transcript);
  reader.finish();
  return transcript;
}

}  // namespace layer
}  // namespace weft
