#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>

#include <bit>

#include "cuda/order.h"

namespace abut::cuda {
namespace {

constexpr int kCodeBits = 30;
// A run of equal codes is left alone up to this length.
constexpr std::size_t kLongestRun = 16;
// Each round has this many heights, below those of the round before. A round shrinks a run's bounds
// a thousandfold, so float64 cannot ask for more rounds than there is room for.
constexpr int kRoundHeights = 64;
constexpr int kFirstFloor = 1000 * kRoundHeights;

ABUT_SCALAR int bit_width(std::uint64_t bits) {
#ifdef __CUDA_ARCH__
  return 64 - __clzll(static_cast<long long>(bits));
#else
  return static_cast<int>(std::bit_width(bits));
#endif
}

ABUT_SCALAR std::uint32_t code_in(const Bounds3& bounds, const Vec3& point, int dim) {
  const Vec3 sides = bounds.hi - bounds.lo;
  const double side = scalar::Max(sides.x, scalar::Max(sides.y, sides.z));
  const double cells = dim == 3 ? 0x1p10 : 0x1p15;
  const auto cell = [&](int k) {
    return static_cast<std::uint32_t>(
        scalar::clamp_to_lattice((point[k] - bounds.lo[k]) / side * cells, cells - 1));
  };
  return dim == 3 ? scalar::morton_code(cell(0), cell(1), cell(2))
                  : scalar::morton_code(cell(0), cell(1));
}

struct StartsRun {
  const std::uint16_t* heights;

  ABUT_SCALAR std::uint32_t operator()(std::size_t i) const {
    return i != 0 && heights[i - 1] >= kRoundHeights ? 1 : 0;
  }
};

struct Equal {
  ABUT_SCALAR bool operator()(std::uint32_t a, std::uint32_t b) const { return a == b; }
};

struct BoundsAt {
  Placed set;
  const std::int32_t* rows;

  ABUT_SCALAR Bounds3 operator()(std::size_t i) const {
    const Vec3 centre = half_centre(set[rows[i]]);
    return {centre, centre};
  }
};

// Gives a height to the neighbours that these keys are the first to part, and for now one from
// their positions to those that stay together. Returns whether another round would help.
template <class Key>
bool record_heights(const Placed& set, const Order& order, const Array<Key>& sorted, int floor,
                    Stream stream) {
  const std::size_t count = sorted.size();
  const Key* const keys = sorted.data();
  const std::int32_t* const rows = order.rows.data();
  std::uint16_t* const heights = order.heights.data();
  const Array<std::uint32_t> flag(1, stream);
  std::uint32_t* const is_crowded = flag.data();
  clear(flag, stream);
  for_each(count - 1, stream, [=] ABUT_DEVICE(std::size_t i) {
    if (floor != kFirstFloor && heights[i] >= kRoundHeights) return;
    const Key difference = keys[i] ^ keys[i + 1];
    heights[i] = difference != 0 ? floor + bit_width(difference) : bit_width(i ^ (i + 1));
    if (i + kLongestRun < count && keys[i] == keys[i + kLongestRun] &&
        !same(half_centre(set[rows[i]]), half_centre(set[rows[i + 1]])))
      raise_flag(*is_crowded);
  });
  return read(is_crowded, stream) != 0;
}

// The number of each position's run, and then its code within the run's bounds.
Array<std::uint64_t> finer_keys(const Placed& set, const Order& order, int& bits, Stream stream) {
  const std::size_t count = order.rows.size();
  const Array<std::uint32_t> numbers(count, stream);
  const std::uint32_t* const runs = numbers.data();
  const auto starts = thrust::make_transform_iterator(Counter(0), StartsRun{order.heights.data()});
  thrust::inclusive_scan(on({stream}), starts, starts + count, numbers.data());
  const std::uint32_t last_run = read(runs + count - 1, stream);
  bits = kCodeBits + bit_width(last_run);

  const BoundsAt bounds_at{set, order.rows.data()};
  const Array<Bounds3> bounds(last_run + 1, stream);
  thrust::reduce_by_key(on({stream}), runs, runs + count,
                        thrust::make_transform_iterator(Counter(0), bounds_at),
                        thrust::make_discard_iterator(), bounds.data(), Equal{}, Union{});
  const Array<std::uint64_t> keys(count, stream);
  for_each(count, stream, [=, key = keys.data(), box = bounds.data()] ABUT_DEVICE(std::size_t i) {
    key[i] = std::uint64_t{runs[i]} << kCodeBits |
             code_in(box[runs[i]], bounds_at(i).lo, bounds_at.set.elements.dim);
  });
  return keys;
}

}  // namespace

Order sort_along_curve(const Placed& set, const Bounds3& half_centres, WidthClasses classes,
                       Stream stream) {
  const std::size_t count = set.elements.size;
  Order order{{count, stream}, {count, stream}};
  Array<std::uint32_t> keys(count, stream);
  for_each(
      count, stream, [=, key = keys.data(), rows = order.rows.data()] ABUT_DEVICE(std::size_t row) {
        const Element3 body = set[row];
        key[row] =
            classes(body) << kCodeBits | code_in(half_centres, half_centre(body), set.elements.dim);
        rows[row] = static_cast<std::int32_t>(row);
      });
  radix_sort(keys, order.rows, 32, stream);
  int floor = kFirstFloor;
  for (bool is_crowded = record_heights(set, order, keys, floor, stream); is_crowded;) {
    int bits = 0;
    Array<std::uint64_t> finer = finer_keys(set, order, bits, stream);
    radix_sort(finer, order.rows, bits, stream);
    is_crowded = record_heights(set, order, finer, floor -= kRoundHeights, stream);
  }
  return order;
}

}  // namespace abut::cuda
