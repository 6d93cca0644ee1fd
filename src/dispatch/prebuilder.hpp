#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include <weft/program.hpp>

#include "dispatch/plan_cache.hpp"
#include "program/launch_shapes.hpp"

namespace weft::dispatch {

/// Builds the programs of many calls ahead of them, side by side.
///
/// Each distinct problem is drafted, and the drafts' programs are built together with the proofs
/// of the features that they rest on. Problems whose drafts launch the same kernels in the same
/// blocks form a family. If a family's first keeps its draft once that is built, so do the others;
/// if not, each is planned in full.
class Prebuilder {
 public:
  explicit Prebuilder(Queue queue) : queue_{std::move(queue)} {}

  /// Throws InvalidArgument if the problem is not valid, or no variant can take it.
  void add(const PlanKey& key);
  /// A launch of the application's own kernel, for which the driver or Weft may compile again. Of
  /// the arguments only local memory counts.
  void add(const Kernel& kernel, const Geometry& geometry, std::span<const Argument> arguments);

  /// Afterwards none of the calls waits for a compiler. `report` may be empty, and is called on
  /// this thread: first with none done, and then for each program. Throws what the first call that
  /// cannot be built would.
  void build(const BuildObserver& report);

 private:
  /// The launches of one kernel that may each need code of their own.
  class Launches {
   public:
    void add(const Device& device, const Geometry& geometry, std::vector<RawLocal> locals);
    std::span<const program::LaunchShape> shapes() const { return shapes_; }

   private:
    std::vector<program::LaunchShape> shapes_;
    std::unordered_set<std::uint64_t> hashes_;
  };

  struct SuiteProgram {
    Step step;
    std::map<std::string_view, Launches> kernels{};
  };
  struct OwnKernel {
    Kernel kernel;
    Launches launches{};
  };
  using Family = std::vector<const PackedKey*>;

  /// Gives its program's place in `programs_`.
  std::size_t add_step(const Step& step);
  void build_drafts(const BuildObserver& report);
  void build_program(const SuiteProgram& wanted) const;
  void finish_plans();

  Queue queue_;
  PlanCache& plans_ = PlanCache::of(queue_.context());
  std::unordered_set<PackedKey, PackedKey::Hash> keys_;
  /// One copy of each text, by its hash: a call may bring a new one every time.
  std::unordered_map<std::size_t, CodeRef> code_;
  std::vector<Family> families_;
  std::unordered_map<std::string, std::size_t> family_places_;
  std::vector<SuiteProgram> programs_;
  std::unordered_map<std::string, std::size_t> program_places_;
  std::vector<OwnKernel> own_kernels_;
  /// Those that a draft took to work.
  std::set<const Feature*> features_;
};

}  // namespace weft::dispatch
