// Runs a search's tasks on threads, and gives out their matches in the tasks' order.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tree/walk.h"

namespace abut {

/// Each round holds a bounded number of matches, however many pairs there are.
class Rounds {
 public:
  explicit Rounds(Search search) : search_(std::move(search)) {}
  Rounds(const Rounds&) = delete;
  Rounds& operator=(const Rounds&) = delete;
  ~Rounds() = default;

  bool done() const { return given_ == search_.tasks(); }
  /// The share of the tasks whose matches have been given out, counting one that has begun.
  double progress() const;
  /// The runs stay valid until the next call. If it throws, nothing is lost.
  std::span<const Run> next();

 private:
  struct Mark {
    std::size_t matches, pairs;
  };
  // Two threads must not share a cache line.
  struct alignas(128) Slot {
    bool started = false;
    Walk walk;
    Buffer<Match> matches;
    Buffer<Mark> marks;  // where each run ends, and its pairs
  };

  void fill(Slot& slot, std::size_t task);
  void give_out(Slot& slot);

  Search search_;
  std::size_t given_ = 0;
  std::vector<Slot> slots_;  // a ring that starts at task `given_`
  Buffer<Run> runs_;
};

/// Stores no matches. It may stop early once the count is above `limit`.
std::uint64_t count(const Search& search, std::uint64_t limit = UINT64_MAX);

}  // namespace abut
