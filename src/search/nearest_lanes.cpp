#include "search/nearest_lanes.h"

#include <bit>

#include "geometry/dispatch.h"
#include "parallel/interrupt.h"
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
template <class T, class D>
class LaneLists {
  using Doubles = CappedTag<double, 8>;
  using Vector = VFromD<Doubles>;

 public:
  LaneLists(const Nearest& sets, const Columns<T>& sites, std::size_t packet,
            const NearestOptions& options, bool skips_own, D dim)
      : tree_(*sets.sites),
        sites_(sites),
        k_(options.k),
        count_(sets.queries->packet_start[packet + 1] - sets.queries->packet_start[packet]),
        skips_own_(skips_own),
        dim_(dim) {
    const Doubles d;
    const Bvh& queries = *sets.queries;
    const std::size_t first = queries.packet_start[packet];
    for (std::size_t lane = 0; lane < count_; lane += Lanes(d)) {
      for (int k = 0; k < dim; ++k) {
        Store(queries.is_double ? load_doubles(d, queries.doubles[k] + first + lane)
                                : load_doubles(d, queries.floats[k] + first + lane),
              d, centres_[k] + lane);
      }
      Store(queries.kind == Kind::kBalls ? LoadU(d, queries.radii[0] + first + lane) : Zero(d), d,
            radii_ + lane);
      const auto reach =
          IfThenElse(FirstN(d, count_ - lane), Set(d, options.within), Set(d, kSpare));
      for (std::size_t i = 0; i < k_; ++i) {
        Store(reach, d, distances_[i] + lane);
        Store(Set(d, HUGE_VAL), d, rows_[i] + lane);
      }
    }
    query_rows_ = &queries.order[first];
    for (std::size_t lane = 0; skips_own && lane < kPacketSize; ++lane)
      own_[lane] = query_rows_[std::min(lane, count_ - 1)];
  }

  // Returns the farthest that any query still looks.
  HWY_INLINE double offer(std::size_t packet) {
    const Doubles d;
    auto farthest = Set(d, kSpare);
    for (std::size_t lane = 0; lane < count_; lane += Lanes(d)) {
      const auto reach = core_reach(lane);
      auto squared = Zero(d);
      for (int k = 0; k < dim_; ++k) {
        const auto centre = Load(d, centres_[k] + lane);
        squared =
            add_square(squared, gap(Set(d, tree_.packet_bounds[k][packet]),
                                    Set(d, tree_.packet_bounds[dim_ + k][packet]), centre, centre));
      }
      if (!AllFalse(d, is_within(squared, reach, lane))) try_sites(packet, lane, reach);
      farthest = Max(farthest, Load(d, distances_[k_ - 1] + lane));
    }
    return GetLane(MaxOfLanes(d, farthest));
  }

  void write(Nearest& out) const {
    for (std::size_t lane = 0; lane < count_; ++lane) {
      for (std::size_t i = 0; i < k_; ++i) {
        const bool is_found = rows_[i][lane] < HUGE_VAL;
        out.index[query_rows_[lane] * k_ + i] =
            is_found ? static_cast<std::int32_t>(rows_[i][lane]) : -1;
        out.distance[query_rows_[lane] * k_ + i] = is_found ? distances_[i][lane] : HUGE_VAL;
      }
    }
  }

 private:
  static constexpr double kSpare = -1e200;  // the reach of a lane without a query

  // From the centres, with a margin for rounding.
  HWY_INLINE Vector core_reach(std::size_t lane) const {
    const Doubles d;
    const auto reach = Load(d, distances_[k_ - 1] + lane);
    const auto radius = Load(d, radii_ + lane);
    return (reach + radius) + (Abs(reach) + radius) * Set(d, 1e-14) + Set(d, 1e-150);
  }

  HWY_INLINE auto is_within(Vector squared, Vector reach, std::size_t lane) const {
    const Doubles d;
    const auto length = Max(reach, Zero(d));
    return And(FirstN(d, count_ - lane), squared <= length * length);
  }

