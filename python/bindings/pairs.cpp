#include "bindings.h"

namespace abut::python {
namespace {

// Copies for NumPy would double the memory, so these arrays view the result and keep it alive.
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
                 view_of(self.h, found.normal.data(), {count, dim}));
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
      [=](nb::handle a, nb::handle b, double within, bool sort, int method) {
        const PairOptions options{within, sort, static_cast<Method>(method)};
        return nb::cast(finish(
            with_operands(a, b, [&](const auto&... sets) { return verb(options, sets...); })));
      },
      nb::arg("a"), nb::arg("b").none(), nb::arg("within"), nb::arg("sort") = false,
      nb::arg("method") = 0);
}

nb::object pair_array(Buffer<Pair> found) { return to_array<std::int32_t>(std::move(found), 2); }

}  // namespace

void bind_pairs(nb::module_& module) {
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
