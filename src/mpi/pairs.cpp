#include <numeric>
#include <stdexcept>
#include <string>

#include "abut/pairs.h"
#include "geometry/check.h"
#include "mpi/balance.h"
#include "mpi/deliver.h"
#include "mpi/halo.h"
#include "periodic/images.h"
#include "tree/collect.h"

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

// Keeps the pairs whose halo element had to travel: the others are found where it came from.
template <class Own>
void keep_own(Buffer<Pair>& pairs, const Space& space, const Own& own, const Share& halo,
              int rank) {
  const auto is_theirs = [&](const Pair& pair) {
    const std::size_t row = pair[1];
    const auto sender = std::ranges::upper_bound(halo.senders, row) - halo.senders.begin() - 1;
    return !travels(space.extent_of(Element{halo.geometry, row}).width(), static_cast<int>(sender),
                    space.extent_of(own(pair[0])).width(), rank);
  };
  pairs.resize(std::remove_if(pairs.begin(), pairs.end(), is_theirs) - pairs.begin());
}

template <class T>
Buffer<T> reordered(std::span<const T> items, const Buffer<std::int32_t>& order) {
  Buffer<T> sorted(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) sorted[i] = items[order[i]];
  return sorted;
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
  std::vector<std::vector<Bounds3>> cells;
  if (std::optional<Balance> plan = balance(team, space, own, counts)) {
    own = ship(team, layout, own, plan->moves);
    cells = std::move(plan->cells);
  }

  auto tree = std::make_shared<Bvh>();
  team.together([&] {
    if (!space.cell) return build(*tree, own.geometry, kLeafSize, "a");
    const Images wrapped(own.geometry, *space.cell, "a");
    build(*tree, wrapped.view(0, wrapped.size()), kLeafSize, "a");
  });
  const Share halo = ship(team, layout, own, halo_of(team, space, own.geometry, *tree, cells));

  Found found;
  Names names{own.ids, own.homes};
  Buffer<std::int64_t> sorted_ids;
  Buffer<std::int32_t> sorted_homes;
  team.together([&] {
    if (space.cell) {
      const PairOptions rules{.within = options.within, .cell = options.cell};
      abut::pairs(found.own, own.geometry, rules);
      if (!halo.ids.empty()) abut::pairs(found.with_halo, own.geometry, halo.geometry, rules);
      return keep_own(
          found.with_halo, space, [&](std::size_t row) { return Element{own.geometry, row}; }, halo,
          team.rank);
    }
    // Pairs of places in the tree, rather than of rows, find their ids in the cache.
    names = {sorted_ids = reordered(own.ids, tree->order),
             sorted_homes = reordered(own.homes, tree->order)};
    std::iota(tree->order.begin(), tree->order.end(), 0);
    collect(found.own, {tree, nullptr, options.within}, false);
    if (!halo.ids.empty())
      collect(found.with_halo, {tree, Operand(halo.geometry).bvh("a"), options.within}, false);
    keep_own(
        found.with_halo, space, [&](std::size_t at) { return SortedElement{*tree, at}; }, halo,
        team.rank);
  });
  tree.reset();
  Buffer<IdPair> result = deliver(team, names, {halo.ids, halo.homes}, found);
  if (options.traffic != nullptr)
    *options.traffic = {own.ids.size(), halo.ids.size(), team.bytes_sent};
  return result;
}

}  // namespace abut::mpi
