#include <nanobind/stl/vector.h>

#include "bindings.h"

namespace abut::python {
namespace {

using Faces = nb::ndarray<const std::int32_t, nb::c_contig, nb::device::cpu>;

struct Handle {
  Shape shape;
};

Mesh mesh_of(const Reals& vertices, const Faces& faces) {
  return {rows_of(vertices), {faces.data(), faces.size()}};
}

void bind_shapes(nb::module_& module) {
  using Lengths = std::vector<double>;
  nb::class_<Handle>(module, "Shape")
      .def_static("sphere", [](double radius) { return Handle{sphere(radius)}; })
      .def_static("cuboid", [](const Lengths& size) { return Handle{cuboid(size)}; })
      .def_static("ellipsoid", [](const Lengths& radii) { return Handle{ellipsoid(radii)}; })
      .def_static("capsule",
                  [](double radius, double length) { return Handle{capsule(radius, length)}; })
      .def_static("cylinder",
                  [](double radius, double length) { return Handle{cylinder(radius, length)}; })
      .def_static("cone", [](double radius, double length) { return Handle{cone(radius, length)}; })
      .def_static("hull",
                  [](const Reals& vertices) {
                    return Handle{unlocked([&] { return hull(rows_of(vertices)); })};
                  })
      .def_static("solid", [](const Reals& vertices, const Faces& faces) {
        return Handle{unlocked([&] { return solid(mesh_of(vertices, faces)); })};
      });
  nb::class_<Operand>(module, "Solids")
      .def_static("mesh",
                  [](const Reals& vertices, const Faces& faces) {
                    return unlocked([&] { return Operand(mesh_of(vertices, faces)); });
                  })
      .def_static("bodies", [](const std::vector<Handle>& handles, const Reals& positions,
                               const Reals& rotations) {
        std::vector<Shape> shapes(handles.size());
        std::ranges::transform(handles, shapes.begin(), &Handle::shape);
        return unlocked(
            [&] { return Operand(Bodies{shapes, rows_of(positions), numbers_of(rotations)}); });
      });
}

}  // namespace

void bind_proximity(nb::module_& module) {
  bind_shapes(module);
  module.def("distance", [](nb::handle a, nb::handle b) {
    Distances found = unlocked(
        [first = operand_of(a), second = operand_of(b)] { return distance(first, second); });
    const auto vectors = [&](Buffer<double>& numbers) {
      return to_array<double>(std::move(numbers), found.dim);
    };
    return nb::make_tuple(to_array<double>(std::move(found.distance)), vectors(found.point_a),
                          vectors(found.point_b), vectors(found.normal),
                          to_array<double>(std::move(found.error)));
  });
  module.def("touches", [](nb::handle a, nb::handle b, double within) {
    return to_array<bool>(unlocked([within, first = operand_of(a), second = operand_of(b)] {
      return touches(first, second, within);
    }));
  });
  module.def("cull", [](nb::handle sites, nb::handle region) {
    return to_array<std::int32_t>(unlocked(
        [first = operand_of(sites), second = operand_of(region)] { return cull(first, second); }));
  });
  nb::class_<Nearest>(module, "Nearest").def("points", [](const Nearest& found, std::size_t k) {
    Buffer<double> points = unlocked([&] { return found.points(); });
    double* const data = points.data();
    return view_of(keep_alive(std::move(points)), data,
                   {found.index.size() / k, k, static_cast<std::size_t>(found.dim)});
  });
  module.def(
      "nearest",
      [](nb::handle a, nb::handle queries, std::size_t k, double within, const Cell* cell) {
        const nb::object owner = nb::cast(with_operands(a, queries, [&](const auto&... sets) {
          return nearest(sets..., NearestOptions{k, within, cell});
        }));
        const Nearest& found = *nb::inst_ptr<Nearest>(owner);
        const std::size_t rows = found.index.size() / k;
        return nb::make_tuple(owner, view_of(owner, found.index.data(), {rows, k}),
                              view_of(owner, found.distance.data(), {rows, k}));
      },
      nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace abut::python
