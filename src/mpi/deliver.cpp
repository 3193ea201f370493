#include "mpi/deliver.h"

#include <stdexcept>
#include <string>

#include "parallel/memory.h"

namespace abut::mpi {
namespace {

// Calls `body(home, ids)`. Which id is smaller is a coin toss, so nothing branches on it.
template <class Body>
void for_each_pair(std::span<const Pair> pairs, Names first, Names second, int rank,
                   const Body& body) {
  for (const auto [i, j] : pairs) {
    const std::int64_t a = first.ids[i];
    const std::int64_t b = second.ids[j];
    if (a == b) refuse_id(a);
    const std::int64_t home_a = first.homes.empty() ? rank : first.homes[i];
    const std::int64_t home_b = second.homes.empty() ? rank : second.homes[j];
    const std::int64_t swaps = -static_cast<std::int64_t>(b < a);
    const std::int64_t change = (a ^ b) & swaps;
    body(home_a ^ ((home_a ^ home_b) & swaps), IdPair{a ^ change, b ^ change});
  }
}

}  // namespace

void refuse_id(std::int64_t id) {
  throw std::invalid_argument("two elements have the id " + std::to_string(id) +
                              ": ids must differ across all ranks");
}

Buffer<IdPair> deliver(Team& team, const Names& own, const Names& halo, const Found& found) {
  Starts outgoing(team.size + 1);
  team.together([&] {
    const auto count = [counts = outgoing.data()](std::size_t home, const IdPair& /*pair*/) {
      ++counts[home];
    };
    if (own.homes.empty()) {
      outgoing[team.rank] = found.own.size();
    } else {
      for_each_pair(found.own, own, own, team.rank, count);
    }
    for_each_pair(found.with_halo, own, halo, team.rank, count);
    accumulate(outgoing);
  });
  const Starts incoming = team.announce(outgoing);
  Buffer<IdPair> packed;
  Buffer<IdPair> result;
  team.together([&] {
    const std::size_t staying = outgoing[team.rank + 1] - outgoing[team.rank];
    require_memory((outgoing.back() - staying + incoming.back()) * sizeof(IdPair), "the pairs",
                   "more ranks");
    packed.resize(outgoing.back());
    result.resize(incoming.back());
    std::vector<IdPair*> ends(team.size);
    for (int other = 0; other < team.size; ++other)
      ends[other] =
          other == team.rank ? result.data() + incoming[other] : packed.data() + outgoing[other];
    const auto write = [next = ends.data()](std::size_t home, const IdPair& pair) {
      *next[home]++ = pair;
    };
    for_each_pair(found.own, own, own, team.rank, write);
    for_each_pair(found.with_halo, own, halo, team.rank, write);
  });
  team.exchange(packed.data(), outgoing, result.data(), incoming, sizeof(IdPair));
  return result;
}

}  // namespace abut::mpi
