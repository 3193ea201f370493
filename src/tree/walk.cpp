#include "tree/walk.h"

#include "geometry/dispatch.h"
#include "geometry/element.h"
#include "tree/filter.h"

namespace abut {
namespace {

constexpr std::int32_t kBatchNumbers = 1536;  // packets times axes

// The exact test rounds, and its squares can underflow or overflow.
double reach_of(const Sides& sides, double within) {
  if (is_box_overlap(*sides.own, *sides.other, within)) return 0;
  return within > kMaxRadius ? kInfinity : within * (1 + 0x1p-48) + 1e-150;
}

template <class D>
bool touch(const double* a, const double* b, D dim) {
  bool all = true;
  for (int k = 0; k < dim; ++k) all &= scalar::overlap(a[k], a[dim + k], b[k], b[dim + k]);
  return all;
}

}  // namespace

void Walk::start(const Search& search, std::size_t task) {
  search_ = &search;
  const Bvh* const a = search.a.get();
  if (search.probed) {
    const bool swapped = search.b->size() < a->size();
    sides_ = {swapped ? search.b.get() : a, swapped ? a : search.b.get(), 0, false, swapped, false};
    block_ = 0;
    end_block_ = 1;
    return;
  }
  const bool one_set = task < search.own_tasks();
  const Bvh* const b = one_set ? a : search.second();
  if (!one_set) task -= search.own_tasks();
  const bool swapped = task >= a->groups.size();
  const Bvh& own = swapped ? *b : *a;
  const std::size_t group = swapped ? task - a->groups.size() : task;
  sides_ = {&own, swapped ? a : b, own.nodes[own.groups[group]].begin, one_set, swapped, !search.b};
  reach_ = reach_of(sides_, search.within);
  std::tie(block_, end_block_) = own.blocks_of_group(group);
  next_partner_ = 0;
  region_.assign_size(2 * static_cast<std::size_t>(own.dim));
  find_near_blocks(own.groups[group]);
  if (near_.empty()) block_ = end_block_;
}

void Walk::find_near_blocks(std::size_t node) {
  const Bvh& other = *sides_.other;
  grow(sides_.own->bounds(node), other.dim, reach_, region_.data());
  near_.clear();
  with_dim(other.dim, [&](auto dim) {
    for (std::size_t i = 0; i < other.nodes.size();) {
      const Node& visited = other.nodes[i];
      const bool touches = touch(region_.data(), other.bounds(i), dim);
      const bool is_block = visited.size() <= kBlockSize;
      if (touches && is_block) near_.push_back(visited.block);
      i += touches && !is_block ? 1 : visited.extent;
    }
    near_bounds_.reshape(2 * dim, near_.size());
    for (std::size_t i = 0; i < near_.size(); ++i) {
      const double* const bounds = other.bounds(other.blocks[near_[i]].node);
      for (int k = 0; k < 2 * dim; ++k) near_bounds_[k][i] = bounds[k];
    }
  });
}

void Walk::find_partners() {
  const Block& block = sides_.own->blocks[block_];
  const int dim = sides_.own->dim;
  grow(sides_.own->bounds(block.node), dim, reach_, region_.data());
  partners_.assign_size(near_.size() + kPacketSize);
  const std::size_t touching =
      select_touching(near_bounds_, near_.size(), dim, region_.data(), partners_.data());
  std::size_t kept = 0;
  for (std::size_t i = 0; i < touching; ++i) {
    const std::int32_t partner = near_[partners_[i]];
    const double girth = sides_.other->blocks[partner].girth;
    const bool wins_tie = sides_.one_set ? block_ < partner : !sides_.swapped;
    partners_[kept] = partner;
    kept += static_cast<std::size_t>(wins_tie ? block.girth <= girth : block.girth < girth);
  }
  partners_.resize(kept);
}

void Walk::filter_batch(Buffer<Match>& matches) {
  const std::size_t first = next_partner_;
  if (first == 0) find_partners();
  const Block* const blocks = sides_.other->blocks.data();
  for (std::int32_t size = 0; size < kBatchNumbers && next_partner_ < partners_.size();) {
    const Block* const partner = blocks + partners_[next_partner_++];
    size += (partner[1].first_packet - partner->first_packet) * sides_.own->dim;
  }

  filter({.sides = sides_,
          .within = search_->within,
          .reach = reach_,
          .block = block_,
          .region = region_.data(),
          .with_itself = sides_.one_set && first == 0,
          .partners = {partners_.data() + first, next_partner_ - first}},
         matches, doubtful_);
  if (next_partner_ == partners_.size()) {
    ++block_;
    next_partner_ = 0;
  }
}

std::size_t Walk::advance(Buffer<Match>& matches) {
  const std::size_t earlier = matches.size();
  doubtful_.clear();
  if (const auto& probed = search_->probed) {
    for (const Match& match : *probed) {
      doubtful_.push_back(doubtful_.size());
      matches.push_back(match);
    }
    ++block_;
  } else {
    filter_batch(matches);
  }
  const std::span<Match> found(matches.data() + earlier, matches.size() - earlier);
  search_->test->narrow(sides_, search_->within, found, doubtful_);
  return pairs_in(found);
}

}  // namespace abut
