// Copies the elements into sorted order, and computes bounds from the packets up.
#include <hwy/cache_control.h>

#include <algorithm>

#include "geometry/dispatch.h"
#include "geometry/element.h"
#include "parallel/loops.h"
#include "parallel/targets.h"
#include "tree/bvh.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tree/fit.cpp"
#include <hwy/foreach_target.h>

#include "geometry/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace abut::HWY_NAMESPACE {
namespace {

template <bool kBalls, class T>
void bound_packets_as(Bvh& bvh, const Columns<T>& columns, std::int32_t first, std::int32_t end) {
  using Bound = std::conditional_t<kBalls, double, T>;
  const CappedTag<Bound, kPacketSize> d;
  const auto load = [&](const T* from) HWY_ATTR {
    if constexpr (kBalls) {
      return load_doubles(d, from);
    } else {
      return LoadU(d, from);
    }
  };
  const auto infinity = Set(d, static_cast<Bound>(kInfinity));
  const std::int32_t* const starts = bvh.packet_start.data();
  const double* const radii = bvh.radii[0];
  for (int k = 0; k < bvh.dim; ++k) {
    const T* const lo = columns[k];
    const T* const hi = columns[bvh.first_upper_field() + k];
    double* const packet_lo = bvh.packet_bounds[k];
    double* const packet_hi = bvh.packet_bounds[bvh.dim + k];
    for (std::int32_t packet = first; packet < end; ++packet) {
      const auto count = Set(d, static_cast<Bound>(starts[packet + 1] - starts[packet]));
      auto least = infinity;
      auto most = Neg(infinity);
      for (std::size_t lane = 0; lane < kPacketSize; lane += Lanes(d)) {
        const std::size_t i = starts[packet] + lane;
        auto low = load(lo + i);
        auto high = kBalls ? low : load(hi + i);
        if constexpr (kBalls) {
          low = Sub(low, LoadU(d, radii + i));
          high = Add(high, LoadU(d, radii + i));
        }
        const auto filled = Lt(Iota(d, static_cast<Bound>(lane)), count);
        least = Min(least, IfThenElse(filled, low, infinity));
        most = Max(most, IfThenElse(filled, high, Neg(infinity)));
      }
      // Adding 0 keeps the sign of a zero from depending on the lanes.
      Interval bounds{GetLane(MinOfLanes(d, least)) + 0.0, GetLane(MaxOfLanes(d, most)) + 0.0};
      if (kBalls) bounds = round_outward(bounds);
      packet_lo[packet] = bounds.lo;
      packet_hi[packet] = bounds.hi;
    }
  }
}

// It reads `kPacketSize` elements from the start of each packet.
void bound_packets(Bvh& bvh, std::int32_t first, std::int32_t end) {
  if (bvh.kind == Kind::kBalls) {
    bvh.is_double ? bound_packets_as<true>(bvh, bvh.doubles, first, end)
                  : bound_packets_as<true>(bvh, bvh.floats, first, end);
  } else {
    bvh.is_double ? bound_packets_as<false>(bvh, bvh.doubles, first, end)
                  : bound_packets_as<false>(bvh, bvh.floats, first, end);
  }
}

}  // namespace
}  // namespace abut::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace abut {

HWY_EXPORT(bound_packets);

