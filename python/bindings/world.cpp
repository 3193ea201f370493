#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"

namespace abut::python {
namespace {

PerRow per_row(const Reals& array) {
  const Numbers numbers = numbers_of(array);
  return array.ndim() == 0 ? PerRow(numbers[0]) : PerRow(numbers);
}

nb::dict arrays_of(World& world) {
  const BallArrays arrays = unlocked([&] { return world.balls(); });
  const nb::capsule owner = keep_alive(arrays.owner);
  nb::dict out;
  const auto add = [&]<class T>(const char* name, std::span<T> values) {
    out[name] = view_of(owner, values.data(), {values.size()});
  };
  add("positions", arrays.positions);
  add("velocities", arrays.velocities);
  add("spins", arrays.spins);
  add("forces", arrays.forces);
  add("ids", arrays.ids);
  add("radii", arrays.radii);
  add("masses", arrays.masses);
  return out;
}

nb::tuple contacts_of(const World& world) {
  WorldContacts found = unlocked([&] { return world.contacts(); });
  nb::dict ids;
  nb::dict impulses;
  const auto add = [&](const char* name, ContactList& list) {
    ids[name] = to_array<std::int64_t>(std::move(list.ids), 2);
    impulses[name] = to_array<double>(std::move(list.impulses), world.dim());
  };
  add("ball_ball", found.ball_ball);
  add("ball_rect", found.ball_rect);
  add("ball_circle", found.ball_circle);
  add("ball_other", found.ball_other);
  return nb::make_tuple(ids, impulses, to_array<double>(std::move(found.wall_impulses), 2));
}

}  // namespace

void bind_world(nb::module_& module) {
  using Path = std::filesystem::path;
  using Vector = std::vector<double>;
  nb::class_<World>(module, "World")
      .def("__init__",
           [](World* self, Vector lo, Vector hi, Vector gravity, double friction) {
             new (self) World({std::move(lo), std::move(hi), std::move(gravity), friction});
           })
      .def("add_balls",
           [](World& world, const View& view, const Reals& velocities, const Reals& masses,
              const Reals& restitution, const Reals& friction) {
             const BallOptions options{per_row(velocities), per_row(masses), per_row(restitution),
                                       per_row(friction)};
             const Balls balls = balls_of(view.first, view.second);
             return to_array<std::int64_t>(
                 unlocked([&] { return world.add_balls(balls, options); }));
           })
      .def("add_obstacles",
           [](World& world, nb::handle a, const Reals& friction) {
             const PerRow each = per_row(friction);
             const Operand operand = operand_of(a);
             return to_array<std::int64_t>(
                 unlocked([&] { return world.add_obstacles(operand, each); }));
           })
      .def("remove_balls",
           [](World& world, const Ids& ids) {
             run_unlocked([&] { world.remove_balls(span_of(ids)); });
           })
      .def("remove_obstacles",
           [](World& world, const Ids& ids) {
             run_unlocked([&] { world.remove_obstacles(span_of(ids)); });
           })
      .def("step", [](World& world, double dt,
                      std::size_t steps) { run_unlocked([&] { world.step(dt, steps); }); })
      .def("time", [](const World& world) { return unlocked([&] { return world.time(); }); })
      .def("options",
           [](const World& world) {
             const WorldOptions options = unlocked([&] { return world.options(); });
             return nb::make_tuple(options.lo, options.hi, options.gravity, options.wall_friction);
           })
      .def("arrays", arrays_of)
      .def("contacts", contacts_of)
      .def("save",
           [](const World& world, const Path& path) { run_unlocked([&] { world.save(path); }); })
      .def_static("load",
                  [](const Path& path) { return unlocked([&] { return World::load(path); }); });
}

}  // namespace abut::python
