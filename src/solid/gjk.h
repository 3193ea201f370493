// The distance of two convex cores: Gilbert, Johnson and Keerthi's algorithm where they are apart,
// and van den Bergen's expanding polytope where they touch or overlap. Both keep a lower and an
// upper bound, whose gap is the error, so running out of iterations is never mistaken for an
// answer.
#pragma once

#include <span>

#include "solid/simplex.h"

namespace abut {

/// It ignores the radii.
Separation run_gjk(const Solid& a, const Solid& b, const Goal& goal);

/// Starts from corners that hold the origin, or nearly. `point_a` counts from A's position.
Separation run_epa(const Difference& difference, std::span<const Corner> start, int dim,
                   double size, double tolerance);

}  // namespace abut
