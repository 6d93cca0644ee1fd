#include <algorithm>

#include "base/text.hpp"
#include "spirv/c_writer.hpp"

namespace weft::spirv {
namespace {

// A scalar as it stands in a vector, where true is -1.
std::string as_lane(const Writer& writer, Id scalar) {
  const Shape shape = writer.definitions.shape_of(scalar);
  const bool is_bool = shape.kind == Shape::Kind::boolean && !shape.is_vector();
  return (is_bool ? "-(int)" : "") + writer.value(scalar);
}

// A generic pointer in a struct or an array is not of the type that its value was given.
std::string as_type(const Writer& writer, std::string expression, Id from, Id to) {
  if (from == to) return expression;
  return fmt::format("({})(uintptr_t){}", writer.types.name(to), expression);
}

struct Part {
  std::string selectors{};
  Id type = 0;
  bool is_lane = false;
};

// Follows the literal indices from operand `first` on.
Part select_part(const Writer& writer, const Instruction& instruction, std::size_t first) {
  Part part{.type = writer.definitions[instruction[first - 1]].type};
  for (std::size_t at = first; at < instruction.size(); ++at) {
    const Op whole = writer.definitions[part.type].op;
    part.is_lane = whole == OpTypeVector;
    part.selectors += part.is_lane ? fmt::format(".s{:x}", instruction[at])
                      : whole == OpTypeArray
                          ? writer.types.element(part.type, std::to_string(instruction[at]))
                          : writer.types.member(part.type, instruction[at]);
    part.type = writer.definitions.part_type(part.type, instruction[at]);
  }
  return part;
}

// The call for one lane, where the vector is a built-in such as the global id.
std::string built_in_lane(Writer& writer, Id vector, std::string_view lane) {
  const Instruction& load = writer.definitions[vector];
  return load.op == OpLoad ? built_in_value(writer, load[0], lane) : "";
}

void write_extract(Writer& writer, const Instruction& extract) {
  std::string expression = built_in_lane(writer, extract[0], std::to_string(extract[1]));
  if (expression.empty()) {
    const Part part = select_part(writer, extract, 1);
    expression =
        as_type(writer, writer.primary(extract[0]) + part.selectors, part.type, extract.type);
  }
  writer.assign(extract, expression);
}

void write_insert(Writer& writer, const Instruction& insert) {
  const Part part = select_part(writer, insert, 2);
  const std::string object = part.is_lane ? as_lane(writer, insert[0])
                                          : as_type(writer, writer.value(insert[0]),
                                                    writer.definitions[insert[0]].type, part.type);
  writer.assign(insert, writer.value(insert[1]));
  writer.line(fmt::format("{}{} = {};", writer.value(insert.result), part.selectors, object));
}

void write_construct(Writer& writer, const Instruction& construct) {
  const Op type = writer.definitions[construct.type].op;
  std::vector<std::string> parts;
  for (std::size_t index = 0; index < construct.size(); ++index) {
    const Id part = construct[index];
    parts.push_back(type == OpTypeVector
                        ? as_lane(writer, part)
                        : as_type(writer, writer.value(part), writer.definitions[part].type,
                                  writer.definitions.part_type(construct.type, index)));
  }
  const std::string list = base::join(parts, ", ");
  const std::string enclosed = type == OpTypeVector  ? '(' + list + ')'
                               : type == OpTypeArray ? "{{" + list + "}}"
                                                     : '{' + list + '}';
  writer.assign(construct, fmt::format("({}){}", writer.types.name(construct.type), enclosed));
}

void write_shuffle(Writer& writer, const Instruction& shuffle) {
  const unsigned first_lanes = writer.definitions.shape_of(shuffle[0]).lanes;
  // Each result lane as an operand and a lane of it. An undefined one repeats its neighbour.
  std::vector<std::pair<std::size_t, std::uint32_t>> sources;
  for (std::size_t at = 2; at < shuffle.size(); ++at) {
    const std::uint32_t lane = shuffle[at];
    if (lane == undefined_lane) {
      sources.push_back(sources.empty() ? std::pair{std::size_t{0}, 0U} : sources.back());
    } else {
      sources.emplace_back(lane >= first_lanes, lane >= first_lanes ? lane - first_lanes : lane);
    }
  }
  const auto from_first_source = [&](const auto& source) {
    return source.first == sources[0].first;
  };
  if (!sources.empty() && std::ranges::all_of(sources, from_first_source)) {
    std::string swizzle = writer.primary(shuffle[sources[0].first]) + ".s";
    for (const auto& source : sources) swizzle += fmt::format("{:x}", source.second);
    return writer.assign(shuffle, swizzle);
  }
  const std::string list = base::join(sources, ", ", [&](const auto& source) {
    return fmt::format("{}.s{:x}", writer.primary(shuffle[source.first]), source.second);
  });
  writer.assign(shuffle, fmt::format("({})({})", writer.types.name(shuffle.type), list));
}

// Assigns part by part, between aggregates that differ only in their names and their packing.
void write_logical_copy(Writer& writer, const std::string& to, Id to_type, const std::string& from,
                        Id from_type, unsigned depth) {
  const Instruction &target = writer.definitions[to_type], &source = writer.definitions[from_type];
  const CTypes& types = writer.types;
  if (to_type == from_type) {
    writer.line(fmt::format("{} = {};", to, from));
  } else if (target.op == OpTypeArray) {
    const std::string index = fmt::format("spv_at{}", depth);
    writer.line(fmt::format("for (uint {0} = 0; {0} < {1}; ++{0}) {{", index,
                            writer.definitions.required_constant(target[1], "an array length")));
    ++writer.body.indent;
    write_logical_copy(writer, to + types.element(to_type, index), target[0],
                       from + types.element(from_type, index), source[0], depth + 1);
    --writer.body.indent;
    writer.line("}");
  } else {
    for (std::size_t index = 0; index < target.size(); ++index) {
      const std::string member = to + types.member(to_type, index);
      write_logical_copy(writer, member, target[index], from + types.member(from_type, index),
                         source[index], depth);
    }
  }
}

}  // namespace

bool write_composite(Writer& writer, const Instruction& instruction) {
  switch (instruction.op) {
    case OpCompositeExtract: write_extract(writer, instruction); return true;
    case OpCompositeInsert: write_insert(writer, instruction); return true;
    case OpCompositeConstruct: write_construct(writer, instruction); return true;
    case OpCopyLogical:
      writer.assign(instruction, writer.zero(instruction.type));
      write_logical_copy(writer, writer.value(instruction.result), instruction.type,
                         writer.primary(instruction[0]), writer.definitions[instruction[0]].type,
                         0);
      return true;
    case OpVectorShuffle: write_shuffle(writer, instruction); return true;
    case OpUndef: writer.assign(instruction, writer.zero(instruction.type)); return true;
    case OpVectorExtractDynamic: {
      const std::string& lane = writer.value(instruction[1]);
      const std::string call = built_in_lane(writer, instruction[0], lane);
      writer.assign(instruction, call.empty()
                                     ? fmt::format("{}[{}]", writer.primary(instruction[0]), lane)
                                     : call);
      return true;
    }
    case OpVectorInsertDynamic:
      writer.assign(instruction, writer.value(instruction[0]));
      writer.line(fmt::format("{}[{}] = {};", writer.value(instruction.result),
                              writer.value(instruction[2]), as_lane(writer, instruction[1])));
      return true;
    default: return false;
  }
}

}  // namespace weft::spirv
