#include "world/solver.h"

namespace abut {
namespace {

constexpr double kLargestShift = 0.5;  // in radii; only a heap of overlaps reaches it

// Ends the members' flights, with what the contacts did to them.
template <int kDim>
void land(const Step& step, const Solver::Shared& shared, const Solver::Zone& zone, Dim<kDim> dim) {
  using Vector = Vec<kDim>;
  const double speed = shared.length / step.dt;
  for (std::size_t member = zone.first_member; member < static_cast<std::size_t>(zone.end_member);
       ++member) {
    const auto part = [&](const float* array) {
      return Vector(dim, [&](int k) { return array[member * body_size(dim) + k]; });
    };
    const std::size_t later =
        shared.members[std::min<std::size_t>(member + kAhead, zone.end_member - 1)].row;
    Flight<kDim>(step.flights, later, dim).prefetch();
    prefetch(step.scene->balls->spins.data() + later * spin_size(kDim));
    const std::size_t row = shared.members[member].row;
    const Flight<kDim> flight(step.flights, row, dim);
    const Vector gained = part(shared.bodies.gained);
    // The trapezoid rule, under which a steady support cancels a steady fall exactly.
    const Vector travel = (part(shared.bodies.travel) - gained * 0.5) * (shared.length / kSubsteps);
    Vector shift = part(shared.bodies.shift) * shared.length;
    const double most = kLargestShift * flight.radius();
    if (dot(shift, shift) > most * most) shift = shift * (most / std::sqrt(dot(shift, shift)));
    flight.restart(step.dt, flight.position_at(step.dt) + (travel + shift),
                   flight.velocity_at(step.dt) + gained * speed);
    for (int k = 0; k < spin_size(kDim); ++k) {
      const float turn = shared.bodies.gained[member * body_size(dim) + dim + k];
      step.scene->balls->spins[row * spin_size(kDim) + k] += turn * speed / flight.radius();
    }
  }
}

template <int kDim>
void write_loads(Step& step, Solver::Shared& shared, const Solver::Zone& zone, Dim<kDim> dim) {
  LoadTable& loads = step.scene->loads;
  const BatchFields fields{dim};
  std::size_t load = zone.first_load;
  for (const Solver::Contact& contact : zone.contacts) {
    const float* const lane = zone.lane_of(contact.slot, dim);
    const float push = lane[fields.kPush];
    if (!(push > 0)) continue;
    Solver::Member& a = shared.members[contact.a];
    Solver::Member& b = shared.members[contact.b >= 0 ? contact.b : contact.a];
    loads.owners[load] = a.row;
    loads.partners[load] = contact.b >= 0 ? b.row : contact.b;
    loads.forces[load * (dim + 1)] = push;
    for (int k = 0; k < dim; ++k) loads.forces[load * (dim + 1) + 1 + k] = lane[fields.grip(k)];
    step.next_load[load] = std::exchange(a.first_load, load);
    a.largest_load = std::max(a.largest_load, push);
    b.largest_load = std::max(b.largest_load, push);
    ++load;
  }
}

std::size_t count_loads(const Solver::Zone& zone, int dim) {
  std::size_t count = 0;
  for (std::size_t first = 0; first < zone.batches.size(); first += BatchFields{dim}.size()) {
    const float* const pushes = &zone.batches[first + BatchFields::kPush];
    for (int lane = 0; lane < kBatchSize; ++lane) count += pushes[lane] > 0 ? 1 : 0;
  }
  return count;
}

void make_room(Solver::Shared& shared, std::size_t balls, std::size_t zones, int dim) {
  const std::size_t members = balls + zones * kBatchSize;
  shared.member_at.assign_size(balls);
  shared.members.assign_size(members);
  for (auto& colours : shared.colours) colours.assign_size(members);
  const std::size_t floats = chunk_count(members * body_size(dim), 16) * 16;
  shared.body_memory.assign_size(7 * floats);
  float* const first = shared.body_memory.data();
  const auto array = [&](std::size_t index) { return first + index * floats; };
  shared.bodies = {array(0), array(1), array(2), array(3), array(4), array(5), array(6)};
}

}  // namespace

void Solver::keep_loads(Step& step) {
  Scene& scene = *step.scene;
  std::size_t total = 0;
  for (Zone& zone : std::span(zones_).first(zone_count_)) {
    zone.first_load = std::exchange(total, total + zone.loads);
  }
  resize(scene.loads, scene.dim, total);
  step.next_load.assign_size(total);
  scene.load_unit = shared_.length * kSubsteps / step.dt / step.dt;
  const auto members_of = [&](std::size_t i) {
    return std::span(&shared_.members[zones_[i].first_member],
                     &shared_.members[zones_[i].end_member]);
  };
  const auto write_zone = [&](std::size_t i) {
    for (Member& member : members_of(i)) member.first_load = -1;
    with_dim(scene.dim, [&](auto dim) { write_loads(step, shared_, zones_[i], dim); });
  };
  step.neighbours.for_each_zone(write_zone);
  write_zone(step.neighbours.seam());
  step.neighbours.for_each_zone([&](std::size_t i) {
    for (const Member& member : members_of(i)) {
      step.supports[member.row] = {member.first_load, member.largest_load};
    }
  });
}

void Solver::run(Step& step) {
  const int dim = step.scene->dim;
  const Neighbours& neighbours = step.neighbours;
  zone_count_ = 0;
  if (step.scene->loads.size() == 0 && std::ranges::none_of(step.statuses, &Status::engaged))
    return;
  zone_count_ = neighbours.zones().size();
  if (zones_.size() < zone_count_) zones_.resize(zone_count_);
  Zone& seam = zones_[neighbours.seam()];
  shared_.length = std::ldexp(1.0, std::ilogb(step.mean_radius));
  make_room(shared_, step.statuses.size(), zone_count_, dim);
  const BodyArrays& bodies = shared_.bodies;
  const auto advance = [&](const Zone& zone, bool first) {
    const std::size_t size = body_size(dim);
    advance_bodies(bodies, zone.first_member * size, zone.end_member * size, first);
  };

  const auto prepare = [&](std::size_t i) {
    enlist(step, shared_, i, zones_[i]);
    fill_batches(step, shared_, i, zones_[i]);
    start_batches(zones_[i].batches, dim, bodies);
  };
  neighbours.for_each_zone(prepare);
  prepare(neighbours.seam());
  for (int substep = 0; substep < kSubsteps; ++substep) {
    neighbours.for_each_zone([&](std::size_t i) {
      advance(zones_[i], substep == 0);
      solve_batches(zones_[i].batches, dim, bodies.velocity);
    });
    solve_batches(seam.batches, dim, bodies.velocity);
  }
  neighbours.for_each_zone(
      [&](std::size_t i) {
        advance(zones_[i], false);
        with_dim(dim, [&](auto axes) { land(step, shared_, zones_[i], axes); });
        zones_[i].loads = count_loads(zones_[i], dim);
      },
      true);
  keep_loads(step);
}

void Solver::report(const Step& step, TouchLog& log) const {
  const int dim = step.scene->dim;
  const BatchFields fields{dim};
  for (const Zone& zone : std::span(zones_).first(zone_count_)) {
    for (const Contact& contact : zone.contacts) {
      const float* const lane = zone.lane_of(contact.slot, dim);
      const bool touches = lane[fields.kTarget] >= -1e-6F;
      if (lane[fields.kPushSum] == 0 && !touches) continue;
      const Member& a = shared_.members[contact.a];
      const double scale = -a.mass * lane[fields.kShareA] * shared_.length / step.dt;
      log.rows.push_back({a.row, contact.b >= 0 ? shared_.members[contact.b].row : contact.b});
      for (int k = 0; k < dim; ++k) {
        const double push = lane[fields.kPushSum];
        log.impulses.push_back((push * lane[fields.normal(k)] + lane[fields.grip_sum(k)]) * scale);
      }
    }
  }
}

}  // namespace abut
