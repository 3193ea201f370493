// From engaged balls to the solver's batches.
//
// A contact whose impulse is warm-started acts as a stiff spring without loss, on which a tall pile
// would bounce for minutes. So a loaded contact between balls creeps towards a softer spring, as in
// the standard linear solid, which damps just those slow swings. Creep is bounded by the load, so
// overlap alone never makes speed: what the load does not explain is removed by moving the balls.
#include <bit>
#include <cstring>

#include "world/solver.h"

namespace abut {
namespace {

constexpr double kSoftness = 3;      // of the spring at rest, against the substep's own
constexpr double kCreep = 0.1;       // the share of the way there, in a step
constexpr double kRelief = 0.3;      // the share of unexplained overlap that goes in a step
constexpr double kLookAhead = 0.25;  // in radii: obstacles that the solver may push a ball into

using Contact = Solver::Contact;

template <int kDim>
void enlist_as(Step& step, Solver::Shared& shared, const Neighbours::Zone& range,
               Solver::Zone& zone, Dim<kDim> dim) {
  using Vector = Vec<kDim>;
  const BallTable& balls = *step.scene->balls;
  const BodyArrays bodies = shared.bodies;
  const double speed_scale = step.dt / shared.length;
  const double kick_scale = speed_scale * step.dt / kSubsteps;
  const Vector gravity = Vector::load(dim, step.scene->gravity.data());
  const auto clear = [&](std::size_t member, std::size_t count) {
    for (float* array : {bodies.velocity, bodies.kick, bodies.push, bodies.shift}) {
      std::fill_n(array + member * body_size(dim), count * body_size(dim), 0.0F);
    }
  };
  const bool any_loads = step.scene->loads.size() != 0;
  const bool is_crowded = step.scene->loads.size() > balls.size() / 8;
  std::int32_t member = zone.first_member;
  for (std::int32_t place = range.begin; place < range.end; ++place) {
    if (is_crowded) {
      const std::size_t later =
          step.neighbours.row_at(std::min<std::int32_t>(place + kAhead / 2, range.end - 1));
      Flight<kDim>(step.flights, later, dim).prefetch();
      prefetch(&step.supports[later]);
      prefetch(&balls.masses[later]);
      prefetch(&balls.friction[later]);
      prefetch(&balls.forces[later * dim]);
      prefetch(balls.spins.data() + later * spin_size(kDim));
    }
    const std::size_t row = step.neighbours.row_at(place);
    const Support support = any_loads ? step.supports[row] : Support{};
    shared.member_at[place] = -1;
    if (!step.statuses[place].engaged && support.largest == 0) continue;
    step.statuses[place].engaged = true;
    shared.member_at[place] = member;
    shared.members[member] = {static_cast<std::int32_t>(row), support.first, balls.masses[row],
                              std::sqrt(static_cast<float>(balls.friction[row])), 0};
    shared.colours[0][member] = shared.colours[1][member] = {};
    clear(member, 1);

    const Flight<kDim> flight(step.flights, row, dim);
    const Vector velocity = flight.velocity_at(0) * speed_scale;
    const Vector pull =
        gravity + Vector::load(dim, &balls.forces[row * dim]) * (1 / balls.masses[row]);
    const std::size_t body = static_cast<std::size_t>(member) * body_size(dim);
    for (int k = 0; k < dim; ++k) {
      bodies.velocity[body + k] = static_cast<float>(velocity[k]);
      bodies.kick[body + k] = static_cast<float>(flight.acceleration()[k] * kick_scale);
      bodies.push[body + k] = static_cast<float>((pull[k] - flight.acceleration()[k]) * kick_scale);
    }
    for (int k = 0; k < spin_size(kDim); ++k) {
      const double spin = balls.spins[row * spin_size(kDim) + k];
      bodies.velocity[body + dim + k] = static_cast<float>(spin * flight.radius() * speed_scale);
    }

    const Vector from = flight.position();
    const Vector move = flight.move(flight.since(), step.dt);
    const double ahead = kLookAhead * std::min(flight.radius(), step.mean_radius);
    step.for_each_static(
        place, from, from + move, flight.radius() + ahead, [&](std::int32_t obstacle) {
          const Approach<kDim> found = step.statics.approach(obstacle, from, move, flight.radius());
          const double closing = std::max(dot(found.normal, move) * (1 - found.share), 0.0);
          if (found.gap - closing < ahead) zone.contacts.push_back({member, ~obstacle, 0});
        });
    ++member;
  }
  zone.end_member = member;
  clear(member, kBatchSize / 4);
}

// Gives each contact its slot, and returns the number of batches.
std::size_t assign_slots(Solver::Zone& zone, Solver::Colours* colours) {
  Buffer<std::int32_t>& starts = zone.colour_starts;
  starts.assign_size(32);
  std::ranges::fill(starts, 0);
  for (Contact& contact : zone.contacts) {
    Solver::Colours& a = colours[contact.a];
    Solver::Colours& b = colours[contact.b >= 0 ? contact.b : contact.a];
    contact.slot = std::countr_one(a.taken | b.taken);
    if (contact.slot < 32) [[likely]] {
      a.taken |= 1U << contact.slot;
      b.taken |= 1U << contact.slot;
    } else {
      contact.slot = std::max(a.beyond, b.beyond);
      a.beyond = b.beyond = contact.slot + 1;
      if (static_cast<std::size_t>(contact.slot) == starts.size()) starts.push_back(0);
    }
    ++starts[contact.slot];
  }
  std::size_t batches = 0;
  for (std::int32_t& start : starts) {
    const std::size_t count = std::exchange(start, batches * kBatchSize);
    batches += chunk_count(count, kBatchSize);
  }
  for (Contact& contact : zone.contacts) contact.slot = starts[contact.slot]++;
  return batches;
}

template <int kDim>
class BatchWriter {
  using Vector = Vec<kDim>;

