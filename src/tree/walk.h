// The one walk behind every search: it finds the blocks that touch, filters them, and hands the
// matches to an exact test.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "tree/exact.h"
#include "tree/matches.h"

namespace abut {

/// What to look for. It has a task for each group of `a`, then of `b`; or in one set with
/// `images`, as if those were `b`, after its own.
struct Search {
  std::shared_ptr<const Bvh> a;
  std::shared_ptr<const Bvh> b;  ///< null for the pairs within `a`
  double within = 0;
  const ExactTest* test = &element_test();
  std::shared_ptr<const void> test_owner{};
  std::shared_ptr<const Bvh> images{};  ///< more of the one set, which meet only `a`
  /// If the smaller set has probed the larger, all that may be pairs. They are then the one task.
  std::optional<Buffer<Match>> probed{};

  std::size_t own_tasks() const { return b ? 0 : a->groups.size(); }
  const Bvh* second() const { return b ? b.get() : images.get(); }
  std::size_t tasks() const {
    if (probed) return 1;
    return own_tasks() + (second() != nullptr ? a->groups.size() + second()->groups.size() : 0);
  }
  bool is_worth_threads() const { return a->size() + (b ? b->size() : 0) > kWorthThreads; }
};

/// One task, which can stop after any batch. It reuses its memory from task to task.
///
/// Of two blocks that touch, the smaller one's task finds their pairs: its frame is the more
/// precise, and one huge element then costs each other block a single packet.
class Walk {
 public:
  void start(const Search& search, std::size_t task);
  bool done() const { return block_ == end_block_; }
  const Sides& sides() const { return sides_; }

  /// Appends the matches of the next batch, whose size is bounded. Returns how many pairs they are.
  std::size_t advance(Buffer<Match>& matches);

 private:
  void find_near_blocks(std::size_t node);
  void find_partners();
  void filter_batch(Buffer<Match>& matches);

  const Search* search_ = nullptr;
  Sides sides_{};
  double reach_ = 0;
  std::int32_t block_ = 0;
  std::int32_t end_block_ = 0;
  std::size_t next_partner_ = 0;  // 0 until a block's first batch
  Buffer<double> region_;
  Buffer<std::int32_t> near_;  // the other tree's blocks that touch the group
  Columns<double> near_bounds_;
  Buffer<std::int32_t> partners_;  // those that the current block is to search
  Buffer<std::uint32_t> doubtful_;
};

}  // namespace abut
