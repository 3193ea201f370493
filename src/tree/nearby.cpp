#include "tree/nearby.h"

#include <bit>
#include <utility>

#include "geometry/dispatch.h"
#include "geometry/element.h"
#include "parallel/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tree/nearby.cpp"
#include <hwy/foreach_target.h>

#include "geometry/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace abut::HWY_NAMESPACE {
namespace {

template <class T, class D>
class Searcher {
  using Doubles = CappedTag<double, 8>;

 public:
  Searcher(const Bvh& tree, const Columns<T>& columns, D dim, const NearbySearch::Request& request)
      : tree_(tree), columns_(columns), dim_(dim), query_(request.corners), request_(request) {
    set_reach(request.reach);
  }

  HWY_FLATTEN void run(Buffer<NearbySearch::Waiting>& waiting) {
    waiting.clear();
    for (NearbySearch::Waiting next{gap_to(0), 0};;) {
      const Node& node = tree_.nodes[next.node];
      if (next.squared <= limit_ && node.size() > kBlockSize) {
        const std::size_t right = tree_.right_child(next.node);
        const NearbySearch::Waiting both[2] = {{gap_to(next.node + 1), next.node + 1},
                                               {gap_to(right), right}};
        const int first = both[1].squared < both[0].squared ? 1 : 0;
        if (both[0].squared != both[1].squared || !left_child_suffices(next.node))
          waiting.push_back(both[1 - first]);
        next = both[first];
        continue;
      }
      if (next.squared <= limit_) search_block(node.block);
      if (waiting.empty()) return;
      next = waiting.end()[-1];
      waiting.resize(waiting.size() - 1);
    }
  }

 private:
  bool left_child_suffices(std::size_t node) const {
    const double* const box = tree_.bounds(node);
    return tree_.kind == Kind::kPoints && tree_.keeps_order_of_equals &&
           std::cmp_greater_equal(tree_.nodes[node + 1].size(), request_.most_alike) &&
           std::equal(box, box + dim_, box + dim_);
  }

  // What overlaps the query's core may be at any depth.
  void set_reach(double reach) {
    reach_ = (reach + request_.radius) + (std::abs(reach) + request_.radius) * 1e-14 + 1e-150;
    limit_ = reach == NearbySearch::kStop ? -1 : reach_ > 0 ? reach_ * reach_ : 0;
  }

  double gap_to(std::size_t node) const {
    const double* const box = &tree_.node_bounds[node * 2 * dim_];
    double squared = 0;
    for (int k = 0; k < dim_; ++k)
      squared = scalar::add_square(squared,
                                   scalar::gap(box[k], box[dim_ + k], query_[k], query_[dim_ + k]));
    return squared;
  }

  template <class U>
  HWY_INLINE VFromD<Doubles> gaps_to(const Columns<U>& boxes, int upper, std::size_t first) const {
    const Doubles d;
    auto squared = Zero(d);
    for (int k = 0; k < dim_; ++k) {
      squared = add_square(
          squared, gap(load_doubles(d, boxes[k] + first), load_doubles(d, boxes[upper + k] + first),
                       Set(d, query_[k]), Set(d, query_[dim_ + k])));
    }
    return squared;
  }

  void search_block(std::int32_t block) {
    const Doubles d;
    const std::int32_t first = tree_.blocks[block].first_packet;
    const std::int32_t count = tree_.blocks[block + 1].first_packet - first;
    HWY_ALIGN double gaps[kBlockSize + 8];
    auto least = Set(d, HUGE_VAL);
    for (std::int32_t i = 0; i < count; i += Lanes(d)) {
      const auto squared = IfThenElse(
          FirstN(d, count - i), gaps_to(tree_.packet_bounds, dim_, first + i), Set(d, HUGE_VAL));
      Store(squared, d, gaps + i);
      least = Min(least, squared);
    }
    const double smallest = GetLane(MinOfLanes(d, least));
    // The nearest packets go first, and usually rule out most of the others.
    for (const bool is_first : {true, false}) {
      for (std::int32_t i = 0; i < count && smallest <= limit_; i += Lanes(d)) {
        const auto squared = Load(d, gaps + i);
        const auto wanted = is_first ? squared == Set(d, smallest)
                                     : And(squared > Set(d, smallest), squared <= Set(d, limit_));
        for (std::uint32_t bits = bits_of(d, And(wanted, FirstN(d, count - i))); bits != 0;
             bits &= bits - 1) {
          const std::int32_t packet = i + std::countr_zero(bits);
          if (!(gaps[packet] <= limit_)) continue;
          request_.wants_packets ? set_reach(request_.visit(first + packet, gaps[packet]))
                                 : search_packet(first + packet);
        }
      }
    }
  }

  void search_packet(std::int32_t packet) {
    const Doubles d;
    const std::size_t first = tree_.packet_start[packet];
    HWY_ALIGN double gaps[kPacketSize];
    std::uint32_t bits = 0;
    const bool has_radii = tree_.kind == Kind::kBalls;
    for (std::size_t i = 0; i < kPacketSize; i += Lanes(d)) {
      const auto squared = gaps_to(columns_, tree_.first_upper_field(), first + i);
      Store(squared, d, gaps + i);
      auto limit = Set(d, limit_);
      if (has_radii) {
        limit = ZeroIfNegative(Set(d, reach_) +
                               LoadU(d, tree_.radii[0] + first + i) * Set(d, 1 + 1e-14));
        limit = limit * limit;
      }
      bits |= bits_of(d, squared <= limit) << i;
    }
    for (bits &= (1U << (tree_.packet_start[packet + 1] - first)) - 1; bits != 0;
         bits &= bits - 1) {
      const int lane = std::countr_zero(bits);
      if (has_radii || gaps[lane] <= limit_) set_reach(request_.visit(first + lane, gaps[lane]));
    }
  }

  const Bvh& tree_;
  const Columns<T>& columns_;
  D dim_;
  const double* query_;
  NearbySearch::Request request_;
  double reach_ = 0, limit_ = 0;
};

void search_nearby(const Bvh& tree, const NearbySearch::Request& request,
                   Buffer<NearbySearch::Waiting>& waiting) {
  with_dim(tree.dim, [&](auto dim) HWY_ATTR {
    tree.is_double ? Searcher(tree, tree.doubles, dim, request).run(waiting)
                   : Searcher(tree, tree.floats, dim, request).run(waiting);
  });
}

}  // namespace
}  // namespace abut::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace abut {

HWY_EXPORT(search_nearby);

void NearbySearch::search(const Request& request) {
  if (tree_.size() != 0) HWY_DYNAMIC_DISPATCH(search_nearby)(tree_, request, waiting_);
}

}  // namespace abut
#endif
