#include <nanobind/stl/string.h>

#include "bindings.h"

namespace abut::python {

Numbers numbers_of(const Reals& array) {
  if (array.dtype() == nb::dtype<float>()) {
    return {static_cast<const float*>(array.data()), array.size()};
  }
  if (array.dtype() != nb::dtype<double>()) throw nb::type_error("expected float32 or float64");
  return {static_cast<const double*>(array.data()), array.size()};
}

Rows rows_of(const Reals& array) {
  if (array.ndim() != 2) throw nb::type_error("expected two axes");
  return {numbers_of(array), static_cast<int>(std::min<std::size_t>(array.shape(1), INT32_MAX))};
}

Balls balls_of(const Reals& centers, const Reals& radii) {
  const Numbers numbers = numbers_of(radii);
  return radii.ndim() == 0 ? Balls(rows_of(centers), numbers[0]) : Balls(rows_of(centers), numbers);
}

Operand operand_of(nb::handle object) {
  if (nb::isinstance<View>(object)) return nb::cast<const View&>(object).geometry;
  if (nb::isinstance<Operand>(object)) return nb::cast<const Operand&>(object);
  return nb::cast<const Tree&>(object);
}

void bind_geometry(nb::module_& module) {
  nb::class_<View>(module, "View")
      .def_static("points", [](const Reals& rows) { return View{Points(rows_of(rows)), rows, {}}; })
      .def_static("balls",
                  [](const Reals& centers, const Reals& radii) {
                    return View{balls_of(centers, radii), centers, radii};
                  })
      .def_static("boxes", [](const Reals& lo, const Reals& hi) {
        return View{Boxes(rows_of(lo), rows_of(hi)), lo, hi};
      });
  module.def("check", [](nb::handle a, const std::string& name) {
    run_unlocked([&, operand = operand_of(a)] { check(operand.elements().view, name); });
  });
  module.def("bounds", [](nb::handle a) {
    BoundingBoxes found = unlocked([operand = operand_of(a)] { return boxes(operand); });
    return nb::make_tuple(to_array<double>(std::move(found.lo), found.dim),
                          to_array<double>(std::move(found.hi), found.dim));
  });
}

}  // namespace abut::python
