#include "emulation/warp.hpp"

#include <fmt/core.h>

namespace weft::test::emulation {

std::span<std::byte> Warp::local_bytes(std::uint32_t address, std::size_t size) const {
  const std::size_t first = reinterpret_cast<std::uintptr_t>(local_memory.data()) % 4096;
  if (address % size != 0)
    throw Fault{fmt::format("the local address {} is no multiple of {}", address, size)};
  if (address < first || address - first + size > local_memory.size())
    throw Fault{fmt::format("the address {} is outside local memory", address)};
  return local_memory.subspan(address - first, size);
}

Instruction shuffle(std::function<std::uint32_t(std::uint32_t lane, std::uint32_t b)> source) {
  return {Instruction::Kind::collective, [source = std::move(source)](const Warp& warp) {
            for (std::uint32_t lane = 0; lane < warp.lanes.size(); ++lane) {
              const std::uint32_t from = source(lane, read(warp.lanes[lane].b));
              if (from >= warp.lanes.size())
                throw Fault{fmt::format("lane {} reads from a lane {}", lane, from)};
              write(warp.lanes[lane].d, read(warp.lanes[from].a));
            }
          }};
}

Instruction ballot() {
  return {Instruction::Kind::collective, [](const Warp& warp) {
            std::uint64_t votes = 0;
            for (std::size_t lane = 0; lane < warp.lanes.size(); ++lane)
              votes |= std::uint64_t{read(warp.lanes[lane].a) != 0} << lane;
            for (const Lane& lane : warp.lanes) write(lane.d, votes);
          }};
}

Instruction warp_barrier() {
  return {Instruction::Kind::collective, [](const Warp&) {}};
}

}  // namespace weft::test::emulation
