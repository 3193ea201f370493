// The neighbour list of molecular codes: strictly below the cutoff, in both directions, sorted by
// `i`.
#pragma once

#include "abut/buffer.h"
#include "abut/cell.h"
#include "abut/geometry.h"

namespace abut {

struct NeighborOptions {
  double cutoff = 0;  ///< for balls, beyond the sum of their radii
  const Cell* cell = nullptr;
  bool self_interaction = false;  ///< also each atom with itself, unshifted
  bool shifts = false, distances = false, vectors = false;
};

/// The last three are empty unless they were asked for.
struct NeighborList {
  Buffer<std::int32_t> i, j;
  Buffer<std::int32_t> shifts;  ///< (K, D)
  Buffer<double> distances;     ///< of the centres
  Buffer<double> vectors;       ///< (K, D): `x[j] - x[i] + shifts @ cell`
};

NeighborList neighbor_list(const Geometry& atoms, const NeighborOptions& options);

}  // namespace abut
