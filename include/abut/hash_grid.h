// Touching pairs in a scene that is edited a little at a time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "abut/buffer.h"
#include "abut/geometry.h"

namespace abut {

using IdPair = std::array<std::int64_t, 2>;

struct HashGridOptions {
  int dim = 3;  ///< up to 3
  double within = 0;
  double hierarchy_factor = 2;            ///< between the cell spans of two levels
  double min_density = 8;                 ///< the fewest cells that a level keeps for each body
  std::size_t activation_threshold = 32;  ///< up to this many bodies are tested pairwise
};

struct GridLevel {
  double span;  ///< above the longest edge, `within` included, of each of its bodies
  std::size_t bodies, cells;
};

struct PairChanges {
  Buffer<IdPair> began, ended;
};

/// A hierarchical hash grid with its own copy of its points, balls and boxes. An edit takes
/// amortised constant time, and one that is refused changes nothing, for its whole batch. Calls
/// from several threads take turns.
class HashGrid {
 public:
  explicit HashGrid(const HashGridOptions& options = {});
  HashGrid(HashGrid&& other) noexcept;
  HashGrid& operator=(HashGrid&& other) noexcept;
  ~HashGrid();

  /// Ids count from 0 and are never reused.
  Buffer<std::int64_t> insert(const Geometry& a);
  /// A body may change its size and its kind too.
  void move(std::span<const std::int64_t> ids, const Geometry& a);
  void remove(std::span<const std::int64_t> ids);

  /// The smaller id comes first.
  Buffer<IdPair> pairs() const;
  /// (row of `a`, id).
  Buffer<IdPair> query(const Geometry& a) const;
  /// The net difference since the last call, at a cost that follows what was edited.
  PairChanges changes();

  std::size_t size() const;
  /// Finest first.
  std::vector<GridLevel> levels() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace abut
