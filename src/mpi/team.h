// Typed collective steps, none of which leaves a rank waiting when another fails.
#pragma once

#include <vector>

#include "abut/ranks.h"
#include "parallel/function_ref.h"

namespace abut::mpi {

/// Where each rank's items start in an array that is sorted by rank, and then its end.
using Starts = std::vector<std::size_t>;

/// From counts, of which the last is spare.
void accumulate(Starts& counts);

class Team {
 public:
  explicit Team(Transport& transport)
      : rank(transport.rank), size(transport.size), transport_(transport) {}

  /// Runs local work. If it throws on any rank, this throws on all.
  void together(FunctionRef<void()> work);

  template <class T>
  std::vector<T> gather(std::span<const T> own) {
    std::vector<T> all(own.size() * size);
    transport_.all_gather(std::as_bytes(own), std::as_writable_bytes(std::span(all)));
    bytes_sent += own.size_bytes() * (size - 1);
    return all;
  }
  template <class T>
  std::vector<T> gather_one(const T& own) {
    return gather(std::span(&own, 1));
  }

  /// All ranks' items, of which each may have another number.
  template <class T>
  std::vector<T> join(const std::vector<T>& own) {
    Starts starts = gather_one(own.size());
    starts.push_back(0);
    accumulate(starts);
    std::vector<T> all(starts.back());
    std::ranges::copy(own, all.begin() + starts[rank]);
    share_out(all.data(), starts, sizeof(T));
    return all;
  }

  /// Tells each rank how many items it gets.
  Starts announce(const Starts& outgoing);
  /// Items of `item_bytes` each. What a rank has for itself is left to the caller.
  void exchange(void* from, const Starts& outgoing, void* to, const Starts& incoming,
                std::size_t item_bytes);

  int rank, size;
  std::uint64_t bytes_sent = 0;

 private:
  void share_out(void* items, const Starts& starts, std::size_t item_bytes);

  Transport& transport_;
};

}  // namespace abut::mpi
