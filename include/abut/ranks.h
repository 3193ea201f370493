// Pairs of a scene that is spread over processes. `abut/mpi.h` does this for an MPI communicator.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "abut/buffer.h"
#include "abut/cell.h"
#include "abut/geometry.h"

namespace abut::mpi {

/// What the search asks of MPI. So the library itself links none, and works with any.
class Transport {
 public:
  struct Message {
    int rank;
    bool is_outgoing;
    std::span<std::byte> bytes;
  };

  Transport(int own_rank, int ranks) : rank(own_rank), size(ranks) {}
  virtual ~Transport() = default;

  virtual void all_gather(std::span<const std::byte> own, std::span<std::byte> all) = 0;
  /// In equal parts.
  virtual void all_to_all(std::span<const std::byte> outgoing, std::span<std::byte> incoming) = 0;
  /// Starts the messages in this order, and waits for all.
  virtual void transfer(std::span<const Message> messages) = 0;

  int rank, size;
  std::size_t largest_message = std::size_t{1} << 30;  ///< MPI counts in `int`
};

using IdPair = std::array<std::int64_t, 2>;

struct Traffic {
  std::uint64_t owned = 0;  ///< the elements that this rank searched, without the halo
  std::uint64_t halo = 0;   ///< the copies that it got from others
  std::uint64_t bytes = 0;  ///< that it sent
};

struct Options {
  double within = 0;
  const Cell* cell = nullptr;
  Traffic* traffic = nullptr;  ///< gets a report
};

/// Each pair of the whole scene once, smaller id first, on the rank that brought that one. All
/// ranks call it, with one kind of geometry, the same options, and ids that no other element has.
/// If one rank fails, all throw.
Buffer<IdPair> pairs(Transport& transport, const Geometry& share, std::span<const std::int64_t> ids,
                     const Options& options = {});

}  // namespace abut::mpi
