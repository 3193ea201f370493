// Each zone takes its events in the order of time. An event that depends on another zone freezes
// its balls, and so in turn those that they meet, and the seam takes all of those last.
#include "world/impacts.h"

#include <algorithm>

#include "world/guard.h"
#include "world/narrow.h"

namespace abut {
namespace scalar {
#include "world/impulse-inl.h"
}  // namespace scalar

namespace {

using Event = Impacts::Event;

// Lossy balls can collide without end in a finite time. After this many impacts they rest.
constexpr int kMostLossyHits = 6;
constexpr int kMostHits = 256;

constexpr auto kLater = [](const Event& a, const Event& b) { return a.time > b.time; };

template <int kDim>
class ZoneEvents {
  using Vector = Vec<kDim>;
  using Body = std::array<double, kAxes<kDim> + 3>;

 public:
  ZoneEvents(Step& step, std::size_t zone, Impacts::Queue& queue, Dim<kDim> dim)
      : step_(step),
        balls_(*step.scene->balls),
        zone_(step.neighbours.zones()[zone]),
        is_seam_(zone == step.neighbours.seam()),
        queue_(queue),
        log_(step.logs[zone]),
        dim_(dim) {}

  void start() {
    queue_.events.clear();
    queue_.deferred.clear();
    queue_.unsettled.clear();
    log_.rows.clear();
    log_.impulses.clear();
    select_meeting(step_, zone_.pairs, queue_.selected);
    if (queue_.selected.size() > zone_.pairs.size() / 32) step_.neighbours.prefetch_links(zone_);
    for (const std::int32_t i : queue_.selected) foresee_pair(zone_.pairs[i][0], zone_.pairs[i][1]);
    const Bvh& swept = step_.neighbours.tree();
    const auto is_near_wall = [&](const auto& lo, const auto& hi, double reach) {
      bool near = step_.sweeps_cut;
      step_.statics.for_each_wall(Vector(dim_, lo), Vector(dim_, hi), reach,
                                  [&](int) { near = true; });
      return near;
    };
    const auto& starts = swept.packet_start;
    for (std::size_t packet = std::ranges::lower_bound(starts, zone_.begin) - starts.begin();
         starts[packet] < zone_.end; ++packet) {
      const bool near_wall =
          is_near_wall([&](int k) { return swept.packet_bounds[k][packet]; },
                       [&](int k) { return swept.packet_bounds[dim_ + k][packet]; }, 0);
      if (!near_wall && !step_.statics.tree()) continue;
      for (std::int32_t place = starts[packet]; place < starts[packet + 1]; ++place) {
        const auto centre = [&](int k) { return swept.doubles[k][place]; };
        if (step_.neighbours.has_obstacle(place) ||
            (near_wall && is_near_wall(centre, centre, swept.radii[0][place]))) {
          foresee_statics(place);
        }
      }
    }
  }

  void take_over(const Impacts::Queue& other) {
    for (const Event& event : other.deferred) push(event);
    for (const std::int32_t place : other.unsettled) {
      step_.neighbours.for_each_neighbour(place, [&](std::int32_t neighbour) {
        if (neighbour >= 0) foresee_pair(place, neighbour);
        return true;
      });
    }
  }

  void drain() {
    while (!queue_.events.empty()) {
      std::ranges::pop_heap(queue_.events, kLater);
      const Event event = queue_.events.end()[-1];
      queue_.events.resize(queue_.events.size() - 1);
      Status& a = step_.statuses[event.a];
      Status no_ball;
      Status& b = event.b >= 0 ? step_.statuses[event.b] : no_ball;
      if (a.hits != event.hits_a || b.hits != event.hits_b) continue;
      if (!is_seam_ && (a.frozen || b.frozen)) {
        a.frozen = b.frozen = true;
        queue_.deferred.push_back(event);
      } else {
        event.b >= 0 ? meet<true>(event, a, b) : meet<false>(event, a, b);
      }
    }
  }

 private:
  void push(const Event& event) {
    queue_.events.push_back(event);
    std::ranges::push_heap(queue_.events, kLater);
  }

