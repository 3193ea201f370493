// Finds the bodies of a store that lie near each of many regions.
#pragma once

#include "hash_grid/store.h"
#include "parallel/interrupt.h"
#include "parallel/prefetch.h"

namespace abut {

/// Nearly every read misses the cache, so it goes breadth first over many regions, asking for
/// memory well before it needs it. Calls `visit(region's index, slot)` once for each candidate.
/// Gives up, and returns false, when it has done about `budget` such calls' worth of work.
template <class Visit>
bool for_each_nearby(const Store& store, std::span<const Region> regions, std::size_t budget,
                     const Visit& visit) {
  constexpr std::size_t kAtOnce = 192;
  struct Row {
    const std::int32_t *begin, *end;
    std::uint32_t region, tag;
  };
  struct Candidate {
    std::int32_t slot;
    std::uint32_t region, tag;
  };
  const Body* const bodies = store.bodies().data();
  Buffer<Row> rows;
  Buffer<Candidate> queue;
  std::size_t work = 0;
  const auto drain = [&] {
    std::size_t size = 0;
    for (const Row& row : rows) {
      queue.resize(size + (row.end - row.begin));
      Candidate* const out = queue.data();
      for (const std::int32_t* head = row.begin; head != row.end; ++head) {
        out[size] = {*head, row.region, row.tag};
        size += *head >= 0 ? 1 : 0;
      }
      work += 1 + (row.end - row.begin) / 8;
    }
    rows.clear();
    Candidate* const waiting = queue.data();
    for (std::size_t i = 0; i < std::min(size, kAhead); ++i) prefetch(bodies + waiting[i].slot);
    while (size != 0 && work <= budget) {  // each pass goes one link down the chains
      work += size;
      std::size_t kept = 0;
      for (std::size_t i = 0; i < size; ++i) {
        prefetch(bodies + waiting[std::min(i + kAhead, size - 1)].slot);
        const Candidate candidate = waiting[i];
        const Body& body = bodies[candidate.slot];
        waiting[kept] = {body.next, candidate.region, candidate.tag};
        prefetch(bodies + (kept < kAhead && body.next >= 0 ? body.next : candidate.slot));
        kept += body.next >= 0 ? 1 : 0;
        if (candidate.tag == body.tag || candidate.tag == Cells::kAnyTag)
          visit(candidate.region, candidate.slot);
      }
      size = kept;
    }
  };
  for (std::uint32_t index = 0; index < regions.size() && work <= budget; ++index) {
    if (index % 256 == 255) poll_interrupt();
    if (work > budget / 4 + budget / regions.size() * index) return false;  // it is heading there
    for (const auto& entry : store.levels()) {
      const Store::Level& level = entry.second;
      level.cells.for_each_row(
          regions[index], level.largest,
          [&](std::size_t begin, std::size_t end, std::uint32_t tag) {
            rows.push_back({level.heads.data() + begin, level.heads.data() + end, index, tag});
            prefetch(level.heads.data() + begin);
          });
    }
    if (rows.size() >= kAtOnce) drain();
  }
  drain();
  return work <= budget;
}

}  // namespace abut
