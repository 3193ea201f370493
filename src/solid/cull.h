// Culling for sites of any kind, by their exact distances.
#pragma once

#include <span>

#include "solid/solids.h"

namespace abut {

/// A convex region, as far as the tests need it.
struct CullRegion {
  Vec3 centre;
  double reach;                 ///< its farthest distance from `centre`
  std::array<Vec3, 8> corners;  ///< of a box around it
};

struct Culling {
  double nearest;  ///< at the centre
  std::size_t pivot;
};

/// Appends those of `rows` that can be nearest in the region and come within `band` of it.
Culling cull_solids(const SolidRows& sites, std::span<const std::int32_t> rows,
                    const CullRegion& region, double band, Buffer<std::int32_t>& kept);

}  // namespace abut
