// Sends each pair to the rank that brought its first element.
#pragma once

#include "abut/pairs.h"
#include "mpi/team.h"

namespace abut::mpi {

/// What the numbers in a pair stand for.
struct Names {
  std::span<const std::int64_t> ids;
  std::span<const std::int32_t> homes;  ///< empty if this rank brought them all
};

struct Found {
  Buffer<Pair> own, with_halo;
};

Buffer<IdPair> deliver(Team& team, const Names& own, const Names& halo, const Found& found);

[[noreturn]] void refuse_id(std::int64_t id);

}  // namespace abut::mpi
