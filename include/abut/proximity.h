// How far things are. Distance is negative inside a solid, and for an overlap it is minus the
// shortest move that separates. Bodies and triangles are right to 1e-9 of their size, or 1e-6 if
// curved.
#pragma once

#include <limits>

#include "abut/buffer.h"
#include "abut/cell.h"
#include "abut/tree.h"

namespace abut {

struct Distances {
  int dim = 0;
  Buffer<double> distance;
  Buffer<double> error;  ///< the true distance is at most this far from `distance`
  Buffer<double> point_a, point_b, normal;  ///< (N, D), with the normal from a to b
};

/// Row by row; a set of one row meets every row of the other. A mesh is one solid and one row.
Distances distance(const Operand& a, const Operand& b);

/// For each row of `a`, whether it comes within `within` of anything in `b`. A mesh is one solid.
Buffer<bool> touches(const Operand& a, const Operand& b, double within = 0);

struct NearestOptions {
  std::size_t k = 1;
  double within = std::numeric_limits<double>::infinity();
  const Cell* cell = nullptr;  ///< then each row counts once, by its nearest image
};

/// (Q, k), nearest first, with ties going to the lower row. A missing one is -1 and infinity.
struct Nearest {
  Buffer<std::int32_t> index;
  Buffer<double> distance;

  /// (Q, k, D): the nearest point on each, or NaN. It is computed on request.
  Buffer<double> points() const;

  std::shared_ptr<const Bvh> sites, queries;
  int dim = 0;
  std::optional<Cell> cell{};
};

Nearest nearest(const Operand& a, const Operand& queries, const NearestOptions& options = {});
/// Each element's nearest others.
Nearest nearest(const Operand& a, const NearestOptions& options = {});

/// The rising rows of the sites that can be nearest somewhere in `region`, which is one convex
/// body.
Buffer<std::int32_t> cull(const Operand& sites, const Operand& region);

}  // namespace abut
