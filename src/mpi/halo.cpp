#include "mpi/halo.h"

namespace abut::mpi {
namespace {

// A rank describes its region to the others by this many parts.
constexpr std::size_t kParts = 32;

struct Part {
  Extent extent;
  std::int32_t first_block, end_block;
};

// The tree's highest nodes, by splitting the one with the longest sides: strays are cut off first.
std::vector<Part> parts_of(const Bvh& bvh, const std::vector<Extent>& blocks) {
  const auto part_of = [&](std::int32_t first, std::int32_t end) {
    Part part{{}, first, end};
    for (std::int32_t block = first; block < end; ++block) part.extent.add(blocks[block]);
    return part;
  };
  if (blocks.empty()) return {};
  std::vector<Part> parts{part_of(0, static_cast<std::int32_t>(blocks.size()))};
  std::vector<std::size_t> nodes{0};
  const auto girth = [](const Part& part) {
    return part.end_block - part.first_block > 1 ? dot(part.extent.centres.half(), Vec3{1, 1, 1})
                                                 : -1;
  };
  while (parts.size() < kParts) {
    const std::size_t at = std::ranges::max_element(parts, {}, girth) - parts.begin();
    if (girth(parts[at]) < 0) break;
    nodes.push_back(bvh.right_child(nodes[at]++));
    const std::int32_t middle = bvh.nodes[nodes.back()].block;
    parts.push_back(part_of(middle, parts[at].end_block));
    parts[at] = part_of(parts[at].first_block, middle);
  }
  return parts;
}

template <class T>
Interval range_of(const T* values, const Node& node) {
  T lo = values[node.begin];
  T hi = lo;
  for (std::int32_t at = node.begin; at < node.end; ++at) {
    lo = scalar::Min(values[at], lo);
    hi = scalar::Max(values[at], hi);
  }
  return {lo, hi};
}

// Of points or balls, a column at a time.
Extent round_extent(const Bvh& bvh, const Node& node) {
  std::array<Interval, 3> sides{};
  for (int k = 0; k < std::min(bvh.dim, 3); ++k)
    sides[k] = bvh.is_double ? range_of(bvh.doubles[k], node) : range_of(bvh.floats[k], node);
  const Interval radii = bvh.kind == Kind::kBalls ? range_of(bvh.radii[0], node) : Interval{};
  return {{padded(3, [&](int k) { return sides[k].lo; }),
           padded(3, [&](int k) { return sides[k].hi; })},
          padded(bvh.dim, [&](int) { return radii.hi; }),
          radii.lo,
          0};
}

// The bounds of parts overlap those of other ranks. Cut to the rank's cells, they do not.
void cut_to(std::span<const Bounds3> cells, std::vector<Extent>& parts) {
  std::vector<Extent> pieces;
  for (const Extent& part : parts) {
    for (const Bounds3& cell : cells) {
      Extent piece = part;
      piece.centres = {most(part.centres.lo, cell.lo), least(part.centres.hi, cell.hi)};
      if (same(least(piece.centres.lo, piece.centres.hi), piece.centres.lo))
        pieces.push_back(piece);
    }
  }
  parts = std::move(pieces);
}

}  // namespace

Parcels halo_of(Team& team, const Space& space, const Geometry& geometry, const Bvh& bvh,
                std::span<const std::vector<Bounds3>> cells) {
  // Without a cell the tree has the elements as they are, and in the order of their use here.
  const auto for_each_in = [&](std::size_t block, const auto& body) {
    const Node& node = bvh.nodes[bvh.blocks[block].node];
    for (std::size_t at = node.begin; at < static_cast<std::size_t>(node.end); ++at) {
      body(bvh.order[at],
           space.cell ? space.extent_of(Element{geometry, static_cast<std::size_t>(bvh.order[at])})
                      : space.extent_of(SortedElement{bvh, at}));
    }
  };
  std::vector<Extent> blocks;
  std::vector<Part> parts;
  std::vector<Extent> region(kParts);
  team.together([&] {
    blocks.resize(bvh.size() != 0 ? bvh.blocks.size() - 1 : 0);
    for (std::size_t block = 0; block < blocks.size(); ++block) {
      if (space.cell || bvh.kind == Kind::kBoxes) {
        for_each_in(block,
                    [&](std::int32_t /*row*/, const Extent& one) { blocks[block].add(one); });
      } else {
        blocks[block] = round_extent(bvh, bvh.nodes[bvh.blocks[block].node]);
      }
    }
    parts = parts_of(bvh, blocks);
    std::ranges::transform(parts, region.begin(), &Part::extent);
  });
  const std::vector<Extent> regions = team.gather(std::span<const Extent>(region));

  Parcels parcels{{}, {0}};
  team.together([&] {
    for (int other = 0; other < team.size; parcels.starts.push_back(parcels.rows.size()), ++other) {
      if (other == team.rank) continue;
      const auto is_needed = [&](const Extent& own, const Extent& theirs) {
        return theirs.centres.lo.x <= theirs.centres.hi.x &&
               travels(own.width(), team.rank, theirs.narrowest, other) &&
               space.may_touch(own, theirs);
      };
      const auto narrow = [&](const Extent& own, std::span<const Extent> from,
                              std::vector<Extent>& to) {
        to.clear();
        std::ranges::copy_if(from, std::back_inserter(to),
                             [&](const Extent& one) { return is_needed(own, one); });
        return !to.empty();
      };
      std::vector<Extent> near_part;
      std::vector<Extent> near_block;
      for (const Part& part : parts) {
        if (!narrow(part.extent, std::span(regions).subspan(other * kParts, kParts), near_part))
          continue;
        if (!cells.empty()) cut_to(cells[other], near_part);
        for (std::int32_t block = part.first_block; block < part.end_block; ++block) {
          if (!narrow(blocks[block], near_part, near_block)) continue;
          for_each_in(block, [&](std::int32_t row, const Extent& own) {
            if (std::ranges::any_of(near_block,
                                    [&](const Extent& one) { return is_needed(own, one); }))
              parcels.rows.push_back(row);
          });
        }
      }
    }
  });
  return parcels;
}

}  // namespace abut::mpi
