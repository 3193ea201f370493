#include <nanobind/stl/vector.h>

#include "bindings.h"

namespace abut::python {
namespace {

// Copies for NumPy would double the memory, so these arrays view the result and keep it alive.
void bind_cells(nb::module_& module) {
  nb::class_<Cell>(module, "Cell")
      .def("__init__",
           [](Cell* self, std::vector<double> vectors, const std::vector<bool>& periodic) {
             Cell cell{std::move(vectors), {}};
             std::copy_n(periodic.begin(), std::min<std::size_t>(periodic.size(), 3),
                         cell.periodic.begin());
             check(cell, static_cast<int>(periodic.size()));
             new (self) Cell(std::move(cell));
           });
  module.def("neighbor_list", [](const View& atoms, double cutoff, const Cell& cell, bool self,
                                 bool shifts, bool distances, bool vectors) {
    NeighborList found = unlocked([&] {
      return neighbor_list(atoms.geometry, {cutoff, &cell, self, shifts, distances, vectors});
    });
    const int dim = atoms.geometry.dim();
    return nb::make_tuple(to_array<std::int32_t>(std::move(found.i)),
                          to_array<std::int32_t>(std::move(found.j)),
                          to_array<std::int32_t>(std::move(found.shifts), dim),
                          to_array<double>(std::move(found.distances)),
                          to_array<double>(std::move(found.vectors), dim));
  });
}

void bind_contacts(nb::module_& module) {
  nb::class_<Contacts>(module, "Contacts")
      .def("arrays",
           [](nb::pointer_and_handle<Contacts> self) {
             const Contacts& found = *self.p;
             const std::size_t count = found.pairs.size();
             const std::size_t dim = found.dim;
             return nb::make_tuple(
                 view_of(self.h, reinterpret_cast<const std::int32_t*>(found.pairs.data()),
                         {count, 2}),
                 view_of(self.h, found.distance.data(), {count}),
                 view_of(self.h, found.normal.data(), {count, dim}),
                 view_of(self.h, found.shifts.data(), {found.shifts.size() / dim, dim}));
           })
      .def("points", [](const Contacts& found) {
        ContactPoints points = unlocked([&] { return found.points(); });
        return nb::make_tuple(to_array<double>(std::move(points.point_a), found.dim),
                              to_array<double>(std::move(points.point_b), found.dim));
      });
}

// Binds `verb(operands..., options)`, whose result `finish` turns into Python's.
template <class Verb, class Finish = std::identity>
void bind_search(nb::module_& module, const char* name, Verb verb, Finish finish = {}) {
  module.def(
      name,
      [=](nb::handle a, nb::handle b, double within, bool sort, int method, const Cell* cell) {
        const PairOptions options{within, sort, static_cast<Method>(method), cell};
        return nb::cast(finish(
            with_operands(a, b, [&](const auto&... sets) { return verb(options, sets...); })));
      },
      nb::arg("a"), nb::arg("b").none(), nb::arg("within"), nb::arg("sort") = false,
      nb::arg("method") = 0, nb::arg("cell").none() = nb::none());
}

nb::object pair_array(Buffer<Pair> found) { return to_array<std::int32_t>(std::move(found), 2); }

}  // namespace

void bind_pairs(nb::module_& module) {
  bind_cells(module);
  bind_contacts(module);
  module.attr("MAX_CHUNK") = kMaxChunk;
  nb::class_<PairStream>(module, "PairStream")
      .def("next", [](PairStream& stream, std::size_t chunk) {
        Buffer<Pair> out;
        run_unlocked([&] { stream.next(out, chunk); });
        return pair_array(std::move(out));
      });
  bind_search(
      module, "pairs", [](auto options, const auto&... sets) { return pairs(sets..., options); },
      pair_array);
  bind_search(module, "count_pairs",
              [](auto options, const auto&... sets) { return count_pairs(sets..., options); });
  bind_search(module, "iter_pairs",
              [](auto options, const auto&... sets) { return iter_pairs(sets..., options); });
  bind_search(module, "contacts",
              [](auto options, const auto&... sets) { return contacts(sets..., options); });
}

}  // namespace abut::python
