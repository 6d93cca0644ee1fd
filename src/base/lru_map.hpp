#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <list>
#include <unordered_map>
#include <utility>

namespace weft::base {

/// A map that knows which of its entries was used least recently.
template <class Key, class Value, class Hash = std::hash<Key>>
class LruMap {
 public:
  LruMap() = default;
  LruMap(const LruMap&) = delete;
  LruMap& operator=(const LruMap&) = delete;

  std::size_t size() const { return entries_.size(); }

  /// Null if there is none. It counts as a use, and allocates nothing.
  Value* find(const Key& key) {
    const auto found = places_.find(key);
    if (found == places_.end()) return nullptr;
    entries_.splice(entries_.end(), entries_, found->second);
    return &found->second->second;
  }

  /// Gives the key's value, which is the earlier one if it had one.
  Value& insert(Key key, Value value) {
    if (Value* earlier = find(key)) return *earlier;
    Entries added;
    added.emplace_back(std::move(key), std::move(value));
    places_.emplace(added.front().first, added.begin());
    entries_.splice(entries_.end(), added);
    return entries_.back().second;
  }

  /// Removes the least recently used value that `may_go` accepts, and says whether there was one.
  template <class Test>
  bool evict_if(const Test& may_go) {
    const auto oldest = std::ranges::find_if(entries_, may_go, &Entry::second);
    if (oldest == entries_.end()) return false;
    places_.erase(oldest->first);
    entries_.erase(oldest);
    return true;
  }

  void shrink_to(std::size_t count) {
    while (size() > count) evict_if([](const Value&) { return true; });
  }

 private:
  using Entry = std::pair<const Key, Value>;
  using Entries = std::list<Entry>;

  /// The least recently used first.
  Entries entries_;
  std::unordered_map<std::reference_wrapper<const Key>, typename Entries::iterator, Hash,
                     std::equal_to<Key>>
      places_;
};

}  // namespace weft::base
