// Balls that move, spin and collide among static obstacles.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <vector>

#include "abut/buffer.h"
#include "abut/tree.h"

namespace abut {

inline constexpr int kMaxWorldDim = 32;
inline constexpr std::size_t kMaxBalls = 100'000'000;

/// The numbers in a ball's spin.
constexpr int spin_size(int dim) { return dim == 3 ? 3 : dim == 2 ? 1 : 0; }

struct WorldOptions {
  std::vector<double> lo, hi;     ///< the bounds, which may be infinite
  std::vector<double> gravity{};  ///< none if empty
  double wall_friction = 0;
};

/// One number for all rows, or an array.
class PerRow {
 public:
  PerRow(double value) : value_(value), is_single_(true) {}
  template <std::convertible_to<Numbers> Range>
  PerRow(const Range& values) : values_(values) {}

  bool is_single() const { return is_single_; }
  std::size_t size() const { return values_.size(); }
  double operator[](std::size_t index) const { return is_single_ ? value_ : values_[index]; }

 private:
  Numbers values_;
  double value_ = 0;
  bool is_single_ = false;
};

struct BallOptions {
  PerRow velocities = 0.0;    ///< (N, D)
  PerRow masses = Numbers();  ///< empty for unit density
  PerRow restitution = 0.5;
  PerRow friction = 0.5;
};

/// One row a ball, in the order of addition. The arrays are live until the next add or remove, and
/// stale but valid after it for as long as `owner` is held.
struct BallArrays {
  std::span<double> positions, velocities, spins, forces;
  std::span<const std::int64_t> ids;
  std::span<const double> radii, masses;
  std::shared_ptr<const void> owner;
};

struct ContactList {
  Buffer<std::array<std::int64_t, 2>> ids;  ///< sorted; a ball, and a later ball or an obstacle
  Buffer<double> impulses;                  ///< (K, D), on the first
};

/// What touched in the last step.
struct WorldContacts {
  ContactList ball_ball, ball_rect, ball_circle, ball_other;
  Buffer<double> wall_impulses;  ///< (D, 2): the normal impulse on each bound
};

/// A run has the same bytes on any thread count and CPU. Calls from several threads take turns, and
/// one that refuses its input leaves the world as it was.
class World {
 public:
  explicit World(const WorldOptions& options);
  World(World&& other) noexcept;
  World& operator=(World&& other) noexcept;
  ~World();

  /// Balls and obstacles each count their ids from 0, and never reuse one.
  Buffer<std::int64_t> add_balls(const Balls& balls, const BallOptions& options = {});
  /// Each triangle of a mesh is an obstacle.
  Buffer<std::int64_t> add_obstacles(const Operand& geometry, PerRow friction = 0.5);
  void remove_balls(std::span<const std::int64_t> ids);
  void remove_obstacles(std::span<const std::int64_t> ids);

  void step(double dt, std::size_t steps = 1);

  int dim() const;
  double time() const;
  WorldOptions options() const;
  BallArrays balls();
  WorldContacts contacts() const;

  /// Replaces the file whole or not at all. A loaded world goes on bit for bit like the saved one.
  void save(const std::filesystem::path& path) const;
  static World load(const std::filesystem::path& path);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace abut
