#pragma once

#include "field/sites.h"
#include "geometry/vec3.h"

namespace abut {

inline Vec3 to_vec(const Point3& point) { return {point[0], point[1], point[2]}; }

/// On the grid's own axes.
inline Bounds3 bounds_of(const Samples& samples, const IndexBox& box) {
  return {to_vec(samples.point(box.lo)),
          to_vec(samples.point({box.hi[0] - 1, box.hi[1] - 1, box.hi[2] - 1}))};
}

/// Boxes or bodies, by their exact distances.
std::unique_ptr<Sites> make_solid_sites(const Operand& sites, const Samples& samples);

/// The triangles of one mesh.
std::unique_ptr<Sites> make_mesh_sites(const Operand& mesh, const Samples& samples, bool is_signed);

}  // namespace abut
