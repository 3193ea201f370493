// Resting contacts as the solver's kernels take them: in float32, with lengths in mean radii and
// times in steps, and in batches within which no two contacts share a ball.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "abut/world.h"

namespace abut {

inline constexpr int kBatchSize = 16;

/// The floats of one body (see `impulse-inl.h`), padded to be loaded four at a time.
constexpr int body_size(int dim) { return (dim + spin_size(dim) + 3) / 4 * 4; }

/// Where each field of a batch starts. Spare lanes, like obstacles, name a body that never moves.
struct BatchFields {
  int dim;

  static constexpr int kBodyA = 0;  ///< an integer offset among the bodies' floats
  static constexpr int kBodyB = kBatchSize;
  static constexpr int kShareA = 2 * kBatchSize;
  static constexpr int kTarget = 3 * kBatchSize;  ///< the least speed at which they are to part
  static constexpr int kFriction = 4 * kBatchSize;
  static constexpr int kPush = 5 * kBatchSize;  ///< the normal impulse of one substep
  /// The sum of those. Before the first substep, the overlap to remove.
  static constexpr int kPushSum = 6 * kBatchSize;
  constexpr int normal(int axis) const { return (7 + axis) * kBatchSize; }
  constexpr int grip(int axis) const { return normal(dim + axis); }
  constexpr int grip_sum(int axis) const { return normal(2 * dim + axis); }
  constexpr int size() const { return normal(3 * dim); }
};

/// Arrays of `body_size` floats for each engaged ball.
struct BodyArrays {
  float* velocity;
  float* expected;  ///< what `velocity` was before this substep's contacts
  float* kick;      ///< the change in each substep that the ball's flight already has
  float* push;      ///< the rest of that change: the contacts' impulses, as they stand
  float* gained;    ///< the sum of `push`
  float* travel;    ///< the sum of `gained`
  float* shift;     ///< the move that removes overlap
};

/// Gives the bodies the impulses that the contacts start with, and their shifts.
void start_batches(std::span<float> batches, int dim, const BodyArrays& bodies);
/// One pass of sequential impulses.
void solve_batches(std::span<float> batches, int dim, float* velocities);
/// Ends a substep, unless it is the `first`, and starts the next, for the floats from `begin` to
/// `end`.
void advance_bodies(const BodyArrays& bodies, std::size_t begin, std::size_t end, bool first);

}  // namespace abut
