#include "bindings.h"

namespace abut::python {

void bind_hash_grid(nb::module_& module) {
  const auto id_array = [](Buffer<IdPair> pairs) {
    return to_array<std::int64_t>(std::move(pairs), 2);
  };
  nb::class_<HashGrid>(module, "HashGrid")
      .def("__init__",
           [](HashGrid* self, int dim, double within, double factor, double density,
              std::size_t threshold) {
             new (self) HashGrid({dim, within, factor, density, threshold});
           })
      .def("insert",
           [](HashGrid& grid, const View& view) {
             return to_array<std::int64_t>(unlocked([&] { return grid.insert(view.geometry); }));
           })
      .def("move",
           [](HashGrid& grid, const Ids& ids, const View& view) {
             run_unlocked([&] { grid.move(span_of(ids), view.geometry); });
           })
      .def("remove",
           [](HashGrid& grid, const Ids& ids) { run_unlocked([&] { grid.remove(span_of(ids)); }); })
      .def("pairs",
           [=](const HashGrid& grid) { return id_array(unlocked([&] { return grid.pairs(); })); })
      .def("query",
           [=](const HashGrid& grid, const View& view) {
             return id_array(unlocked([&] { return grid.query(view.geometry); }));
           })
      .def("changes",
           [=](HashGrid& grid) {
             PairChanges found = unlocked([&] { return grid.changes(); });
             return nb::make_tuple(id_array(std::move(found.began)),
                                   id_array(std::move(found.ended)));
           })
      .def("size", [](const HashGrid& grid) { return unlocked([&] { return grid.size(); }); })
      .def("levels", [](const HashGrid& grid) {
        nb::list levels;
        for (const GridLevel& level : unlocked([&] { return grid.levels(); })) {
          levels.append(nb::make_tuple(level.span, level.bodies, level.cells));
        }
        return levels;
      });
}

}  // namespace abut::python
