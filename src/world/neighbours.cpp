#include "world/neighbours.h"

#include <numeric>
#include <string>

#include "parallel/memory.h"

namespace abut {
namespace {

constexpr std::size_t kZoneBalls = 6400;  // their state stays in a core's own cache
constexpr std::size_t kMostZones = 32;    // more would put too many pairs in the seam
constexpr std::size_t kBytesForPair = 128;

}  // namespace

void Neighbours::divide() {
  const std::size_t count = tree_->size();
  // A power of two shares out evenly among the usual numbers of threads.
  const std::size_t ranges = std::min(kMostZones, std::bit_ceil(chunk_count(count, kZoneBalls)));
  zone_count_ = ranges + 1;
  if (zones_.size() < zone_count_) zones_.resize(zone_count_);
  std::size_t group = 0;
  std::int32_t place = 0;
  for (std::size_t i = 0; i < zone_count_; ++i) {
    Zone& zone = zones_[i];
    zone.begin = place;
    zone.first_group_ = group;
    for (; group < tree_->groups.size(); ++group) {
      const Node& node = tree_->nodes[tree_->groups[group]];
      if (static_cast<std::size_t>(node.begin + node.size() / 2) * ranges > count * (i + 1)) break;
      place = node.end;
    }
    zone.end = place;
    zone.end_group_ = group;
    zone.pairs.clear();
    zone.obstacle_pairs.clear();
    zone.crossing_.clear();
  }
}

void Neighbours::run_task(Zone& zone, const Search& search, std::size_t task, Buffer<Pair>& out) {
  for (zone.walk_.start(search, task); !zone.walk_.done();) {
    zone.matches_.clear();
    const std::size_t found = zone.walk_.advance(zone.matches_);
    out.resize(out.size() + found);
    write_rows({zone.walk_.sides(), zone.matches_, found}, out.end() - found);
    if (out.size() + zone.crossing_.size() > most_pairs_) {
      throw std::invalid_argument(
          "the balls overlap far too much to be simulated: there are over " +
          std::to_string(most_pairs_) + " contacts");
    }
  }
}

void Neighbours::search_zone(std::size_t index, const Search& among, const Search* against) {
  Zone& zone = zones_[index];
  for (std::size_t group = zone.first_group_; group < zone.end_group_; ++group) {
    std::size_t kept = zone.pairs.size();
    run_task(zone, among, group, zone.pairs);
    for (const Pair pair : std::span(zone.pairs).subspan(kept)) {
      pair[0] >= zone.begin&& pair[1] < zone.end ? void(zone.pairs[kept++] = pair)
                                                 : zone.crossing_.push_back(pair);
    }
    zone.pairs.resize(kept);
    if (against != nullptr) run_task(zone, *against, group, zone.obstacle_pairs);
  }
  if (against == nullptr) return;
  for (std::size_t task = tree_->groups.size() + index; task < against->tasks(); task += seam()) {
    run_task(zone, *against, task, zone.obstacle_pairs);
  }
}

void Neighbours::link_all(std::int32_t first_obstacle) {
  std::size_t total = 0;
  for (std::size_t i = 0; i < zone_count_; ++i) {
    zones_[i].first_link_ = std::exchange(total, total + 2 * zones_[i].pairs.size());
  }
  first_obstacle_link_ = total;
  for (const Zone& zone : zones()) total += zone.obstacle_pairs.size();
  if (total > links_.capacity()) {
    const std::size_t bytes = total <= INT32_MAX ? total / 2 * kBytesForPair : SIZE_MAX / 2;
    require_memory(bytes, "the contacts", "fewer balls, or less overlap");
  }
  links_.assign_size(total);
  first_link_.assign_size(tree_->size());

  const auto link = [first = first_link_.data(), links = links_.data()](
                        std::size_t index, std::int32_t place, std::int32_t other) {
    links[index] = {other, std::exchange(first[place], static_cast<std::int32_t>(index))};
  };
  const auto link_zone = [&](std::size_t i) {
    std::fill(first_link_.begin() + zones_[i].begin, first_link_.begin() + zones_[i].end, -1);
    std::size_t index = zones_[i].first_link_;
    for (const auto [a, b] : zones_[i].pairs) {
      link(index++, a, b);
      link(index++, b, a);
    }
  };
  for_each_zone(link_zone);
  link_zone(seam());
  std::size_t index = first_obstacle_link_;
  for (std::size_t i = 0; i < seam(); ++i) {
    for (auto& [place, obstacle] : zones_[i].obstacle_pairs) {
      obstacle += first_obstacle;
      link(index++, place, ~obstacle);
    }
  }
}

void Neighbours::find(const Balls& swept, const std::shared_ptr<const Bvh>& obstacles,
                      std::int32_t first_obstacle, double margin) {
  build(*tree_, swept, kLeafSize, "balls", build_memory_);
  divide();
  // With each place as its own row, the search reports places.
  rows_.clear();
  rows_.reserve(swept.size() + kPacketSize);
  rows_.resize(swept.size());
  rows_.swap(tree_->order);
  std::iota(tree_->order.begin(), tree_->order.end(), 0);

  most_pairs_ = (8'000'000 + 200 * swept.size()) / std::min<std::size_t>(seam(), 4);
  const Search among{tree_, nullptr};
  const Search against{tree_, obstacles, margin};
  for_each_zone([&](std::size_t i) { search_zone(i, among, obstacles ? &against : nullptr); });

  Buffer<Pair>& seam_pairs = zones_[seam()].pairs;
  for (std::size_t i = 0; i < seam(); ++i) {
    const Buffer<Pair>& crossing = zones_[i].crossing_;
    seam_pairs.resize(seam_pairs.size() + crossing.size());
    std::ranges::copy(crossing, seam_pairs.end() - crossing.size());
  }
  link_all(first_obstacle);
}

}  // namespace abut
