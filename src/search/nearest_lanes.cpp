#include "search/nearest_lanes.h"

#include "geometry/dispatch.h"
#include "parallel/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "search/nearest_lanes.cpp"
#include <hwy/foreach_target.h>

#include "geometry/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace abut::HWY_NAMESPACE {
namespace {

struct PacketBounds {
  const Bvh& tree;
  std::size_t packet;

  double lo(int axis) const { return tree.packet_bounds[axis][packet]; }
  double hi(int axis) const { return tree.packet_bounds[tree.dim + axis][packet]; }
  static double radius() { return 0; }
};

// Rows are kept as doubles, so that one mask moves both them and their distances.
template <class D>
class LaneLists {
  using Doubles = CappedTag<double, 8>;

 public:
  LaneLists(const Bvh& queries, std::size_t packet, const NearestOptions& options, bool skips_own,
            D dim)
      : k_(options.k),
        count_(queries.packet_start[packet + 1] - queries.packet_start[packet]),
        reach_(options.within),
        dim_(dim) {
    for (std::size_t lane = 0; lane < kPacketSize; ++lane) {
      const SortedElement query{queries, queries.packet_start[packet] + std::min(lane, count_ - 1)};
      for (int k = 0; k < dim; ++k) centres_[k][lane] = query.lo(k);
      radii_[lane] = query.radius();
      own_[lane] = skips_own ? queries.order[query.position] : -1;
    }
    for (std::size_t i = 0; i < k_; ++i) std::ranges::fill(distances_[i], options.within);
    for (std::size_t i = 0; i < k_; ++i) std::ranges::fill(rows_[i], HUGE_VAL);
  }

  // Returns the farthest that any query still looks.
  HWY_INLINE double offer(const SortedElement& site) {
    const Doubles d;
    const auto row = Set(d, site.bvh.order[site.position]);
    auto farthest = Set(d, -HUGE_VAL);
    for (std::size_t lane = 0; lane < count_; lane += Lanes(d)) {
      auto squared = Zero(d);
      for (int k = 0; k < dim_; ++k)
        squared = add_square(squared, Load(d, centres_[k] + lane) - Set(d, site.lo(k)));
      const auto distance = Sqrt(squared) - (Set(d, site.radius()) + Load(d, radii_ + lane));
      const auto is_other = Not(row == Load(d, own_ + lane));
      const auto beats = [&](std::size_t i) HWY_ATTR {
        const auto held = Load(d, distances_[i] + lane);
        return And(is_other,
                   Or(distance < held, And(distance == held, row < Load(d, rows_[i] + lane))));
      };
      auto here = beats(k_ - 1);
      for (std::size_t i = k_ - 1; i != 0 && !AllFalse(d, here); --i) {
        const auto above = beats(i - 1);
        insert(distances_, i, lane, here,
               IfThenElse(above, Load(d, distances_[i - 1] + lane), distance));
        insert(rows_, i, lane, here, IfThenElse(above, Load(d, rows_[i - 1] + lane), row));
        here = above;
      }
      insert(distances_, 0, lane, here, distance);
      insert(rows_, 0, lane, here, row);
      farthest = Max(farthest, Load(d, distances_[k_ - 1] + lane));
    }
    // A reach that lags a little keeps the search from waiting for each offer.
    return std::exchange(reach_, GetLane(MaxOfLanes(d, farthest)));
  }

  void write(const std::int32_t* query_rows, Nearest& out) const {
    for (std::size_t lane = 0; lane < count_; ++lane) {
      for (std::size_t i = 0; i < k_; ++i) {
        const bool is_found = rows_[i][lane] < HUGE_VAL;
        out.index[query_rows[lane] * k_ + i] =
            is_found ? static_cast<std::int32_t>(rows_[i][lane]) : -1;
        out.distance[query_rows[lane] * k_ + i] = is_found ? distances_[i][lane] : HUGE_VAL;
      }
    }
  }

 private:
  template <class M>
  static HWY_INLINE void insert(double (*lists)[kPacketSize], std::size_t i, std::size_t lane,
                                M where, VFromD<Doubles> value) {
    Store(IfThenElse(where, value, Load(Doubles(), lists[i] + lane)), Doubles(), lists[i] + lane);
  }

  HWY_ALIGN double centres_[3][kPacketSize], radii_[kPacketSize], own_[kPacketSize];
  HWY_ALIGN double distances_[kMostInLanes][kPacketSize], rows_[kMostInLanes][kPacketSize];
  std::size_t k_, count_;
  double reach_;
  D dim_;
};

bool search_lanes(NearbySearch& search, std::size_t packet, const NearestOptions& options,
                  bool skips_own, Nearest& out) {
  const Bvh& queries = *out.queries;
  return with_dim(queries.dim, [&](auto dim) HWY_ATTR {
    LaneLists lists(queries, packet, options, skips_own, dim);
    std::size_t budget = 400 + 40 * options.k;
    search.run(PacketBounds{queries, packet}, options.within,
               [&](std::size_t position, double /*squared*/) HWY_ATTR {
                 if (budget == 0) return NearbySearch::kStop;
                 --budget;
                 return lists.offer({*out.sites, position});
               });
    if (budget != 0) lists.write(&queries.order[queries.packet_start[packet]], out);
    return budget != 0;
  });
}

}  // namespace
}  // namespace abut::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace abut {

HWY_EXPORT(search_lanes);

bool nearest_in_lanes(NearbySearch& search, std::size_t packet, const NearestOptions& options,
                      bool skips_own, Nearest& out) {
  return HWY_DYNAMIC_DISPATCH(search_lanes)(search, packet, options, skips_own, out);
}

}  // namespace abut
#endif