  double radius_at(std::size_t position) const {
    return tree_.kind == Kind::kBalls ? tree_.radii[0][position] : 0;
  }

  // The first loop has no branch to mispredict, and spares most sites the root.
  HWY_INLINE void try_sites(std::size_t packet, std::size_t lane, Vector reach) {
    const Doubles d;
    const std::size_t first = tree_.packet_start[packet];
    const std::size_t size = tree_.packet_start[packet + 1] - first;
    HWY_ALIGN double squares[kPacketSize][8];
    std::uint32_t near = 0;
    for (std::size_t i = 0; i < size; ++i) {
      auto squared = Zero(d);
      for (int k = 0; k < dim_; ++k)
        squared = add_square(squared, Load(d, centres_[k] + lane) - Set(d, sites_[k][first + i]));
      Store(squared, d, squares[i]);
      const auto grown =
          tree_.kind == Kind::kBalls ? reach + Set(d, radius_at(first + i) * (1 + 1e-14)) : reach;
      near |= static_cast<std::uint32_t>(!AllFalse(d, is_within(squared, grown, lane))) << i;
    }
    for (; near != 0; near &= near - 1) {
      const int i = std::countr_zero(near);
      auto distance =
          Sqrt(Load(d, squares[i])) - (Set(d, radius_at(first + i)) + Load(d, radii_ + lane));
      auto row = Set(d, tree_.order[first + i]);
      if (skips_own_) {
        const auto is_own = row == Load(d, own_ + lane);
        distance = IfThenElse(is_own, Set(d, HUGE_VAL), distance);
        row = IfThenElse(is_own, Set(d, HUGE_VAL), row);
      }
      insert(lane, distance, row);
    }
  }

  HWY_INLINE void insert(std::size_t lane, Vector distance, Vector row) {
    const Doubles d;
    auto moved_distance = distance;
    auto moved_row = row;
    for (std::size_t i = 0; i < k_; ++i) {
      const auto held = Load(d, distances_[i] + lane);
      const auto held_row = Load(d, rows_[i] + lane);
      const auto beats = Or(distance < held, And(distance == held, row < held_row));
      Store(IfThenElse(beats, moved_distance, held), d, distances_[i] + lane);
      Store(IfThenElse(beats, moved_row, held_row), d, rows_[i] + lane);
      moved_distance = IfThenElse(beats, held, distance);
      moved_row = IfThenElse(beats, held_row, row);
    }
  }

  HWY_ALIGN double centres_[kMostAxesInLanes][kPacketSize], radii_[kPacketSize], own_[kPacketSize];
  HWY_ALIGN double distances_[kMostInLanes][kPacketSize], rows_[kMostInLanes][kPacketSize];
  const Bvh& tree_;
  const Columns<T>& sites_;
  const std::int32_t* query_rows_;
  std::size_t k_, count_;
  bool skips_own_;
  D dim_;
};

bool search_lanes(NearbySearch& search, std::size_t packet, const NearestOptions& options,
                  bool skips_own, Nearest& out) {
  const auto search_in = [&](const auto& sites, auto dim) HWY_ATTR {
    LaneLists lists(out, sites, packet, options, skips_own, dim);
    std::size_t budget =
        out.sites->is_sorted ? (100 + 8 * options.k) << std::max(dim - 3, 0) : SIZE_MAX;
    search.run_on_packets(PacketBounds{*out.queries, packet}, options.within,
                          [&](std::size_t near, double /*squared*/) HWY_ATTR {
                            if (budget == 0) return NearbySearch::kStop;
                            if (--budget % 65536 == 0) poll_interrupt();
                            return lists.offer(near);
                          });
    if (budget != 0) lists.write(out);
    return budget != 0;
  };
  return with_dim(out.sites->dim, [&](auto dim) HWY_ATTR {
    return out.sites->is_double ? search_in(out.sites->doubles, dim)
                                : search_in(out.sites->floats, dim);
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
