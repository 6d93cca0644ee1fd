#include "dispatch/table_cache.hpp"

#include <vector>

namespace weft::dispatch {

TableMemory TableCache::get(const Context& context, const Table& table) {
  std::unique_lock lock{mutex_};
  if (TableMemory found = entries_[table.name].memory.lock()) return found;
  lock.unlock();

  auto made = std::make_shared<runtime::Allocation>();
  made->context = runtime::core_of(context);
  runtime::check_allocation(*made->context, table.bytes);
  std::vector<std::byte> contents(table.bytes);
  table.fill(contents);
  made->memory = runtime::create_buffer(*made->context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                                        table.bytes, contents.data());
  lock.lock();
  entries_[table.name] = {made, table.bytes};
  return made;
}

std::size_t TableCache::bytes() {
  const std::lock_guard lock{mutex_};
  std::erase_if(entries_, [](const auto& named) { return named.second.memory.expired(); });
  std::size_t total = 0;
  for (const auto& named : entries_) total += named.second.bytes;
  return total;
}

}  // namespace weft::dispatch
