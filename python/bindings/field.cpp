#include <nanobind/stl/function.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"

namespace abut::python {
namespace {

using Indices = std::vector<std::int64_t>;
using Writable = nb::ndarray<nb::c_contig, nb::device::cpu>;

template <class T>
nb::tuple field_of(const Operand& sites, const Grid& grid, const FieldOptions& options,
                   const Writable& out) {
  Field<T> field = unlocked([&] {
    if (!out.is_valid()) return distance_field<T>(sites, grid, options);
    return distance_field(std::span(static_cast<T*>(out.data()), out.size()), sites, grid, options);
  });
  return nb::make_tuple(to_array<T>(std::move(field.distance)),
                        to_array<std::int32_t>(std::move(field.nearest)),
                        to_array<T>(std::move(field.gradient)));
}

}  // namespace

void bind_field(nb::module_& module) {
  nb::class_<Grid>(module, "Grid")
      .def("__init__",
           [](Grid* self, std::vector<double> origin, std::vector<double> spacing, Indices shape) {
             Grid grid{std::move(origin), std::move(spacing), std::move(shape)};
             grid.check();
             new (self) Grid(std::move(grid));
           })
      .def_static("around", [](nb::handle geometry, std::int64_t samples, double padding) {
        const Operand operand = operand_of(geometry);
        const Grid grid = unlocked([&] { return Grid::around(operand, samples, padding); });
        return nb::make_tuple(grid.origin, grid.spacing, grid.shape);
      });
  nb::class_<FieldOptions>(module, "FieldOptions")
      .def(nb::init<>())
      .def_rw("band", &FieldOptions::band)
      .def_rw("signed", &FieldOptions::is_signed)
      .def_rw("nearest", &FieldOptions::nearest)
      .def_rw("gradient", &FieldOptions::gradient)
      .def_rw("cell", &FieldOptions::cell)
      .def_rw("start", &FieldOptions::start)
      .def_rw("stop", &FieldOptions::stop)
      .def_rw("progress", &FieldOptions::progress);
  module.def(
      "distance_field",
      [](nb::handle sites, const Grid& grid, const FieldOptions& options, bool is_double,
         const Writable& out) {
        return (is_double ? field_of<double> : field_of<float>)(operand_of(sites), grid, options,
                                                                out);
      },
      nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().noconvert().none());

  nb::class_<SparseField>(module, "SparseField")
      .def("arrays",
           [](nb::pointer_and_handle<SparseField> self) {
             const SparseField& field = *self.p;
             const auto flat = [&](const auto& buffer) {
               return view_of(self.h, buffer.data(), {buffer.size()});
             };
             return nb::make_tuple(field.tile_shape, flat(field.tile_starts), flat(field.tiles),
                                   flat(field.interior));
           })
      .def("to_dense", [](const SparseField& field) {
        return to_array<float>(unlocked([&] { return field.to_dense(); }));
      });
  module.def("sparse_distance_field", [](nb::handle sites, const Grid& grid, double band) {
    const Operand operand = operand_of(sites);
    return unlocked([&] { return sparse_distance_field(operand, grid, band); });
  });
}

}  // namespace abut::python