 public:
  BatchWriter(const Step& step, const Solver::Shared& shared, Solver::Zone& zone, Dim<kDim> dim)
      : step_(step),
        shared_(shared),
        zone_(zone),
        dim_(dim),
        scale_(1 / shared.length),
        load_scale_(static_cast<float>(step.scene->load_unit /
                                       (shared.length * kSubsteps / step.dt / step.dt))) {}

  void write(Contact& contact) const {
    contact.b >= 0 ? write_balls(contact) : write_static(contact);
  }

  [[gnu::always_inline]] void prefetch_for(const Contact& contact) const {
    for (const std::int32_t index : {contact.a, contact.b >= 0 ? contact.b : contact.a}) {
      const Solver::Member& member = shared_.members[index];
      Flight<kDim>(step_.flights, member.row, dim_).prefetch();
      const std::size_t load = std::max(member.first_load, 0);
      prefetch(step_.scene->loads.partners.data() + load);
      prefetch(step_.scene->loads.forces.data() + load * (dim_ + 1));
      prefetch(step_.next_load.data() + load);
    }
  }

  void write_spare(std::int32_t slot) const {
    float* const lane = zone_.lane_of(slot, dim_);
    for (int field = 0; field < BatchFields{dim_}.size(); field += kBatchSize) lane[field] = 0;
    set_bodies(lane, zone_.end_member, zone_.end_member);
  }

 private:
  void set_bodies(float* lane, std::uint32_t a, std::uint32_t b) const {
    const std::uint32_t offsets[2] = {a * body_size(dim_), b * body_size(dim_)};
    std::memcpy(lane + BatchFields::kBodyA, &offsets[0], sizeof(float));
    std::memcpy(lane + BatchFields::kBodyB, &offsets[1], sizeof(float));
  }

  // Writes the normal and the impulses that the last step ended with. Returns the normal one.
  float warm_start(float* lane, const Solver::Member& owner, Partner partner,
                   const Vector& normal) const {
    static constexpr float kNone[kMaxWorldDim + 1] = {};
    const LoadTable& loads = step_.scene->loads;
    std::int32_t load = owner.first_load;
    while (load >= 0 && loads.partners[load] != partner) load = step_.next_load[load];
    const float* const force =
        load >= 0 ? &loads.forces[load * std::size_t{1} * (dim_ + 1)] : kNone;
    const Vector grip(dim_, [&](int k) { return force[1 + k] * load_scale_; });
    const Vector tangential = grip - normal * dot(grip, normal);
    const BatchFields fields{dim_};
    for (int k = 0; k < dim_; ++k) {
      lane[fields.normal(k)] = static_cast<float>(normal[k]);
      lane[fields.grip(k)] = static_cast<float>(tangential[k]);
      lane[fields.grip_sum(k)] = 0;
    }
    return lane[fields.kPush] = force[0] * load_scale_;
  }

