// The broad phase of a step: which balls and obstacles may meet, in zones that threads can share
// out.
//
// Balls are numbered by their place in the tree. Each zone but the last is a range of places, with
// the pairs inside it. The last is the seam, with the pairs that join two ranges.
#pragma once

#include <vector>

#include "abut/pairs.h"
#include "parallel/loops.h"
#include "parallel/prefetch.h"
#include "tree/walk.h"

namespace abut {

/// A ball's neighbours are a chain of these.
struct Link {
  std::int32_t other;  ///< a place, or the complement (~) of an obstacle's row
  std::int32_t next;   ///< -1 at the end
};

class Neighbours {
 public:
  struct alignas(128) Zone {
    std::int32_t begin = 0, end = 0;
    Buffer<Pair> pairs;
    Buffer<Pair> obstacle_pairs;  ///< (place, obstacle's row), for balls of any zone

   private:
    friend class Neighbours;
    std::size_t first_group_ = 0, end_group_ = 0, first_link_ = 0;
    Walk walk_;
    Buffer<Match> matches_;
    Buffer<Pair> crossing_;
  };

  /// Finds the `swept` balls that touch, or come within `margin` of one of `obstacles`, whose rows
  /// count from `first_obstacle`.
  void find(const Balls& swept, const std::shared_ptr<const Bvh>& obstacles,
            std::int32_t first_obstacle, double margin);

  std::span<const Zone> zones() const { return {zones_.data(), zone_count_}; }
  std::size_t seam() const { return zone_count_ - 1; }
  std::int32_t row_at(std::int32_t place) const { return rows_[place]; }
  const Bvh& tree() const { return *tree_; }

  /// Calls `body(zone's index)` for all ranges on threads, and for the seam too if `with_seam`.
  template <class Body>
  void for_each_zone(const Body& body, bool with_seam = false) const {
    if (!with_seam) return parallel_for(seam(), body, seam() > 1);
    parallel_for(zone_count_, [&](std::size_t i) { body((i + seam()) % zone_count_); }, seam() > 1);
  }

  bool has_obstacle(std::int32_t place) const {
    return first_link_[place] >= 0 &&
           static_cast<std::size_t>(first_link_[place]) >= first_obstacle_link_;
  }
  [[gnu::always_inline]] void prefetch_links(const Zone& zone) const {
    prefetch(first_link_.data() + zone.begin, zone.end - zone.begin);
    prefetch(links_.data() + zone.first_link_, 2 * zone.pairs.size());
  }

  /// Obstacles come first. Stops when `visit` returns false.
  template <class Visit>
  void for_each_neighbour(std::int32_t place, const Visit& visit) const {
    for (std::int32_t i = first_link_[place]; i >= 0 && visit(links_[i].other);) i = links_[i].next;
  }

 private:
  void divide();
  void run_task(Zone& zone, const Search& search, std::size_t task, Buffer<Pair>& out);
  void search_zone(std::size_t index, const Search& among, const Search* against);
  void link_all(std::int32_t first_obstacle);

  std::shared_ptr<Bvh> tree_ = std::make_shared<Bvh>();
  BuildMemory build_memory_;
  Buffer<std::int32_t> rows_;
  std::vector<Zone> zones_;
  std::size_t zone_count_ = 0;
  std::size_t most_pairs_ = 0;
  Buffer<std::int32_t> first_link_;
  Buffer<Link> links_;
  std::size_t first_obstacle_link_ = 0;
};

}  // namespace abut
