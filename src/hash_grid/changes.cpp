// No pairs are stored. Near each edit, a candidate is tested as things were and as they are.
// Edited bodies find the others through the cells, and each other through a tree of their own.
#include "hash_grid/changes.h"

#include "hash_grid/nearby.h"
#include "parallel/loops.h"
#include "parallel/memory.h"
#include "tree/collect.h"
#include "tree/rounds.h"

namespace abut {
namespace {

constexpr std::uint8_t kBefore = 1, kAfter = 2;

// A body, to be looked at in a region that holds it at one or both times.
struct Probe {
  GridShape before, after;
  std::int64_t id;
  std::uint8_t exists, looked_at;
};

class ChangeFinder {
 public:
  explicit ChangeFinder(const Store& store) : store_(store), within_(store.options().within) {
    probes_.reserve(store.journal().size());
    regions_.reserve(store.journal().size());
    for (const Edit& edit : store.journal()) {
      const std::uint8_t exists = (edit.existed ? kBefore : 0) | (edit.slot >= 0 ? kAfter : 0);
      add({edit.before, edit.slot >= 0 ? store.bodies()[edit.slot].shape : edit.before, edit.id,
           exists, exists});
    }
  }

  PairChanges run() {
    const bool few_edits = 5 * store_.journal().size() <= store_.size();
    if (!few_edits || !meet_unedited()) {
      changes_ = {};
      for (std::size_t slot = 0; slot < store_.size(); ++slot) {
        const Body& body = store_.bodies()[slot];
        if (!body.is_edited)
          add({body.shape, body.shape, store_.id_of(slot), kBefore | kAfter, kBefore | kAfter});
      }
    }
    meet_each_other();
    return std::move(changes_);
  }

 private:
  void add(Probe probe) {
    const Region before = region_of(probe.before, within_);
    const Region after = region_of(probe.after, within_);
    Region both = before;
    bool is_near = probe.exists == (kBefore | kAfter);
    for (int k = 0; k < kGridAxes; ++k) {
      both[k] = {scalar::Min(before[k].lo, after[k].lo), scalar::Max(before[k].hi, after[k].hi)};
      is_near &= both[k].hi - both[k].lo <= 1.5 * (after[k].hi - after[k].lo);
    }
    for (const std::uint8_t time : {kBefore, kAfter}) {
      if ((probe.exists & time) == 0) continue;
      probe.looked_at = is_near ? probe.exists : time;
      probes_.push_back(probe);
      regions_.push_back(is_near ? both : time == kBefore ? before : after);
      if (is_near) break;
    }
  }

  // The one time, if any, at which they are a pair.
  [[gnu::always_inline]] std::uint8_t only_time(const Probe& a, const GridShape& before,
                                                const GridShape& after, std::uint8_t exists) const {
    const std::uint8_t times = ((is_pair(a.before, before, within_) ? kBefore : 0) |
                                (is_pair(a.after, after, within_) ? kAfter : 0)) &
                               a.exists & exists;
    return times == (kBefore | kAfter) ? 0 : times & a.looked_at;
  }

  void report(std::uint8_t time, std::int64_t a, std::int64_t b) {
    const IdPair pair{std::min(a, b), std::max(a, b)};
    append_checked(time == kAfter ? changes_.began : changes_.ended, std::span(&pair, 1),
                   "the changes", "count_pairs or iter_pairs");
  }

  [[gnu::flatten]] bool meet_unedited() {
    struct Found {
      std::uint32_t probe;
      std::int32_t slot;
      std::uint8_t time;
    };
    Buffer<Found> found(64);
    std::size_t count = 0;
    const Body* const bodies = store_.bodies().data();
    if (!for_each_nearby(store_, regions_, cell_budget(store_.size()),
                         [&](std::uint32_t probe, std::int32_t slot) {
                           const Body& body = bodies[slot];
                           found[count] = {probe, slot,
                                           only_time(probes_[probe], body.shape, body.shape,
                                                     body.is_edited ? 0 : kBefore | kAfter)};
                           count += found[count].time != 0 ? 1 : 0;
                           if (count == found.size()) found.resize(2 * count);
                         }))
      return false;
    for (const auto [probe, slot, time] : std::span(found).first(count))
      report(time, probes_[probe].id, store_.id_of(slot));
    return true;
  }

  void meet_each_other() {
    const int dim = store_.options().dim;
    Buffer<double> lo(probes_.size() * dim);
    Buffer<double> hi(lo.size());
    for (std::size_t i = 0; i < regions_.size(); ++i) {
      for (int k = 0; k < dim; ++k) {
        lo[i * dim + k] = regions_[i][k].lo;
        hi[i * dim + k] = regions_[i][k].hi;
      }
    }
    regions_ = {};
    Buffer<Pair> near;
    for (Rounds rounds(prepare(Boxes({lo, dim}, {hi, dim}), nullptr, 0)); !rounds.done();) {
      for (const Run& run : rounds.next()) {
        poll_interrupt();
        near.assign_size(run.pairs);
        write_rows(run, near.data());
        for (std::size_t i = 0; i < near.size(); ++i) {
          for (const std::int32_t later : near[std::min(i + kAhead, near.size() - 1)]) {
            prefetch(reinterpret_cast<const char*>(&probes_[later]), sizeof(Probe));
          }
          const Probe& a = probes_[near[i][0]];
          const Probe& b = probes_[near[i][1]];
          const std::uint8_t time = only_time(a, b.before, b.after, b.exists) & b.looked_at;
          if (time != 0) report(time, a.id, b.id);
        }
      }
    }
  }

  const Store& store_;
  double within_;
  Buffer<Probe> probes_;
  Buffer<Region> regions_;
  PairChanges changes_;
};

}  // namespace

PairChanges find_changes(const Store& store) {
  return store.journal().empty() ? PairChanges() : ChangeFinder(store).run();
}

}  // namespace abut