  void push(double time, std::int32_t a, std::int32_t b) {
    for (const std::int32_t place : {a, b >= 0 ? b : a}) {
      const std::size_t row = step_.neighbours.row_at(place);
      for (const auto* column : {&balls_.masses, &balls_.restitution, &balls_.friction})
        prefetch(&(*column)[row]);
    }
    push({time, a, b, step_.statuses[a].hits, b >= 0 ? step_.statuses[b].hits : std::uint16_t{0}});
  }

  // Paths are taken as their chords. That is exact for two balls under gravity alone, and elsewhere
  // it moves an impact by a trifle, but costs no energy.
  void foresee_pair(std::int32_t place_a, std::int32_t place_b) {
    const Flight<kDim> a = step_.flight_at(place_a, dim_);
    const Flight<kDim> b = step_.flight_at(place_b, dim_);
    const double from = std::max(a.since(), b.since());
    const Vector offset = b.position_at(from) - a.position_at(from);
    const Vector move = b.move(from, step_.dt) - a.move(from, step_.dt);
    const double radii = a.radius() + b.radius();
    const double excess = dot(offset, offset) - radii * radii;
    const double along = -dot(offset, move);
    const double moved = dot(move, move);
    const double touching = 2 * kTouching * radii * radii;
    if (excess - 2 * along > touching) [[likely]]
      return;
    const double discriminant = along * along - moved * excess;
    if (along > kUnmoved * radii * radii && discriminant > 0) {
      const double share = std::max(excess, 0.0) / (along + std::sqrt(discriminant));
      if (share <= 1) push(from + share * (step_.dt - from), place_a, place_b);
    } else if (excess - 2 * along + moved <= touching) {
      push(from, place_a, place_b);
    }
  }

  void foresee_statics(std::int32_t place) {
    const Flight<kDim> ball = step_.flight_at(place, dim_);
    const Vector from = ball.position();
    const Vector move = ball.move(ball.since(), step_.dt);
    const double reach = ball.radius() * (1 + kTouching);
    step_.for_each_static(place, from, from + move, reach, [&](std::int32_t obstacle) {
      const Approach<kDim> found = step_.statics.approach(obstacle, from, move, ball.radius());
      const double last_gap = found.gap - dot(found.normal, move) * (1 - found.share);
      if (found.hits) {
        push(ball.since() + found.share * (step_.dt - ball.since()), place, ~obstacle);
      } else if (std::max(found.gap, last_gap) <= kTouching * ball.radius()) {
        step_.statuses[place].engaged = true;
      }
    });
  }

  void foresee_all(std::int32_t place, std::int32_t just_met) {
    bool crosses = false;
    step_.neighbours.for_each_neighbour(place, [&](std::int32_t other) {
      if (other < 0 || other == just_met) return true;
      is_seam_ || (other >= zone_.begin && other < zone_.end) ? foresee_pair(place, other)
                                                              : void(crosses = true);
      return true;
    });
    if (crosses) {
      step_.statuses[place].frozen = true;
      queue_.unsettled.push_back(place);
    }
    foresee_statics(place);
  }

  void load(Body& body, std::size_t row, double time, bool with_spin) const {
    const Flight<kDim> flight(step_.flights, row, dim_);
    flight.velocity_at(time).store(body.data());
    for (int k = 0; with_spin && k < spin_size(kDim); ++k) {
      body[kDim + k] = balls_.spins[row * spin_size(kDim) + k] * flight.radius();
    }
  }

  void store(const Body& body, std::int32_t place, double time, const Vector& at, bool with_spin) {
    const std::size_t row = step_.neighbours.row_at(place);
    const Flight<kDim> flight(step_.flights, row, dim_);
    flight.restart(time, at, Vector::load(dim_, body.data()));
    for (int k = 0; with_spin && k < spin_size(kDim); ++k) {
      balls_.spins[row * spin_size(kDim) + k] = body[kDim + k] / flight.radius();
    }
    ++step_.statuses[place].hits;
    if (step_.statics.tree()) slide(step_, place, at);
  }

