#include "program/job.hpp"

#include <bit>

#include "base/path.hpp"
#include "cache/archive.hpp"

namespace weft {
namespace program {
namespace {

/// A SpecValue without its variants.
struct PlainConstant {
  enum class Kind { boolean, signed_integer, unsigned_integer, real };

  std::optional<std::uint32_t> id{};
  std::string name{};
  Kind kind = Kind::boolean;
  std::uint64_t bits = 0;
};

PlainConstant to_plain(const SpecValue& value) {
  PlainConstant plain{.kind = static_cast<PlainConstant::Kind>(value.number.index())};
  if (const auto* id = std::get_if<std::uint32_t>(&value.constant)) plain.id = *id;
  if (const auto* name = std::get_if<std::string>(&value.constant)) plain.name = *name;
  const auto* real = std::get_if<double>(&value.number);
  plain.bits = real != nullptr
                   ? std::bit_cast<std::uint64_t>(*real)
                   : std::visit([](auto number) { return static_cast<std::uint64_t>(number); },
                                value.number);
  return plain;
}

SpecValue from_plain(const PlainConstant& plain) {
  const SpecValue::Number readings[] = {plain.bits != 0, static_cast<std::int64_t>(plain.bits),
                                        plain.bits, std::bit_cast<double>(plain.bits)};
  const SpecValue::Number& number = readings[static_cast<std::size_t>(plain.kind)];
  return plain.id ? SpecValue{*plain.id, number} : SpecValue{plain.name, number};
}

}  // namespace
}  // namespace program

template <>
struct cache::Layout<program::Job::Kind> {
  static constexpr auto last = program::Job::Kind::cpp;
};

template <>
struct cache::Layout<SpirvPath> {
  static constexpr auto last = SpirvPath::lowered;
};

template <>
struct cache::Layout<SpirvRules> {
  static constexpr auto last = SpirvRules::strict;
};

template <>
struct cache::Layout<program::PlainConstant::Kind> {
  static constexpr auto last = program::PlainConstant::Kind::real;
};

template <>
struct cache::Layout<program::PlainConstant> {
  static void visit(auto& constant, auto& archive) {
    auto& [id, name, kind, bits] = constant;
    archive(id, name, kind, bits);
  }
};

namespace program {

std::string encode_job(const Job& job) {
  std::vector<PlainConstant> constants;
  constants.reserve(job.spirv.constants.size());
  for (const SpecValue& value : job.spirv.constants) constants.push_back(to_plain(value));
  cache::Writer writer;
  writer(job.kind, job.text, job.flags, job.binary, job.spirv.path, job.spirv.rules, constants);
  return std::move(writer).finish(job_format);
}

Job decode_job(std::string_view frame) {
  Job job;
  std::vector<PlainConstant> constants;
  cache::Reader reader{job_format, frame};
  reader(job.kind, job.text, job.flags, job.binary, job.spirv.path, job.spirv.rules, constants);
  reader.finish();
  for (const PlainConstant& plain : constants) job.spirv.constants.push_back(from_plain(plain));
  return job;
}

std::string encode_greeting(const Greeting& greeting) {
  const auto& [build, device, compiler, cache] = greeting;
  cache::Writer writer;
  writer(build, device, compiler, base::to_text(cache.directory), cache.enabled, cache.trust_shared,
         cache.keep_records);
  return std::move(writer).finish(greeting_format);
}

Greeting decode_greeting(std::string_view frame) {
  Greeting greeting;
  auto& [build, device, compiler, cache] = greeting;
  std::string directory;
  cache::Reader reader{greeting_format, frame};
  reader(build, device, compiler, directory, cache.enabled, cache.trust_shared, cache.keep_records);
  reader.finish();
  cache.directory = base::to_path(directory);
  return greeting;
}

}  // namespace program
}  // namespace weft
