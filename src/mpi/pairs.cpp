#include <stdexcept>
#include <string>

#include "abut/pairs.h"
#include "geometry/check.h"
#include "mpi/balance.h"
#include "mpi/halo.h"
#include "parallel/memory.h"
#include "periodic/images.h"

namespace abut::mpi {
namespace {

// What a rank was called with.
struct Call {
  Layout layout;
  std::uint64_t count;
  std::int64_t first_id;
  double within;
  std::array<double, 12> cell;
};

Call call_of(const Geometry& share, std::span<const std::int64_t> ids, const Options& options) {
  if (ids.size() != share.size()) {
    throw std::invalid_argument("a has " + std::to_string(share.size()) +
                                " elements, but ids has " + std::to_string(ids.size()));
  }
  check_within(options.within);
  check(share, "a");
  const bool has_radii = share.radii().size() != 0;
  Call call{{share.kind(), share.dim(), share.lo().is_double(),
             !has_radii || share.radii().is_double(), has_radii, has_radii ? 0 : share.radius(0)},
            share.size(),
            ids.empty() ? 0 : ids[0],
            options.within,
            {}};
  if (const Cell* cell = options.cell) {
    if (share.kind() == Kind::kBoxes) refuse_boxes_in_cell("a");
    check(*cell, share.dim());
    std::ranges::copy(cell->periodic, call.cell.begin());
    std::ranges::copy(cell->vectors, call.cell.begin() + 3);
  }
  return call;
}

[[noreturn]] void refuse_id(std::int64_t id) {
  throw std::invalid_argument("two elements have the id " + std::to_string(id) +
                              ": ids must differ across all ranks");
}

// All ranks see the same calls, so all throw or none does.
Layout common_layout(const std::vector<Call>& calls) {
  const Call& model = *std::ranges::max_element(calls, {}, &Call::count);
  Layout layout = model.layout;
  std::vector<std::int64_t> first_ids;
  for (const Call& call : calls) {
    if (call.within != model.within || call.cell != model.cell)
      throw std::invalid_argument("all ranks must pass the same within and cell");
    if (call.count == 0) continue;
    if (call.layout.kind != layout.kind || call.layout.dim != layout.dim)
      throw std::invalid_argument("all ranks must bring one kind of geometry, in one dimension");
    layout.is_double |= call.layout.is_double;
    layout.radii_are_double |= call.layout.radii_are_double;
    layout.has_radii |= call.layout.has_radii || call.layout.radius != layout.radius;
    first_ids.push_back(call.first_id);
  }
  std::ranges::sort(first_ids);  // this catches ranks that each count from 0
  if (const auto twin = std::ranges::adjacent_find(first_ids); twin != first_ids.end())
    refuse_id(*twin);
  return layout;
}

struct Found {
  Buffer<Pair> own, with_halo;
};

// Sends each pair to the rank that brought its first element.
Buffer<IdPair> deliver(Team& team, const Share& own, const Share& halo, const Found& found) {
  const auto for_each_pair = [&](std::span<const Pair> pairs, const Share& second,
                                 const auto& body) {
    for (const auto& [i, j] : pairs) {
      const std::int64_t a = own.ids[i];
      const std::int64_t b = second.ids[j];
      if (a == b) refuse_id(a);
      const int home_a = own.homes.empty() ? team.rank : own.homes[i];
      const int home_b = second.homes.empty() ? team.rank : second.homes[j];
      body(a < b ? home_a : home_b, IdPair{std::min(a, b), std::max(a, b)});
    }
  };
  Starts outgoing(team.size + 1);
  team.together([&] {
    const auto count = [&](int home, const IdPair& /*pair*/) { ++outgoing[home]; };
    if (own.homes.empty()) {
      outgoing[team.rank] = found.own.size();
    } else {
      for_each_pair(found.own, own, count);
    }
    for_each_pair(found.with_halo, halo, count);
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
    std::vector<IdPair*> next(team.size);
    for (int other = 0; other < team.size; ++other)
      next[other] =
          other == team.rank ? result.data() + incoming[other] : packed.data() + outgoing[other];
    const auto write = [&](int home, const IdPair& pair) { *next[home]++ = pair; };
    for_each_pair(found.own, own, write);
    for_each_pair(found.with_halo, halo, write);
  });
  team.exchange(packed.data(), outgoing, result.data(), incoming, sizeof(IdPair));
  return result;
}

// Keeps the pairs whose halo element had to travel: the others are found where it came from.
void keep_own(Buffer<Pair>& pairs, const Space& space, const Share& own, const Share& halo,
              int rank) {
  const auto width = [&](const Share& share, std::size_t row) {
    return space.extent_of(Element{share.geometry, row}).width();
  };
  const auto is_theirs = [&](const Pair& pair) {
    const auto sender = std::ranges::upper_bound(halo.senders, static_cast<std::size_t>(pair[1])) -
                        halo.senders.begin() - 1;
    return !travels(width(halo, pair[1]), static_cast<int>(sender), width(own, pair[0]), rank);
  };
  pairs.resize(std::remove_if(pairs.begin(), pairs.end(), is_theirs) - pairs.begin());
}

}  // namespace

Buffer<IdPair> pairs(Transport& transport, const Geometry& share, std::span<const std::int64_t> ids,
                     const Options& options) {
  Team team(transport);
  Call call{};
  team.together([&] { call = call_of(share, ids, options); });
  const std::vector<Call> calls = team.gather_one(call);
  const Layout layout = common_layout(calls);
  std::vector<std::uint64_t> counts(calls.size());
  std::ranges::transform(calls, counts.begin(), &Call::count);
  Space space{layout.dim, options.within, std::nullopt};
  if (options.cell != nullptr) space.cell.emplace(*options.cell, layout.dim);

  Share own{share, ids};
  if (const std::optional<Parcels> moves = balance(team, space, own, counts))
    own = ship(team, layout, own, *moves);

  std::optional<Tree> tree;
  team.together([&] {
    if (!space.cell) return static_cast<void>(tree.emplace(own.geometry));
    const Images wrapped(own.geometry, *space.cell, "a");
    tree.emplace(wrapped.view(0, wrapped.size()));
  });
  const Share halo =
      ship(team, layout, own, halo_of(team, space, own.geometry, *Operand(*tree).bvh("a")));
  Found found;
  team.together([&] {
    const Operand searched = space.cell ? Operand(own.geometry) : *tree;
    const PairOptions rules{.within = options.within, .cell = options.cell};
    abut::pairs(found.own, searched, rules);
    if (halo.geometry.size() != 0) abut::pairs(found.with_halo, searched, halo.geometry, rules);
    keep_own(found.with_halo, space, own, halo, team.rank);
  });
  tree.reset();
  Buffer<IdPair> result = deliver(team, own, halo, found);
  if (options.traffic != nullptr)
    *options.traffic = {own.ids.size(), halo.ids.size(), team.bytes_sent};
  return result;
}

}  // namespace abut::mpi