  void write_balls(Contact& contact) const {
    const auto flight_of = [&](std::int32_t member) {
      return Flight<kDim>(step_.flights, shared_.members[member].row, dim_);
    };
    const double radius_a = flight_of(contact.a).radius();
    const double radius_b = flight_of(contact.b).radius();
    const bool swapped =
        (radius_b < radius_a) | ((radius_b == radius_a) &
                                 (shared_.members[contact.b].row < shared_.members[contact.a].row));
    const std::int32_t both = swapped ? contact.a ^ contact.b : 0;
    contact.a ^= both;
    contact.b ^= both;
    const Solver::Member& a = shared_.members[contact.a];
    const Solver::Member& b = shared_.members[contact.b];
    const Flight<kDim> flight_a = flight_of(contact.a);
    const Flight<kDim> flight_b = flight_of(contact.b);
    const double from = scalar::Max(flight_a.since(), flight_b.since());
    const Vector offset = flight_b.position_at(from) - flight_a.position_at(from);
    const Vector move = flight_b.move(from, step_.dt) - flight_a.move(from, step_.dt);
    const double radii = radius_a + radius_b;

    // Paths that miss are parted by the plane at their closest approach, so they exchange nothing.
    const double share =
        scalar::Min(scalar::Max(-dot(offset, move), 0.0) / (dot(move, move) + 1e-300), 1.0);
    const Vector closest = offset + move * share;
    const Vector axis = offset + move * (dot(closest, closest) > radii * radii ? share : 0);
    const Vector normal = direction_of(axis, std::sqrt(dot(axis, axis)), a.row * 65599ULL + b.row);
    const double present_gap = (dot(normal, offset) - radii) * scale_;
    // The solver runs from the start of the step, as if the paths had always been the present ones.
    const double gap =
        from == 0
            ? present_gap
            : present_gap - dot(normal, flight_b.move(0, from) - flight_a.move(0, from)) * scale_;

    float* const lane = zone_.lane_of(contact.slot, dim_);
    const double push = warm_start(lane, a, b.row, normal);
    const double overlap = scalar::Max(-present_gap, 0.0);
    const double creep = scalar::Min(overlap * (kSubsteps / kSoftness), 2 * push) - push;
    const double lasting = overlap - scalar::Max(dot(normal, move) * scale_, 0.0);
    const double unexplained = scalar::Max(lasting - push * (2 * kSoftness / kSubsteps), 0.0);
    const double smaller = scalar::Min(radius_a, radius_b) * scale_;
    set_bodies(lane, contact.a, contact.b);
    lane[BatchFields::kShareA] = static_cast<float>(b.mass / (a.mass + b.mass));
    lane[BatchFields::kTarget] =
        static_cast<float>(creep * (kCreep / kSubsteps) - scalar::Max(gap, 0.0));
    lane[BatchFields::kFriction] = a.root_friction * b.root_friction;
    lane[BatchFields::kPushSum] = static_cast<float>(
        scalar::Min(unexplained, kRelief * scalar::Min(unexplained, smaller) + 1e-3 * smaller));
  }

  void write_static(const Contact& contact) const {
    const Solver::Member& ball = shared_.members[contact.a];
    const Flight<kDim> flight(step_.flights, ball.row, dim_);
    const Vector move = flight.move(flight.since(), step_.dt);
    const Approach<kDim> found =
        step_.statics.approach(~contact.b, flight.position(), move, flight.radius());
    const double closed = dot(found.normal, move * found.share + flight.move(0, flight.since()));
    const double lasting =
        -std::max(found.gap, found.gap - dot(found.normal, move) * (1 - found.share));
    float* const lane = zone_.lane_of(contact.slot, dim_);
    warm_start(lane, ball, contact.b, found.normal);
    set_bodies(lane, contact.a, zone_.end_member);
    lane[BatchFields::kShareA] = 1;
    lane[BatchFields::kTarget] = static_cast<float>(-std::max(found.gap + closed, 0.0) * scale_);
    lane[BatchFields::kFriction] =
        ball.root_friction *
        std::sqrt(static_cast<float>(step_.scene->obstacles.friction[~contact.b]));
    lane[BatchFields::kPushSum] =
        static_cast<float>(std::clamp(lasting, 0.0, kRelief * flight.radius()) * scale_);
  }

  const Step& step_;
  const Solver::Shared& shared_;
  Solver::Zone& zone_;
  Dim<kDim> dim_;
  double scale_;
  float load_scale_;
};

}  // namespace

void enlist(Step& step, Solver::Shared& shared, std::size_t index, Solver::Zone& zone) {
  const Neighbours::Zone& range = step.neighbours.zones()[index];
  // Zones are padded apart, for the body that never moves and for whole vectors.
  zone.first_member = range.begin + static_cast<std::int32_t>(index) * kBatchSize;
  zone.contacts.clear();
  with_dim(step.scene->dim, [&](auto dim) { enlist_as(step, shared, range, zone, dim); });
}

void fill_batches(const Step& step, Solver::Shared& shared, std::size_t index, Solver::Zone& zone) {
  const Buffer<Pair>& pairs = step.neighbours.zones()[index].pairs;
  std::size_t count = zone.contacts.size();
  zone.contacts.resize(count + pairs.size());
  for (const auto [first, second] : pairs) {
    const Contact contact{shared.member_at[first], shared.member_at[second], 0};
    zone.contacts[count] = contact;
    count += (contact.a | contact.b) >= 0 ? 1 : 0;
  }
  zone.contacts.resize(count);

  const std::size_t batches =
      assign_slots(zone, shared.colours[index == step.neighbours.seam() ? 1 : 0].data());
  zone.batches.assign_size(batches * BatchFields{step.scene->dim}.size());
  with_dim(step.scene->dim, [&](auto dim) {
    const BatchWriter writer(step, shared, zone, dim);
    parallel_chunks(count, 4096, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) {
        writer.prefetch_for(zone.contacts[std::min(i + kAhead, end - 1)]);
        writer.write(zone.contacts[i]);
      }
    });
    for (std::int32_t slot : zone.colour_starts) {
      for (; slot % kBatchSize != 0; ++slot) writer.write_spare(slot);
    }
  });
}

}  // namespace abut