namespace {

constexpr std::size_t kPrefetchAhead = 48;

// Copies the `rows` of an (N, dim) array into columns.
template <class T, class U, class D>
void gather(const T* from, D dim, std::span<const std::int32_t> rows, U* __restrict to,
            std::size_t stride) {
  const auto row_at = [&](std::size_t i) { return from + static_cast<std::size_t>(rows[i]) * dim; };
  const auto copy = [&](std::size_t i) {
    const T* const row = row_at(i);
    for (int k = 0; k < dim; ++k) to[k * stride + i] = row[k];
  };
  const std::size_t lead = std::min(kPrefetchAhead, rows.size());
  for (std::size_t i = 0; i < lead; ++i) hwy::Prefetch(row_at(i));
  for (std::size_t i = 0; i < rows.size() - lead; ++i) {
    hwy::Prefetch(row_at(i + lead));
    copy(i);
  }
  for (std::size_t i = rows.size() - lead; i < rows.size(); ++i) copy(i);
}

template <class T, class D>
void copy_elements(Bvh& bvh, Columns<T>& columns, const Geometry& geometry, const Node& node,
                   D dim) {
  const std::span<const std::int32_t> rows(&bvh.order[node.begin], node.size());
  gather(geometry.lo().data<T>(), dim, rows, columns[0] + node.begin, columns.stride());
  if (bvh.kind == Kind::kBoxes) {
    gather(geometry.hi().data<T>(), dim, rows, columns[dim] + node.begin, columns.stride());
  } else if (bvh.kind == Kind::kBalls && geometry.radii().size() == 0) {
    std::fill_n(bvh.radii[0] + node.begin, rows.size(), geometry.radius(0));
  } else if (bvh.kind == Kind::kBalls) {
    with_precision(geometry.radii().is_double(), [&]<class R>(R) {
      gather(geometry.radii().data<R>(), Dim<1>{}, rows, bvh.radii[0] + node.begin, 0);
    });
  }
}

template <class D>
void merge_children(Bvh& bvh, std::size_t node, D dim) {
  double* const bounds = &bvh.node_bounds[node * 2 * dim];
  const double* const left = bounds + 2 * dim;
  const double* const right = left + std::size_t{bvh.nodes[node + 1].extent} * 2 * dim;
  for (int k = 0; k < dim; ++k) {
    bounds[k] = scalar::Min(left[k], right[k]);
    bounds[dim + k] = scalar::Max(left[dim + k], right[dim + k]);
  }
}

// `part(i)` is the interval of each i from `begin` to `end`.
template <class Part>
HWY_INLINE Interval merged(std::int32_t begin, std::int32_t end, const Part& part) {
  Interval all = part(begin);
  for (std::int32_t i = begin + 1; i < end; ++i) {
    all = {scalar::Min(all.lo, part(i).lo), scalar::Max(all.hi, part(i).hi)};
  }
  return all;
}

HWY_INLINE Interval bound_elements(const Bvh& bvh, std::int32_t begin, std::int32_t end, int axis) {
  return merged(begin, end, [&](std::size_t i) {
    return bounds_on_axis(SortedElement{bvh, i}, axis, bvh.kind == Kind::kBalls);
  });
}

template <class D>
void fit_leaf(Bvh& bvh, std::size_t leaf, std::int32_t& packet, D dim) {
  const Node& node = bvh.nodes[leaf];
  const bool by_packets = bvh.leaf_size >= kPacketSize;
  const std::int32_t first_packet = packet;
  while (by_packets && bvh.packet_start[packet] < node.end) ++packet;
  for (int k = 0; k < dim; ++k) {
    const auto of_packet = [&](std::int32_t p) {
      return Interval{bvh.packet_bounds[k][p], bvh.packet_bounds[dim + k][p]};
    };
    const Interval bounds = by_packets ? merged(first_packet, packet, of_packet)
                                       : bound_elements(bvh, node.begin, node.end, k);
    bvh.node_bounds[leaf * 2 * dim + k] = bounds.lo;
    bvh.node_bounds[leaf * 2 * dim + dim + k] = bounds.hi;
  }
}

// Leaves of one point or box each, from the sorted position `first` on.
template <class T, class D>
void copy_leaves(Bvh& bvh, const Columns<T>& columns, std::span<const std::uint32_t> leaves,
                 std::size_t first, D dim) {
  const T* lo = columns[0] + first;
  const T* hi = columns[bvh.first_upper_field()] + first;
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    double* const bounds = &bvh.node_bounds[std::size_t{leaves[i]} * 2 * dim];
    for (int k = 0; k < dim; ++k) {
      bounds[k] = lo[k * columns.stride() + i];
      bounds[dim + k] = hi[k * columns.stride() + i];
    }
  }
}

