// A ball's path through a step: a parabola, which each impact starts afresh.
#pragma once

#include <cmath>
#include <cstdint>

#include "parallel/prefetch.h"
#include "world/vec.h"

namespace abut {

/// As shares of a radius: a gap that counts as touching, and a move too small to count.
inline constexpr double kTouching = 1e-9;
inline constexpr double kUnmoved = 1e-12;

/// A view of one ball's numbers, which in 2D fill one cache line.
template <int kDim>
class Flight {
 public:
  using Vector = Vec<kDim>;
  static constexpr std::size_t size(int dim) { return (3 * dim + 2 + 3) / 4 * 4; }

  Flight(double* all, std::size_t row, Dim<kDim> dim)
      : numbers_(all + row * size(dim)), dim_(dim) {}

  [[gnu::always_inline]] void prefetch() const { abut::prefetch(numbers_, size(dim_)); }

  double radius() const { return numbers_[3 * dim_]; }
  /// The time of the last impact, at which the ball has `position` and `velocity`.
  double since() const { return numbers_[3 * dim_ + 1]; }
  Vector position() const { return Vector::load(dim_, numbers_); }
  Vector velocity() const { return Vector::load(dim_, numbers_ + dim_); }
  Vector acceleration() const { return Vector::load(dim_, numbers_ + 2 * dim_); }

  Vector velocity_at(double time) const { return velocity() + acceleration() * (time - since()); }
  Vector move(double from, double to) const { return velocity_at((from + to) / 2) * (to - from); }
  Vector position_at(double time) const { return position() + move(since(), time); }

  void restart(double time, const Vector& position, const Vector& velocity) const {
    position.store(numbers_);
    velocity.store(numbers_ + dim_);
    numbers_[3 * dim_ + 1] = time;
  }
  void launch(const Vector& position, const Vector& velocity, const Vector& acceleration,
              double radius) const {
    restart(0, position, velocity);
    acceleration.store(numbers_ + 2 * dim_);
    numbers_[3 * dim_] = radius;
  }

 private:
  double* numbers_;
  Dim<kDim> dim_;
};

/// The unit vector along `offset`, whose length is `length`. Coincident balls get one that depends
/// on `seed`, so that a heap of them does not stay in a line.
template <int kDim>
Vec<kDim> direction_of(const Vec<kDim>& offset, double length, std::uint64_t seed) {
  if (length > 0) [[likely]] {
    return offset * (1 / length);
  }
  const Vec<kDim> any(offset.dim, [&](int) {
    seed = (seed ^ seed >> 29) * 0x9E3779B97F4A7C15 + 1;
    return static_cast<double>(seed >> 40) - 0x1p23 + 0.5;
  });
  return any * (1 / std::sqrt(dot(any, any)));
}

}  // namespace abut
