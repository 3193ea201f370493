// The elements that other ranks need copies of.
//
// Of two elements on different ranks, the wider one travels, and of equals the one on the higher
// rank. So each such pair is found once, and a giant goes to the scene rather than the scene to it.
#pragma once

#include "mpi/extent.h"
#include "mpi/share.h"
#include "tree/bvh.h"

namespace abut::mpi {

inline bool travels(double width, int rank, double other_width, int other_rank) {
  return width != other_width ? width > other_width : rank > other_rank;
}

/// `bvh` groups the rows by where `space` has them. `cells` are those of `Balance`, or empty.
Parcels halo_of(Team& team, const Space& space, const Geometry& geometry, const Bvh& bvh,
                std::span<const std::vector<Bounds3>> cells);

}  // namespace abut::mpi
