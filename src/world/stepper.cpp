#include "world/stepper.h"

#include <stdexcept>
#include <string>

#include "parallel/interrupt.h"
#include "world/guard.h"

namespace abut {
namespace {

constexpr std::size_t kChunk = 4096;
// A swept ball is wider than its path, for what an impact or the solver may make of that.
constexpr double kSkin = 0.03;
constexpr double kSweep = 0.75;
// A step is taken in parts until the usual move, and the usual fall, is this share of a radius.
constexpr double kLongestMove = 1.5;
constexpr double kLongestFall = 0.01;
constexpr double kMostParts = 64;
constexpr double kFastest = 1e12;  // radii in a step

[[noreturn]] void refuse_state(const Scene& scene, double dt) {
  const BallTable& balls = *scene.balls;
  for (std::size_t row = 0; row < balls.size(); ++row) {
    const auto require = [&](const char* name, const Buffer<double>& column, double most) {
      const std::size_t width = column.size() / balls.size();
      for (const double value : std::span(column).subspan(row * width, width)) {
        if (std::abs(value) <= most) continue;
        throw std::invalid_argument(std::string(name) + ": ball " + std::to_string(balls.ids[row]) +
                                    " (row " + std::to_string(row) + ") has " +
                                    (std::isnan(value)   ? "a NaN"
                                     : std::isinf(value) ? "an infinite value"
                                                         : "too large a value"));
      }
    };
    const double fastest = kFastest * balls.radii[row] / dt / kMaxWorldDim;
    require("positions", balls.positions, 1e100);
    require("velocities", balls.velocities, fastest);
    require("spins", balls.spins, fastest / balls.radii[row]);
    require("forces", balls.forces, fastest / dt * balls.masses[row]);
  }
  throw std::invalid_argument("dt is too long: a ball would move over 1e12 radii in a step");
}

}  // namespace

void Stepper::index_loads() {
  const LoadTable& loads = step_.scene->loads;
  step_.supports.assign_size(step_.scene->balls->size());
  std::ranges::fill(step_.supports, Support{});
  step_.next_load.assign_size(loads.size());
  for (std::size_t i = 0; i < loads.size(); ++i) {
    step_.next_load[i] = std::exchange(step_.supports[loads.owners[i]].first, i);
    for (const Partner ball : {loads.owners[i], loads.partners[i]}) {
      if (ball < 0) continue;
      float& largest = step_.supports[ball].largest;
      largest = std::max(largest, loads.forces[i * (step_.scene->dim + 1)]);
    }
  }
}

// Bad state makes the total move NaN.
template <int kDim>
Stepper::Totals Stepper::launch(std::size_t begin, std::size_t end, double longest_sweep,
                                Dim<kDim> dim) {
  using Vector = Vec<kDim>;
  const BallTable& balls = *step_.scene->balls;
  const Vector gravity = Vector::load(dim, step_.scene->gravity.data());
  const double dt = step_.dt;
  Totals totals;
  bool valid = true;
  for (std::size_t row = begin; row < end; ++row) {
    const Vector position = Vector::load(dim, &balls.positions[row * dim]);
    const Vector velocity = Vector::load(dim, &balls.velocities[row * dim]);
    const Vector pull =
        gravity + Vector::load(dim, &balls.forces[row * dim]) * (1 / balls.masses[row]);
    const double radius = balls.radii[row];
    // A ball that bears a load is expected to stay up. The solver gives it its pull.
    const Vector acceleration = pull * (step_.supports[row].largest > 0 ? 0 : 1);
    Flight<kDim>(step_.flights, row, dim).launch(position, velocity, acceleration, radius);

    const Vector move = (velocity + acceleration * (dt / 2)) * dt;
    const double moved = dot(move, move);
    const double bend = dot(pull, pull) * (dt * dt * dt * dt);
    const double length = std::sqrt(moved);
    const double sweep = scalar::Min(length, longest_sweep);
    (position + move * (length > sweep ? sweep / length / 2 : 0.5))
        .store(&swept_centres_[row * dim]);
    swept_radii_[row] = radius * (1 + kSkin) + kSweep * sweep;
    totals = {totals.radius + radius, totals.move + moved, totals.bend + bend};

    double turned = 0;
    for (int k = 0; k < spin_size(kDim); ++k)
      turned += std::abs(balls.spins[row * spin_size(kDim) + k]);
    const double limit = kFastest * radius;
    valid &= (moved + bend <= limit * limit) & (turned * dt <= kFastest) &
             (dot(position, position) <= 1e202);
  }
  if (!valid) totals.move = NAN;
  return totals;
}

Stepper::Totals Stepper::launch(double dt, double longest_sweep) {
  const Scene& scene = *step_.scene;
  const std::size_t count = scene.balls->size();
  step_.dt = dt;
  step_.flight_memory.assign_size(count * Flight<0>::size(scene.dim));
  step_.flights = step_.flight_memory.data();
  swept_centres_.assign_size(count * scene.dim);
  swept_radii_.assign_size(count);
  totals_.assign_size(chunk_count(count, kChunk));
  parallel_chunks(count, kChunk, [&](std::size_t begin, std::size_t end) {
    totals_[begin / kChunk] =
        with_dim(scene.dim, [&](auto dim) { return launch(begin, end, longest_sweep, dim); });
  });
  Totals mean;
  for (const Totals& part : totals_) {
    mean = {mean.radius + part.radius, mean.move + part.move, mean.bend + part.bend};
  }
  if (std::isnan(mean.move)) refuse_state(scene, dt);
  const auto size = static_cast<double>(count);
  return {mean.radius / size, std::sqrt(mean.move / size), std::sqrt(mean.bend / size)};
}

template <int kDim>
void Stepper::land(Dim<kDim> dim) {
  const double dt = step_.dt;
  if (step_.statics.tree()) {
    step_.neighbours.for_each_zone([&](std::size_t index) {
      const Neighbours::Zone& zone = step_.neighbours.zones()[index];
      for (std::int32_t place = zone.begin; place < zone.end; ++place) {
        const Status status = step_.statuses[place];
        const bool is_undisturbed = status.hits == 0 && !status.engaged && !step_.sweeps_cut;
        if (is_undisturbed && !step_.neighbours.has_obstacle(place)) continue;
        const Flight<kDim> flight = step_.flight_at(place, dim);
        flight.restart(dt, slide(step_, place, flight.position_at(dt)), flight.velocity_at(dt));
      }
    });
  }
  BallTable& balls = *step_.scene->balls;
  parallel_chunks(balls.size(), kChunk, [&](std::size_t begin, std::size_t end) {
    const Vec<kDim> lower(dim, [&](int k) { return step_.statics.lower_bound(k); });
    const Vec<kDim> upper(dim, [&](int k) { return step_.statics.upper_bound(k); });
    for (std::size_t row = begin; row < end; ++row) {
      const Flight<kDim> flight(step_.flights, row, dim);
      const Vec<kDim> position = flight.position_at(dt);
      const double radius = flight.radius();
      flight.velocity_at(dt).store(&balls.velocities[row * dim]);
      Vec<kDim>(dim, [&](int k) {
        return scalar::Max(scalar::Min(position[k], upper[k] - radius), lower[k] + radius);
      }).store(&balls.positions[row * dim]);
    }
  });
}

void Stepper::advance(double dt) {
  const InterruptScope whole_steps_only(nullptr);
  Scene& scene = *step_.scene;
  if (statics_stale_) step_.statics.rebuild(scene);
  if (supports_stale_) index_loads();
  statics_stale_ = supports_stale_ = false;

  const bool is_empty = scene.balls->size() == 0;
  const double last_dt = step_.dt;
  Totals usual{1, 0, 0};
  try {
    if (!is_empty) usual = launch(dt, kInfinity);
  } catch (...) {
    step_.dt = last_dt;  // the last step's impulses are in its units
    throw;
  }
  has_touches_ = false;
  resize(scene.touches, scene.dim, 0);
  const double wanted = std::max(usual.move / (kLongestMove * usual.radius),
                                 std::sqrt(usual.bend / (kLongestFall * usual.radius)));
  const int parts = is_empty ? 0 : static_cast<int>(std::clamp(std::ceil(wanted), 1.0, kMostParts));
  step_.sweeps_cut = wanted > kMostParts;
  step_.mean_radius = usual.radius;
  const double longest_sweep = step_.sweeps_cut ? 4 * usual.radius : kInfinity;
  for (int part = 0; part < parts; ++part) {
    flush_touches();
    if (parts > 1) usual = launch(dt / parts, longest_sweep);
    step_.margin = usual.radius / 4 + std::min(usual.move, usual.radius);
    step_.neighbours.find(Balls({swept_centres_, scene.dim}, swept_radii_), step_.statics.tree(),
                          scene.wall_count(), step_.margin);
    impacts_.run(step_);
    solver_.run(step_);
    with_dim(scene.dim, [&](auto dim) { land(dim); });
    has_touches_ = true;
  }
  scene.time += dt;
}

void Stepper::flush_touches() {
  if (!std::exchange(has_touches_, false)) return;
  Scene& scene = *step_.scene;
  const auto append = [&](const TouchLog& log) {
    TouchTable& touches = scene.touches;
    std::size_t row = touches.size();
    resize(touches, scene.dim, row + log.rows.size());
    std::ranges::copy(log.impulses, touches.impulses.end() - log.impulses.size());
    for (const auto [ball, partner] : log.rows) {
      touches.kinds[row] = partner >= 0 ? Touched::kBall : scene.obstacles.kinds[~partner];
      touches.ids[2 * row] = scene.balls->ids[ball];
      touches.ids[2 * row + 1] =
          partner >= 0 ? scene.balls->ids[partner] : scene.obstacles.ids[~partner];
      ++row;
    }
  };
  for (std::size_t zone = 0; zone <= step_.neighbours.seam(); ++zone) append(step_.logs[zone]);
  solver_log_.rows.clear();
  solver_log_.impulses.clear();
  solver_.report(step_, solver_log_);
  append(solver_log_);
}

}  // namespace abut