template <class D>
void fit_block(Bvh& bvh, std::int32_t index, D dim) {
  Block& block = bvh.blocks[index];
  const Node& root = bvh.nodes[block.node];
  // Listed apart, because no branch predictor can tell the two kinds.
  std::array<std::uint32_t, kBlockSize + 1> leaves, parents;
  std::size_t leaf_count = 0;
  std::size_t parent_count = 0;
  for (std::uint32_t i = block.node; i < block.node + root.extent; ++i) {
    leaves[leaf_count] = parents[parent_count] = i;
    const std::size_t is_leaf = bvh.nodes[i].extent == 1 ? 1 : 0;
    leaf_count += is_leaf;
    parent_count += 1 - is_leaf;
  }
  if (bvh.leaf_size == 1 && bvh.kind != Kind::kBalls) {
    const std::span<const std::uint32_t> all(leaves.data(), leaf_count);
    bvh.is_double ? copy_leaves(bvh, bvh.doubles, all, root.begin, dim)
                  : copy_leaves(bvh, bvh.floats, all, root.begin, dim);
  } else {
    std::int32_t packet = block.first_packet;
    for (std::size_t i = 0; i < leaf_count; ++i) fit_leaf(bvh, leaves[i], packet, dim);
  }
  while (parent_count != 0) merge_children(bvh, parents[--parent_count], dim);
  const double* const bounds = bvh.bounds(block.node);
  block.girth = 0;
  for (int k = 0; k < dim; ++k) block.girth += bounds[dim + k] - bounds[k];
}

template <class D>
void fit_group(Bvh& bvh, const Geometry& geometry, std::size_t group, D dim) {
  const Node& node = bvh.nodes[bvh.groups[group]];
  bvh.is_double ? copy_elements(bvh, bvh.doubles, geometry, node, dim)
                : copy_elements(bvh, bvh.floats, geometry, node, dim);

  const auto [first, end] = bvh.blocks_of_group(group);
  const std::int32_t first_packet = bvh.blocks[first].first_packet;
  std::int32_t packet = bvh.blocks[end].first_packet;
  // Lanes must not reach into the next group, which another thread writes.
  while (packet > first_packet && node.end - bvh.packet_start[packet - 1] < kPacketSize) {
    --packet;
    for (int k = 0; k < dim; ++k) {
      const Interval bounds =
          bound_elements(bvh, bvh.packet_start[packet], bvh.packet_start[packet + 1], k);
      bvh.packet_bounds[k][packet] = bounds.lo;
      bvh.packet_bounds[dim + k][packet] = bounds.hi;
    }
  }
  HWY_DYNAMIC_DISPATCH(bound_packets)(bvh, first_packet, packet);
  for (std::int32_t block = first; block < end; ++block) fit_block(bvh, block, dim);
}

}  // namespace

void fit(Bvh& bvh, const Geometry& geometry) {
  bvh.kind = geometry.kind();
  bvh.is_double = geometry.lo().is_double();
  bvh.dim = geometry.dim();
  const int fields = bvh.first_upper_field() + bvh.dim;
  bvh.floats.reshape(bvh.is_double ? 0 : fields, bvh.size());
  bvh.doubles.reshape(bvh.is_double ? fields : 0, bvh.size());
  bvh.radii.reshape(bvh.kind == Kind::kBalls ? 1 : 0, bvh.size());
  bvh.packet_bounds.reshape(2 * bvh.dim, bvh.packet_start.size() - 1);
  bvh.node_bounds.assign_size(bvh.nodes.size() * 2 * bvh.dim);

  parallel_for(
      bvh.groups.size(),
      [&](std::size_t group) {
        with_dim(bvh.dim, [&](auto dim) { fit_group(bvh, geometry, group, dim); });
      },
      bvh.size() > kWorthThreads);

  // The nodes that lie between two blocks are all above blocks.
  with_dim(bvh.dim, [&](auto dim) {
    for (std::size_t block = bvh.blocks.size() - 1; block-- > 0;) {
      const std::size_t before = block != 0 ? bvh.blocks[block - 1].node : 0;
      const std::size_t first = block != 0 ? before + bvh.nodes[before].extent : 0;
      for (std::size_t i = bvh.blocks[block].node; i-- > first;) merge_children(bvh, i, dim);
    }
  });
}

}  // namespace abut
#endif