  template <bool kTwoBalls>
  void meet(const Event& event, Status& status_a, Status& status_b) {
    const std::int32_t row_a = step_.neighbours.row_at(event.a);
    const std::int32_t row_b = kTwoBalls ? step_.neighbours.row_at(event.b) : row_a;
    const Vector at_a = step_.flight_at(event.a, dim_).position_at(event.time);
    Vector at_b = at_a;
    Vector normal = at_a;
    if constexpr (kTwoBalls) {
      at_b = step_.flight_at(event.b, dim_).position_at(event.time);
      const Vector offset = at_b - at_a;
      normal = direction_of(offset, std::sqrt(dot(offset, offset)), row_a * 65599ULL + row_b);
    } else {
      step_.statics.distance(~event.b, at_a, normal);
    }
    const double friction =
        balls_.friction[row_a] *
        (kTwoBalls ? balls_.friction[row_b] : step_.scene->obstacles.friction[~event.b]);
    Body a{};
    Body b{};
    load(a, row_a, event.time, friction > 0);
    if (kTwoBalls) load(b, row_b, event.time, friction > 0);
    Body slip{};
    const double closing =
        -scalar::parting_speed(dim_, a.data(), b.data(), normal.at.data(), slip.data());

    const double restitution = (balls_.restitution[row_a] + balls_.restitution[row_b]) / 2;
    const float load = step_.scene->loads.size() == 0
                           ? 0
                           : std::max(step_.supports[row_a].largest, step_.supports[row_b].largest);
    const int hits = std::max(status_a.hits, status_b.hits);
    if (closing <= resting_speed(step_, load) || (restitution < 1 && hits >= kMostLossyHits)) {
      status_a.engaged = status_b.engaged = true;
      return;
    }
    if (hits >= kMostHits) return;

    const double push = (1 + restitution) * closing;
    Vector grip = Vector::zero(dim_);
    if (friction > 0)
      scalar::resist_slip(dim_, slip.data(), std::sqrt(friction) * push, grip.at.data());
    const double mass_a = balls_.masses[row_a];
    const double per_mass = 1 / (mass_a + balls_.masses[row_b]);
    const double share_a = kTwoBalls ? balls_.masses[row_b] * per_mass : 1;
    scalar::exchange(dim_, normal.at.data(), push, grip.at.data(), share_a, mass_a * per_mass,
                     a.data(), b.data());
    log_.rows.push_back({row_a, kTwoBalls ? row_b : event.b});
    log_.impulses.resize(log_.impulses.size() + dim_);
    ((normal * push + grip) * (-mass_a * share_a)).store(log_.impulses.end() - dim_);

    store(a, event.a, event.time, at_a, friction > 0);
    if (kTwoBalls) store(b, event.b, event.time, at_b, friction > 0);
    foresee_all(event.a, -1);
    if (kTwoBalls) foresee_all(event.b, event.a);
  }

  Step& step_;
  BallTable& balls_;
  const Neighbours::Zone& zone_;
  bool is_seam_;
  Impacts::Queue& queue_;
  TouchLog& log_;
  Dim<kDim> dim_;
};

}  // namespace

void Impacts::run(Step& step) {
  const std::size_t seam = step.neighbours.seam();
  if (queues_.size() <= seam) queues_.resize(seam + 1);
  if (step.logs.size() <= seam) step.logs.resize(seam + 1);
  step.statuses.assign_size(step.scene->balls->size());
  std::ranges::fill(step.statuses, Status{});
  with_dim(step.scene->dim, [&](auto dim) {
    ZoneEvents last(step, seam, queues_[seam], dim);
    last.start();
    for (const Event& event : queues_[seam].events) {
      step.statuses[event.a].frozen = step.statuses[event.b].frozen = true;
    }
    step.neighbours.for_each_zone([&](std::size_t zone) {
      ZoneEvents events(step, zone, queues_[zone], dim);
      events.start();
      events.drain();
    });
    for (std::size_t zone = 0; zone < seam; ++zone) last.take_over(queues_[zone]);
    last.drain();
  });
}

}  // namespace abut
