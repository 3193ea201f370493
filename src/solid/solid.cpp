#include "solid/solid.h"

#include "geometry/contact.h"
#include "geometry/dispatch.h"
#include "solid/gjk.h"
#include "solid/surface.h"

namespace abut {
namespace {

Separation between_boxes(const Element3& a, const Element3& b) {
  double normal[3];
  double on_a[3];
  double on_b[3];
  const double distance = signed_distance(a, b, Dim<3>{}, normal);
  nearest_points(a, b, Dim<3>{}, normal, on_a, on_b);
  const auto vector = [](const double* numbers) {
    return Vec3{numbers[0], numbers[1], numbers[2]};
  };
  return {distance, 0, vector(normal), vector(on_a), vector(on_b)};
}

// Closed forms. Axes that the space lacks are made endless, so that no way out leads along them.
bool from_point(const Vec3& point, const Solid& b, int dim, Separation& out) {
  const Vec3 local = b.unturned(point - b.position);
  const auto finish = [&](double distance, const Vec3& normal) {
    out = {distance, 0, b.turned(normal), point, point + b.turned(normal) * distance};
    return true;
  };
  if (b.form == Form::kPoint) {
    const Vec3 offset = b.position - point;
    const double distance = length(offset);
    out = {distance, 0, distance > 0 ? offset * (1 / distance) : Vec3{1, 0, 0}, point, b.position};
    return true;
  }
  if (b.form == Form::kTriangle) {
    const scalar::Facet<double> facet = facet_of(b.points);
    const Vec3 offset = offset_from(facet, local);
    const double distance = length(offset);
    return finish(distance, distance > 0     ? offset * (-1 / distance)
                            : facet.area > 0 ? -facet.normal
                                             : Vec3{1, 0, 0});
  }
  if (b.form == Form::kCuboid) {
    const Vec3 endless{0, dim < 2 || (dim == 2 && b.is_turned) ? HUGE_VAL : 0,
                       dim < 3 && !b.is_turned ? HUGE_VAL : 0};
    const Separation found =
        between_boxes({local, local}, {b.points[0] - endless, b.points[1] + endless});
    return finish(found.distance, found.normal);
  }
  if (b.form != Form::kCylinder) return false;
  const double across = std::sqrt(local.x * local.x + local.y * local.y);
  const Vec3 profile{across, 0, local.z};
  const Vec3 half{b.points[1].x, HUGE_VAL, b.points[1].z};
  const Separation found = between_boxes({profile, profile}, {-half, half});
  const Vec3 outward = across > 0 ? Vec3{local.x, local.y, 0} * (1 / across) : Vec3{1, 0, 0};
  return finish(found.distance, outward * found.normal.x + Vec3{0, 0, found.normal.z});
}

bool is_segment(const Solid& solid) {
  return solid.form == Form::kCuboid && solid.shape != nullptr && solid.points[1].x == 0 &&
         solid.points[1].y == 0;
}

// The cores of capsules. Those that nearly cross or are nearly parallel are left to GJK.
bool between_segments(const Solid& a, const Solid& b, Separation& out) {
  const Vec3 u = a.turned({0, 0, a.points[1].z});
  const Vec3 v = b.turned({0, 0, b.points[1].z});
  const Vec3 shift = b.position - a.position;
  const double uu = dot(u, u), uv = dot(u, v), vv = dot(v, v);
  const double su = dot(shift, u), sv = dot(shift, v);
  const double skew = uu * vv - uv * uv;
  if (!(skew > 1e-4 * uu * vv)) return false;
  const auto clamp = [](double share) { return scalar::Min(scalar::Max(share, -1.0), 1.0); };
  const double on_b = clamp((clamp((su * vv - sv * uv) / skew) * uv - sv) / vv);
  const Vec3 on_a = u * clamp((su + on_b * uv) / uu);
  const Vec3 offset = shift + v * on_b - on_a;
  const double squared = dot(offset, offset);
  if (!(squared > 1e-6 * (uu + vv))) return false;
  const double distance = std::sqrt(squared);
  out = {distance, 0, offset * (1 / distance), a.position + on_a, a.position + on_a + offset};
  return true;
}

// A box that is cut off beyond where it could matter to `other`, which also keeps GJK precise.
Solid clipped(const Solid& box, const Solid& other) {
  const Bounds3 near = other.bounds();
  const Bounds3 whole = box.local_bounds();
  const Vec3 depths = least(near.hi - whole.lo, whole.hi - near.lo);
  const double depth =
      scalar::Min(scalar::Min(depths.x, depths.y), whole.lo.z == whole.hi.z ? HUGE_VAL : depths.z);
  const double room =
      2 * (depth < HUGE_VAL ? scalar::Max(depth, 0.0) : 0) + 2 * length(near.half());
  const Vec3 all{room, room, room};
  return Solid::of_box({most(whole.lo, least(near.lo, whole.hi) - all),
                        least(whole.hi, most(near.hi, whole.lo) + all)});
}

Separation between_cores(const Solid& a, const Solid& b, const Goal& goal) {
  Separation found;
  if (a.form == Form::kPoint && from_point(a.position, b, goal.dim, found)) return found;
  if (b.form == Form::kPoint && from_point(b.position, a, goal.dim, found)) return found.flipped();
  if (is_segment(a) && is_segment(b) && between_segments(a, b, found)) return found;
  return run_gjk(a, b, goal);
}

bool is_plain_box(const Solid& solid) { return solid.form == Form::kCuboid && !solid.is_turned; }

}  // namespace

scalar::Facet<double> facet_of(const std::array<Vec3, 3>& corners) {
  const Vec3 ab = corners[1] - corners[0];
  const Vec3 ac = corners[2] - corners[0];
  const auto inverse = [](double value) { return value > 1e-300 ? 1 / value : 0; };
  const Vec3 normal = cross(ab, ac);
  // The normal of a triangle this thin is all rounding, and its edges are as good as its face.
  const double area = dot(normal, normal) > 1e-22 * dot(ab, ab) * dot(ac, ac) ? length(normal) : 0;
  return {corners[0],
          ab,
          ac,
          {inverse(dot(ab, ab)), inverse(dot(ac, ac)), inverse(dot(ac - ab, ac - ab))},
          normal * inverse(area),
          area};
}

[[gnu::flatten]] double distance_to(const std::array<Vec3, 3>& corners, const Vec3& point) {
  return length(offset_from(facet_of(corners), point));
}

Vec3 Solid::curved_support(const Vec3& d) const {
  if (form == Form::kCustom) {
    const auto [x, y, z] = shape->support({d.x, d.y, d.z});
    return {x, y, z};
  }
  const Vec3& half = points[1];
  if (form == Form::kEllipsoid) {
    const Vec3 scaled{d.x * half.x, d.y * half.y, d.z * half.z};
    const double size = length(scaled);
    return size > 0 ? Vec3{scaled.x * half.x, scaled.y * half.y, scaled.z * half.z} * (1 / size)
                    : Vec3{};
  }
  const double across = std::sqrt(d.x * d.x + d.y * d.y);
  const double scale = across > 0 ? half.x / across : 0;
  if (form == Form::kCylinder) return {d.x * scale, d.y * scale, std::copysign(half.z, d.z)};
  return 2 * half.z * d.z > half.x * across ? Vec3{0, 0, half.z}
                                            : Vec3{d.x * scale, d.y * scale, -half.z};
}

Bounds3 Solid::bounds() const {
  const Vec3 grown{radius, radius, radius};
  Bounds3 core = local_bounds();
  if (is_turned) {
    core = {padded(3, [&](int k) { return support(-unit_axis(k))[k]; }),
            padded(3, [&](int k) { return support(unit_axis(k))[k]; })};
  }
  return {core.lo + position - grown, core.hi + position + grown};
}

Solid Solid::seen_from(const Solid& frame) const {
  Solid seen = *this;
  seen.is_turned = true;
  seen.position = frame.rotation.back(position - frame.position);
  seen.rotation = frame.rotation.back(rotation);
  return seen;
}

Separation separate(const Solid& a, const Solid& b, const Goal& goal) {
  const auto needs_clipping = [](const Solid& box, const Solid& other) {
    return is_plain_box(box) && other.form != Form::kPoint;
  };
  if (b.form == Form::kMesh)
    return separate_from_mesh(needs_clipping(a, b) ? clipped(a, b) : a, b, goal);
  if (a.form == Form::kMesh) return separate(b, a, goal).flipped();
  const double radii = a.radius + b.radius;
  const Goal of_cores{goal.dim, goal.cutoff + radii, goal.only_decide};
  Separation found = needs_clipping(a, b)   ? between_cores(clipped(a, b), b, of_cores)
                     : needs_clipping(b, a) ? between_cores(a, clipped(b, a), of_cores)
                                            : between_cores(a, b, of_cores);
  found.distance -= radii;
  found.point_a = found.point_a + found.normal * a.radius;
  found.point_b = found.point_b - found.normal * b.radius;
  if (goal.only_decide) {  // a closed form rounds too
    const Solid& other = a.form == Form::kPoint ? b : a;
    found.distance -=
        1e-12 * (radii + (is_plain_box(other) ? 0 : length(other.local_bounds().half())));
  }
  return found;
}

}  // namespace abut
