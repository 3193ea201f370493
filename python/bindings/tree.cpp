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
           [](Tree* self, nb::handle a, int leaf_size) {
             run_unlocked([&, operand = operand_of(a)] { new (self) Tree(operand, leaf_size); });
           })
      .def("rebuild",
           [](Tree& tree, nb::handle a) {
             run_unlocked([&, operand = operand_of(a)] { tree.rebuild(operand); });
           })
      .def("refit",
           [](Tree& tree, nb::handle a) {
             run_unlocked([&, operand = operand_of(a)] { tree.refit(operand); });
           })
      .def_prop_ro("size", &Tree::size)
      .def_prop_ro("dim", &Tree::dim)
      .def("arrays", arrays_of);
}

}  // namespace abut::python
