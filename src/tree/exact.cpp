#include "tree/exact.h"

#include "geometry/dispatch.h"
#include "parallel/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tree/exact.cpp"
#include <hwy/foreach_target.h>

#include "geometry/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace abut::HWY_NAMESPACE {
namespace {

// A whole packet at a time, because on a lattice or among duplicates every match is doubtful.
template <class T>
void narrow_as(const Sides& sides, const Columns<T>& columns, double within,
               std::span<Match> matches, std::span<const std::uint32_t> doubtful) {
  const CappedTag<double, kPacketSize> d;
  const Bvh& own = *sides.own;
  const int upper = own.first_upper_field();
  const bool plain = is_box_overlap(own, *sides.other, within);
  for (const std::uint32_t index : doubtful) {
    Match& match = matches[index];
    const SortedElement other{*sides.other, static_cast<std::size_t>(match.other)};
    std::uint32_t lanes = 0;
    for (std::size_t lane = 0; lane < kPacketSize; lane += Lanes(d)) {
      const std::size_t first = sides.base + match.packet + lane;
      auto touch = FirstN(d, Lanes(d));
      auto squared = Zero(d);
      for (int k = 0; k < own.dim; ++k) {
        const auto lo = load_doubles(d, columns[k] + first);
        const auto hi = load_doubles(d, columns[upper + k] + first);
        if (plain) {
          touch = And(touch, overlap(lo, hi, Set(d, other.lo(k)), Set(d, other.hi(k))));
        } else {
          squared = add_square(squared, gap(lo, hi, Set(d, other.lo(k)), Set(d, other.hi(k))));
        }
      }
      if (!plain) {
        const auto radius = own.kind == Kind::kBalls ? LoadU(d, own.radii[0] + first) : Zero(d);
        touch = within_reach(squared, radius, Set(d, other.radius()), Set(d, within));
      }
      lanes |= bits_of(d, touch) << lane;
    }
    match.lanes &= lanes;
  }
}

void narrow_elements(const Sides& sides, double within, std::span<Match> matches,
                     std::span<const std::uint32_t> doubtful) {
  if (sides.own->is_double) return narrow_as(sides, sides.own->doubles, within, matches, doubtful);
  narrow_as(sides, sides.own->floats, within, matches, doubtful);
}

}  // namespace
}  // namespace abut::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace abut {

HWY_EXPORT(narrow_elements);

namespace {

class ElementTest : public ExactTest {
  void narrow(const Sides& sides, double within, std::span<Match> matches,
              std::span<const std::uint32_t> doubtful) const override {
    if (!doubtful.empty()) HWY_DYNAMIC_DISPATCH(narrow_elements)(sides, within, matches, doubtful);
  }
};

}  // namespace

const ExactTest& element_test() {
  static const ElementTest test;
  return test;
}

}  // namespace abut
#endif
