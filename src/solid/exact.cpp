// The exact test of a search with triangles or bodies.
#include <algorithm>
#include <bit>

#include "parallel/interrupt.h"
#include "solid/solids.h"

namespace abut {
namespace {

using Corners = std::array<Vec3, 3>;

// The corners that `other` lacks, repeated to make three. Returns how many there are.
int own_corners(const Corners& corners, const Corners& other, Corners& out) {
  int count = 0;
  for (const Vec3& corner : corners) {
    if (std::ranges::none_of(other, [&](const Vec3& theirs) { return same(corner, theirs); }))
      out[count++] = corner;
  }
  std::fill(out.begin() + count, out.end(), count != 0 ? out[0] : Vec3{});
  return count;
}

// Two triangles of one mesh: what they share does not count.
bool neighbours_meet(const Solid& a, const Solid& b, double within) {
  Corners only_a;
  Corners only_b;
  const int count_a = own_corners(a.points, b.points, only_a);
  if (count_a == 3) return reaches(a, b, 3, within);
  const int count_b = own_corners(b.points, a.points, only_b);
  Corners shared;
  own_corners(a.points, count_a != 0 ? only_a : Corners{{{NAN, 0, 0}, {NAN, 0, 0}, {NAN, 0, 0}}},
              shared);
  const Vec3 edge = same(shared[0], shared[1]) ? shared[2] - shared[0] : shared[1] - shared[0];
  if (dot(edge, edge) == 0) {  // whatever else they have in common reaches one's far edge
    return (count_a != 0 && reaches(Solid::of_triangle(only_a), b, 3, 0)) ||
           (count_b != 0 && reaches(a, Solid::of_triangle(only_b), 3, 0));
  }
  if (count_a == 0 || count_b == 0) return count_a == count_b && facet_of(a.points).area > 0;
  const Vec3 normal_a = cross(edge, only_a[0] - shared[0]);
  const Vec3 normal_b = cross(edge, only_b[0] - shared[0]);
  return length(cross(normal_a, normal_b)) < 1e-9 * dot(normal_a, normal_b);  // folded flat
}

class SolidTest : public ExactTest {
  void narrow(const Sides& sides, double within, std::span<Match> matches,
              std::span<const std::uint32_t> doubtful) const override {
    element_test().narrow(sides, within, matches, doubtful);
    const bool is_one_mesh = sides.one_set && sides.own->solids->triangles();
    for (Match& match : matches) {
      const Solid other = solid_at(*sides.other, match.other);
      if (other.form == Form::kMesh) poll_interrupt();
      for (unsigned lanes = match.lanes; lanes != 0; lanes &= lanes - 1) {
        const int lane = std::countr_zero(lanes);
        const Solid own = solid_at(*sides.own, sides.base + match.packet + lane);
        if (!(is_one_mesh ? neighbours_meet(own, other, within)
                          : reaches(own, other, sides.own->dim, within)))
          match.lanes &= ~(1U << lane);
      }
    }
  }
};

}  // namespace

const ExactTest& solid_test() {
  static const SolidTest test;
  return test;
}

}  // namespace abut
