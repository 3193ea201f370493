// Where an element, or a group of them, lies on the first three axes, and how wide it is.
#pragma once

#include <optional>

#include "geometry/element.h"
#include "periodic/translations.h"

namespace abut::mpi {

struct Extent {
  Bounds3 centres{{kInfinity, kInfinity, kInfinity}, {-kInfinity, -kInfinity, -kInfinity}};
  Vec3 half{};                   ///< the most that an element reaches from its centre
  double narrowest = kInfinity;  ///< the least `width` of an element
  double magnitude = 0;          ///< of the coordinates, before they were wrapped

  double width() const { return scalar::Max(half.x, scalar::Max(half.y, half.z)); }
  void add(const Extent& other) {
    centres = {least(centres.lo, other.centres.lo), most(centres.hi, other.centres.hi)};
    half = most(half, other.half);
    narrowest = scalar::Min(narrowest, other.narrowest);
    magnitude = scalar::Max(magnitude, other.magnitude);
  }
};

struct Space {
  int dim;
  double within;
  std::optional<Translations> cell;

  template <class A>
  __attribute__((always_inline)) Extent extent_of(const A& element) const {
    Vec3 centre = padded(dim, [&](int k) { return element.lo(k) / 2 + element.hi(k) / 2; });
    const Vec3 half = padded(
        dim, [&](int k) { return element.hi(k) / 2 - element.lo(k) / 2 + element.radius(); });
    if (!std::isfinite(centre.x + centre.y + centre.z)) [[unlikely]]
      centre = padded(3, [&](int k) { return std::isfinite(centre[k]) ? centre[k] : 0; });
    double magnitude = 0;
    if (cell) {
      magnitude = dot(absolute(centre), Vec3{1, 1, 1});
      centre = centre + cell->vector_of(cell->wrapping(centre));
    }
    return {{centre, centre}, half, scalar::Max(half.x, scalar::Max(half.y, half.z)), magnitude};
  }

  /// Whether something in `wide` may touch something in `narrow` that is no wider than itself.
  bool may_touch(const Extent& wide, const Extent& narrow) const {
    const double width = wide.width();
    const Vec3 reach =
        wide.half + least(narrow.half, {width, width, width}) + Vec3{within, within, within};
    const Vec3 sizes = most(absolute(wide.centres.lo), absolute(wide.centres.hi)) +
                       most(absolute(narrow.centres.lo), absolute(narrow.centres.hi));
    const double slack =
        1e-13 * (dot(sizes, Vec3{1, 1, 1}) + wide.magnitude + narrow.magnitude) + 1e-150;
    // Past 1e154 the squares of the exact test overflow, and all is in reach.
    const Vec3 grown = padded(
        3, [&](int k) { return within < 1e154 ? reach[k] * (1 + 1e-13) + slack : kInfinity; });
    const Bounds3 moves{narrow.centres.lo - wide.centres.hi - grown,
                        narrow.centres.hi - wide.centres.lo + grown};
    const auto is_allowed = [&](const Vec3& move) {
      bool is_outside = false;
      for (int k = 0; k < 3; ++k) is_outside |= move[k] < moves.lo[k] || move[k] > moves.hi[k];
      return !is_outside;
    };
    bool is_near = is_allowed({});
    if (is_near || !cell) return is_near;
    const Bounds3 steps = cell->fractions_of(moves);
    if (!(Translations::count_of(steps) < 1000)) return true;
    cell->for_each_step(steps.lo, steps.hi, [&](const Vec3& step) {
      is_near |= is_allowed(cell->vector_of(cell->shift_of(step)));
    });
    return is_near;
  }
};

}  // namespace abut::mpi
