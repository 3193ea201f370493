#include "bindings.h"

namespace abut::python {
namespace {

nb::dict arrays_of(const Tree& shared) {
  const Tree tree = shared;  // NOLINT(performance-unnecessary-copy-initialization): a snapshot
  TreeArrays arrays = unlocked([&] { return tree.arrays(); });
  nb::dict out;
  out["left"] = to_array<std::int32_t>(std::move(arrays.left));
  out["right"] = to_array<std::int32_t>(std::move(arrays.right));
  out["parent"] = to_array<std::int32_t>(std::move(arrays.parent));
  out["node_min"] = to_array<double>(std::move(arrays.node_min), tree.dim());
  out["node_max"] = to_array<double>(std::move(arrays.node_max), tree.dim());
  out["leaf_order"] = to_array<std::int32_t>(std::move(arrays.leaf_order));
  out["leaf_start"] = to_array<std::int32_t>(std::move(arrays.leaf_start));
  out["leaf_stop"] = to_array<std::int32_t>(std::move(arrays.leaf_stop));
  return out;
}

}  // namespace

void bind_tree(nb::module_& module) {
  module.attr("LEAF_SIZE") = kLeafSize;
  nb::class_<Tree>(module, "Tree")
      .def("__init__",
           [](Tree* self, const View& view, int leaf_size) {
             run_unlocked([&] { new (self) Tree(view.geometry, leaf_size); });
           })
      .def("rebuild",
           [](Tree& tree, const View& view) { run_unlocked([&] { tree.rebuild(view.geometry); }); })
      .def("refit",
           [](Tree& tree, const View& view) { run_unlocked([&] { tree.refit(view.geometry); }); })
      .def_prop_ro("size", &Tree::size)
      .def_prop_ro("dim", &Tree::dim)
      .def("arrays", arrays_of);
}

}  // namespace abut::python
