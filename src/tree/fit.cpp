// Copies the elements into sorted order, and computes bounds from the packets up.
#include <algorithm>
#include <array>
#include <vector>

#include "geometry/dispatch.h"
#include "geometry/element.h"
#include "parallel/loops.h"
#include "parallel/targets.h"
#include "tree/bvh.h"

#include <hwy/cache_control.h>

namespace abut {
namespace {

constexpr std::int32_t kPrefetchAhead = 32;

// Copies `axes` axes of a run of packets, from `first_axis` on, and bounds the packets on them.
template <Kind kKind, int kAxes, class T>
void gather(Bvh& bvh, Columns<T>& columns, const Geometry& geometry, int first_axis,
            std::int32_t first_packet, std::int32_t end_packet) {
  using Bound = std::conditional_t<kKind == Kind::kBalls, double, T>;
  const std::size_t dim = bvh.dim;
  const T* const lo = geometry.lo().data<T>() + first_axis;
  const T* const hi = geometry.hi().data<T>() + first_axis;
  const std::int32_t* const order = bvh.order.data();
  const auto last = static_cast<std::int32_t>(bvh.size() - 1);
  const double* const radii = bvh.radii[0];
  for (std::int32_t packet = first_packet; packet < end_packet; ++packet) {
    std::array<Bound, kAxes> least;
    std::array<Bound, kAxes> most;
    least.fill(kInfinity);
    most.fill(-kInfinity);
    const std::int32_t end = bvh.packet_start[packet + 1];
    for (std::int32_t i = bvh.packet_start[packet]; i < end; ++i) {
      const std::size_t ahead = order[std::min(i + kPrefetchAhead, last)] * dim;
      hwy::Prefetch(lo + ahead);
      if (kKind == Kind::kBoxes) hwy::Prefetch(hi + ahead);
      const std::size_t row = order[i] * dim;
#pragma GCC unroll 3
      for (int k = 0; k < kAxes; ++k) {
        Bound low = columns[first_axis + k][i] = lo[row + k];
        Bound high = low;
        if constexpr (kKind == Kind::kBoxes) {
          high = columns[bvh.dim + first_axis + k][i] = hi[row + k];
        } else if constexpr (kKind == Kind::kBalls) {
          low -= radii[i];
          high += radii[i];
        }
        least[k] = scalar::Min(least[k], low);
        most[k] = scalar::Max(most[k], high);
      }
    }
#pragma GCC unroll 3
    for (int k = 0; k < kAxes; ++k) {
      Interval bounds{least[k], most[k]};
      if (kKind == Kind::kBalls) bounds = round_outward(bounds);
      bvh.packet_bounds[first_axis + k][packet] = bounds.lo;
      bvh.packet_bounds[bvh.dim + first_axis + k][packet] = bounds.hi;
    }
  }
}

template <Kind kKind, class T>
void gather_axes(Bvh& bvh, Columns<T>& columns, const Geometry& geometry, std::int32_t first,
                 std::int32_t end) {
  int axis = 0;
  for (; axis + 3 <= bvh.dim; axis += 3) gather<kKind, 3>(bvh, columns, geometry, axis, first, end);
  if (bvh.dim - axis == 2) gather<kKind, 2>(bvh, columns, geometry, axis, first, end);
  if (bvh.dim - axis == 1) gather<kKind, 1>(bvh, columns, geometry, axis, first, end);
}

template <class T>
void fit_packets(Bvh& bvh, Columns<T>& columns, const Geometry& geometry, std::int32_t first,
                 std::int32_t end) {
  if (bvh.kind == Kind::kBoxes)
    return gather_axes<Kind::kBoxes>(bvh, columns, geometry, first, end);
  if (bvh.kind == Kind::kPoints) {
    return gather_axes<Kind::kPoints>(bvh, columns, geometry, first, end);
  }
  double* const radii = bvh.radii[0];
  const std::int32_t stop = bvh.packet_start[end];
  for (std::int32_t i = bvh.packet_start[first]; i < stop; ++i) {
    radii[i] = geometry.radius(bvh.order[i]);
  }
  gather_axes<Kind::kBalls>(bvh, columns, geometry, first, end);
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

// `part(i, axis)` is the interval of each i from `begin` to `end`.
template <class D, class Part>
void merge_parts(double* bounds, D dim, std::int32_t begin, std::int32_t end, const Part& part) {
  for (int k = 0; k < dim; ++k) {
    Interval all = part(begin, k);
    for (std::int32_t i = begin + 1; i < end; ++i) {
      all = {scalar::Min(all.lo, part(i, k).lo), scalar::Max(all.hi, part(i, k).hi)};
    }
    bounds[k] = all.lo;
    bounds[dim + k] = all.hi;
  }
}

template <class D>
void fit_block(Bvh& bvh, std::int32_t index, D dim) {
  Block& block = bvh.blocks[index];
  std::int32_t packet = bvh.blocks[index + 1].first_packet;
  const auto packet_interval = [&](std::int32_t i, int k) {
    return Interval{bvh.packet_bounds[k][i], bvh.packet_bounds[dim + k][i]};
  };
  const auto element_interval = [&](std::size_t i, int k) {
    return bounds_on_axis(SortedElement{bvh, i}, k, bvh.kind == Kind::kBalls);
  };
  for (std::size_t i = block.node + bvh.nodes[block.node].extent; i-- > block.node;) {
    const Node& node = bvh.nodes[i];
    double* const bounds = &bvh.node_bounds[i * 2 * dim];
    if (node.extent > 1) {
      merge_children(bvh, i, dim);
    } else if (bvh.leaf_size < kPacketSize) {
      merge_parts(bounds, dim, node.begin, node.end, element_interval);
    } else {
      const std::int32_t end = packet;
      while (bvh.packet_start[packet] > node.begin) --packet;
      merge_parts(bounds, dim, packet, end, packet_interval);
    }
  }
  const double* const bounds = bvh.bounds(block.node);
  block.girth = 0;
  for (int k = 0; k < dim; ++k) block.girth += bounds[dim + k] - bounds[k];
}

void fit_group(Bvh& bvh, const Geometry& geometry, std::size_t group) {
  const auto [first, end] = bvh.blocks_of_group(group);
  const std::int32_t first_packet = bvh.blocks[first].first_packet;
  const std::int32_t end_packet = bvh.blocks[end].first_packet;
  if (bvh.is_double) {
    fit_packets(bvh, bvh.doubles, geometry, first_packet, end_packet);
  } else {
    fit_packets(bvh, bvh.floats, geometry, first_packet, end_packet);
  }
  with_dim(bvh.dim, [&](auto dim) {
    for (std::int32_t block = first; block < end; ++block) fit_block(bvh, block, dim);
  });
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
      bvh.groups.size(), [&](std::size_t group) { fit_group(bvh, geometry, group); },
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
