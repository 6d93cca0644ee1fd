#include "spirv/c_writer.hpp"

namespace weft::spirv {
namespace {

// SPIR-V numbers the channel orders and types from 0, and OpenCL C from these.
constexpr std::string_view first_channel_order = "CLK_R", first_channel_type = "CLK_SNORM_INT8";

enum class Sign { unknown, is_signed, is_unsigned };

// Reads the image operands from `at` on, and refuses those that OpenCL C 1.2 has no form for.
Sign read_image_operands(const Writer& writer, const Instruction& access, std::size_t at) {
  using Mask = spv::ImageOperandsMask;
  std::uint32_t mask = at < access.size() ? access[at] : 0;
  const auto take = [&](Mask bit) {
    return std::exchange(mask, mask & ~static_cast<std::uint32_t>(bit)) != mask;
  };
  if (take(Mask::Lod) && writer.definitions.constant(access[at + 1]) != 0U) {
    refuse("access to an image's mipmaps");
  }
  const Sign sign = take(Mask::SignExtend)   ? Sign::is_signed
                    : take(Mask::ZeroExtend) ? Sign::is_unsigned
                                             : Sign::unknown;
  if (mask != 0) refuse(fmt::format("the image operands {:#x}", mask));
  return sign;
}

// Before SPIR-V 1.4, read_imagei and read_imageui are one instruction; the image itself must say.
std::string holds_signed_texels(const std::string& image) {
  return fmt::format("(uint)(get_image_channel_data_type({}) - CLK_SIGNED_INT8) < 3", image);
}

std::string coordinate_text(const Writer& writer, Id coordinate) {
  const bool is_integer = writer.definitions.shape_of(coordinate).kind == Shape::Kind::integer;
  return is_integer ? writer.signed_value(coordinate) : writer.value(coordinate);
}

void write_image_read(Writer& writer, const Instruction& read) {
  const ImageAndSampler parts = image_parts(writer, read[0]);
  const std::string& image = writer.value(parts.image);
  const std::string arguments =
      fmt::format("{}, {}{}", image, parts.sampler != 0 ? writer.value(parts.sampler) + ", " : "",
                  coordinate_text(writer, read[1]));
  const Sign sign = read_image_operands(writer, read, 2);
  const Shape texel = writer.definitions.shape(read.type);
  // A depth image gives one number. The others give four, of which SPIR-V may take the first.
  const bool is_depth = writer.definitions.type_of(parts.image)[2] == 1;
  if (texel.lanes != 1 && texel.lanes != 4) refuse("a texel of two or three numbers");
  const std::string_view lane = texel.is_vector() || is_depth ? "" : ".s0";
  if (texel.kind == Shape::Kind::real) {
    return writer.assign(
        read, fmt::format("read_image{}({}){}", texel.is_half() ? 'h' : 'f', arguments, lane));
  }
  const std::string as_signed = fmt::format("as_uint4(read_imagei({})){}", arguments, lane);
  const std::string as_unsigned = fmt::format("read_imageui({}){}", arguments, lane);
  writer.assign(
      read, sign == Sign::unknown
                ? fmt::format("{} ? {} : {}", holds_signed_texels(image), as_signed, as_unsigned)
            : sign == Sign::is_signed ? as_signed
                                      : as_unsigned);
}

void write_image_write(Writer& writer, const Instruction& write) {
  const std::string& image = writer.value(write[0]);
  if (writer.definitions.type_of(write[0]).as<spv::Dim>(1) == spv::Dim::Dim3D) {
    writer.require("cl_khr_3d_image_writes");
  }
  const auto call = [&](std::string_view suffix, const std::string& texel) {
    return fmt::format("write_image{}({}, {}, {});", suffix, image,
                       coordinate_text(writer, write[1]), texel);
  };
  const Sign sign = read_image_operands(writer, write, 3);
  const Shape texel = writer.definitions.shape_of(write[2]);
  if (texel.kind == Shape::Kind::real) {
    return writer.line(call(texel.is_half() ? "h" : "f", writer.value(write[2])));
  }
  const std::string as_signed = call("i", writer.signed_value(write[2]));
  const std::string as_unsigned = call("ui", writer.value(write[2]));
  if (sign != Sign::unknown) return writer.line(sign == Sign::is_signed ? as_signed : as_unsigned);
  writer.line(fmt::format("if ({}) {}", holds_signed_texels(image), as_signed));
  writer.line("else " + as_unsigned);
}

void write_size_query(Writer& writer, const Instruction& query) {
  if (query.op == OpImageQuerySizeLod && writer.definitions.constant(query[1]) != 0U) {
    refuse("access to an image's mipmaps");
  }
  const Id image = image_parts(writer, query[0]).image;
  const Instruction& type = writer.definitions.type_of(image);
  std::vector<std::string_view> sizes{"width", "height", "depth"};
  sizes.resize(type.as<spv::Dim>(1) == spv::Dim::Buffer ? 1 : type[1] + 1);
  if (type[3] != 0) sizes.emplace_back("array_size");
  const Shape result = writer.definitions.shape(query.type);
  std::string list;
  for (const std::string_view size : sizes) {
    list += fmt::format("{}({})get_image_{}({})", list.empty() ? "" : ", ",
                        writer.types.name(result.lane()), size, writer.value(image));
  }
  writer.assign(
      query, result.is_vector() ? fmt::format("({})({})", writer.types.name(result), list) : list);
}

void write_channel_query(Writer& writer, const Instruction& query, std::string_view property,
                         std::string_view first) {
  writer.assign(query, fmt::format("get_image_channel_{}({}) - {}", property,
                                   writer.value(image_parts(writer, query[0]).image), first));
}

}  // namespace

ImageAndSampler image_parts(const Writer& writer, Id id) {
  const Instruction* source = &writer.definitions[id];
  const bool drops_sampler = source->op == OpImage;
  if (drops_sampler) source = &writer.definitions[(*source)[0]];
  if (source->op != OpSampledImage) return {source->result};
  return {(*source)[0], drops_sampler ? 0 : (*source)[1]};
}

bool write_image_access(Writer& writer, const Instruction& instruction) {
  switch (instruction.op) {
    case OpSampledImage:
    case OpImage: return true;
    case OpImageRead:
    case OpImageSampleExplicitLod: write_image_read(writer, instruction); return true;
    case OpImageWrite: write_image_write(writer, instruction); return true;
    case OpImageQuerySize:
    case OpImageQuerySizeLod: write_size_query(writer, instruction); return true;
    case OpImageQueryOrder:
      write_channel_query(writer, instruction, "order", first_channel_order);
      return true;
    case OpImageQueryFormat:
      write_channel_query(writer, instruction, "data_type", first_channel_type);
      return true;
    default: return false;
  }
}

}  // namespace weft::spirv
