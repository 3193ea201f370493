#include <atomic>
#include <bit>

#include "abut/proximity.h"
#include "geometry/element.h"
#include "parallel/loops.h"
#include "solid/solids.h"
#include "tree/collect.h"
#include "tree/nearby.h"

namespace abut {
namespace {

constexpr std::size_t kChunk = 128;
constexpr std::size_t kMostMatchesInTask = 16 * kGroupSize;

// Whether the element reaches anything in a tree of elements, or the solid anything in any tree.
template <class Query, class Reaches>
bool reaches_any(NearbySearch& search, const Query& query, double within,
                 const Reaches& reaches_at) {
  bool found = false;
  search.run(query, within, [&](std::size_t position, double /*squared*/) {
    found = found || reaches_at(position);
    return found ? NearbySearch::kStop : within;
  });
  return found;
}

// The pair search is the quicker while each row has few pairs. Where it meets many, it gives up and
// returns false.
bool mark_by_pairs(const Search& search, Buffer<bool>& marks) {
  std::atomic<bool> is_complete = true;
  const auto mark = [&](std::size_t position) {
    std::atomic_ref(marks[search.a->order[position]]).store(true, std::memory_order_relaxed);
  };
  parallel_for(
      search.tasks(),
      [&](std::size_t task) {
        if (!is_complete) return;
        Walk walk;
        Buffer<Match> matches;
        for (walk.start(search, task); !walk.done() && matches.size() <= kMostMatchesInTask;)
          walk.advance(matches);
        if (!walk.done()) is_complete = false;
        const Sides& sides = walk.sides();
        for (const Match& match : matches) {
          if (sides.swapped && match.lanes != 0) mark(match.other);
          for (unsigned lanes = sides.swapped ? 0 : match.lanes; lanes != 0; lanes &= lanes - 1)
            mark(sides.base + match.packet + std::countr_zero(lanes));
        }
      },
      search.is_worth_threads());
  return is_complete;
}

}  // namespace

Buffer<bool> touches(const Operand& a, const Operand& b, double within) {
  check_search(a, &b, within);
  const SolidRows rows(a, "a", true);
  const int dim = rows.dim();
  const bool is_mesh = b.solids() && b.solids()->triangles() && b.solids()->size() != 0;
  const std::shared_ptr<const Bvh> tree = is_mesh ? nullptr : b.bvh("b");
  const Solid mesh = is_mesh ? b.solids()->whole() : Solid();
  Buffer<bool> out(rows.size());
  std::ranges::fill(out, false);
  if (rows.elements() != nullptr && !b.solids() && rows.size() >= 64 && tree->size() >= 64 &&
      16 * rows.size() >= tree->size() && mark_by_pairs({a.bvh("a"), tree, within}, out))
    return out;
  parallel_chunks(rows.size(), kChunk, [&](std::size_t begin, std::size_t end) {
    if (is_mesh) {
      for (std::size_t row = begin; row < end; ++row)
        out[row] = reaches(rows[row], mesh, dim, within);
      return;
    }
    NearbySearch search(*tree);
    for (std::size_t row = begin; row < end; ++row) {
      if (out[row]) continue;
      if (rows.elements() != nullptr && !tree->solids) {
        const Element element{*rows.elements(), row};
        const bool is_plain =
            within == 0 && tree->kind == Kind::kBoxes && rows.elements()->kind() == Kind::kBoxes;
        out[row] = reaches_any(search, element, within, [&](std::size_t position) {
          const SortedElement other{*tree, position};
          return is_plain ? boxes_overlap(element, other, dim)
                          : within_reach(element, other, dim, within);
        });
      } else {
        const Solid solid = rows[row];
        const Bounds3 bounds = solid.bounds();
        const double doubt = 1e-9 * scalar::Min(length(bounds.half()), kLargestSolid);
        out[row] = reaches_any(search, Element3{bounds.lo, bounds.hi, doubt}, within,
                               [&](std::size_t position) {
                                 return reaches(solid, solid_at(*tree, position), dim, within);
                               });
      }
    }
  });
  return out;
}

}  // namespace abut
