// Gives each rank an equal stretch of the Morton curve.
#pragma once

#include "mpi/extent.h"
#include "mpi/share.h"

namespace abut::mpi {

/// Where this rank's elements go, or nothing if the ranks already hold equal, separate regions.
/// `counts` are their numbers of elements.
std::optional<Parcels> balance(Team& team, const Space& space, const Share& share,
                               std::span<const std::uint64_t> counts);

}  // namespace abut::mpi
