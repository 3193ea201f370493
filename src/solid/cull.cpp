#include "solid/cull.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "abut/proximity.h"
#include "geometry/element.h"
#include "parallel/loops.h"

namespace abut {
namespace {

// The region's farthest reach along a direction, from `centre`.
double support_of(const Solid& region, const Vec3& centre, const Vec3& direction) {
  return dot(region.position - centre + region.support(direction), direction) +
         region.radius * length(direction);
}

// Level 2 for points and balls, by the region's own support function.
void cull_round(const SolidRows& sites, const Solid& region, const CullRegion& around,
                const Vec3& probe, Buffer<std::int32_t>& rows) {
  const Geometry& balls = *sites.elements();
  const auto site_at = [&](std::int32_t row) {
    const Element ball{balls, static_cast<std::size_t>(row)};
    const Vec3 centre = padded(balls.dim(), [&](int k) { return ball.lo(k); });
    return Element3{centre, centre, ball.radius()};
  };
  const Element3 pivot = site_at(std::ranges::min(rows, {}, [&](std::int32_t row) {
    return length(site_at(row).low - probe) - site_at(row).radius();
  }));
  const Vec3 at = pivot.low - around.centre;
  const Separation apart = separate(Solid::of_point(pivot.low), region, {sites.dim()});
  const double least = std::max(apart.distance - apart.error, 0.0);
  const auto is_culled = [&](std::int32_t row) {
    const Element3 site = site_at(row);
    const Vec3 offset = site.low - around.centre;
    const double size = length(offset) + length(at) + around.reach + site.radius() + pivot.radius();
    return scalar::beyond_ball_bisector(
        dot(offset, offset), dot(at, at), support_of(region, around.centre, offset - at),
        site.radius() - pivot.radius(), least, length(at) + around.reach,
        1e-14 * size * (size + length(around.centre)));
  };
  rows.resize(std::remove_if(rows.begin(), rows.end(), is_culled) - rows.begin());
}

}  // namespace

Culling cull_solids(const SolidRows& sites, std::span<const std::int32_t> rows,
                    const CullRegion& region, double band, Buffer<std::int32_t>& kept) {
  struct Plane {
    double least;
    Vec3 slope;
    double doubt;
    bool is_convex;
  };
  Buffer<Plane> planes(rows.size());
  const auto from = [&](const Vec3& point, const Solid& site) {
    return separate(Solid::of_point(point), site, {sites.dim()});
  };
  parallel_chunks(rows.size(), 1024, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const Solid site = sites[rows[i]];
      const Separation found = from(region.centre, site);
      const double doubt = 2 * found.error + 1e-12 * (std::abs(found.distance) + region.reach +
                                                      length(region.centre));
      // The plane through the site's own support lies below its distance, whatever the normal's
      // error.
      const bool is_box = site.form == Form::kCuboid && !site.is_turned;
      const double least = is_box || site.form == Form::kMesh
                               ? found.distance
                               : -support_of(site, region.centre, -found.normal);
      planes[i] = {least, -found.normal, doubt + std::abs(found.distance - least),
                   site.form != Form::kMesh};
    }
  });
  const std::size_t pivot =
      std::ranges::min_element(planes, {},
                               [](const Plane& plane) { return plane.least + plane.doubt; }) -
      planes.begin();
  const double nearest = planes[pivot].least + planes[pivot].doubt;
  std::array<double, 8> at_corners{};
  for (int i = 0; i < 8 && rows.size() > 1; ++i) {
    const Separation found = from(region.corners[i], sites[rows[pivot]]);
    at_corners[i] = found.distance + found.error + planes[pivot].doubt;
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Plane& plane = planes[i];
    bool is_culled = i != pivot && plane.is_convex && planes[pivot].is_convex;
    for (int k = 0; k < 8 && is_culled; ++k)
      is_culled = plane.least - plane.doubt + dot(plane.slope, region.corners[k] - region.centre) >
                  at_corners[k];
    is_culled |= scalar::beyond_outer_circle(plane.least, nearest, region.reach, plane.doubt) ||
                 plane.least - plane.doubt - region.reach > band;
    if (!is_culled) kept.push_back(rows[i]);
  }
  return {nearest, pivot};
}

Buffer<std::int32_t> cull(const Operand& sites, const Operand& region) {
  const SolidRows all(sites, "sites", false);
  const SolidRows one(region, "region", true);
  if (all.dim() != one.dim() || all.dim() > 3)
    throw std::invalid_argument("sites and region must have the same dimension, up to 3");
  if (one.size() != 1 || one[0].form == Form::kMesh)
    throw std::invalid_argument("region must be one convex body");
  const Solid body = one[0];
  Buffer<std::int32_t> rows(all.size());
  std::iota(rows.begin(), rows.end(), 0);
  const Bounds3 core = body.local_bounds();
  if (rows.empty() || !std::isfinite(length(core.half()))) return rows;

  const Vec3 grown = body.is_turned ? Vec3{body.radius, body.radius, body.radius}
                                    : padded(all.dim(), [&](int) { return body.radius; });
  CullRegion around{
      body.position + body.turned(core.centre()), length(core.half()) + body.radius, {}};
  for (int i = 0; i < 8; ++i)
    around.corners[i] =
        body.position + body.turned(Bounds3{core.lo - grown, core.hi + grown}.corner(i));
  if (all.elements() != nullptr && all.elements()->kind() != Kind::kBoxes) {
    cull_round(all, body, around, around.centre, rows);
    // More pivots can only cull more, and one that is gone had a survivor that beats it.
    cull_round(all, body, around, body.position, rows);
    for (const Vec3& corner : around.corners) cull_round(all, body, around, corner, rows);
    return rows;
  }
  Buffer<std::int32_t> kept;
  cull_solids(all, rows, around, HUGE_VAL, kept);
  return kept;
}

}  // namespace abut
