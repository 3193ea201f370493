// Gives each rank an equal stretch of the Morton curve.
#pragma once

#include "mpi/extent.h"
#include "mpi/share.h"

namespace abut::mpi {

struct Balance {
  Parcels moves;
  /// For each rank, the boxes of space whose centres it gets.
  std::vector<std::vector<Bounds3>> cells;
};

/// Nothing if the ranks already hold equal, separate regions. `counts` are their numbers of
/// elements.
std::optional<Balance> balance(Team& team, const Space& space, const Share& share,
                               std::span<const std::uint64_t> counts);

}  // namespace abut::mpi
