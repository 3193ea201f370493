#include "cuda/tree.h"

namespace abut::cuda {
namespace {

// Finds Karras's hierarchy from the leaves up, with the boxes (Apetrei, 2014): of two children,
// the one that is ready last makes the parent.
template <class T>
struct Climb {
  Placed set;
  const std::int32_t* rows;
  const std::uint16_t* heights;
  Node<T>* nodes;
  std::uint32_t* far_ends;  // for each split, 1 + that of the child that was ready first
  std::uint32_t leaves;

  ABUT_DEVICE bool is_first_child(std::uint32_t begin, std::uint32_t last) const {
    return last != leaves - 1 && (begin == 0 || heights[last] < heights[begin - 1]);
  }

  // The highest node that starts after leaf `last`.
  ABUT_DEVICE std::uint32_t node_after(std::uint32_t last) const {
    if (last == leaves - 1) return kEnd;
    return last + 1 + (is_first_child(last + 1, last + 1) ? leaves : 0);
  }

  ABUT_DEVICE void operator()(std::size_t leaf) const {
    auto begin = static_cast<std::uint32_t>(leaf);
    std::uint32_t last = begin;
    Box<T> box = box_of<T>(set[rows[leaf]], 0);
    nodes[leaf] = {box, static_cast<std::uint32_t>(rows[leaf]), node_after(last)};
    for (bool is_first = is_first_child(begin, last); last - begin != leaves - 1;) {
      const std::uint32_t split = is_first ? last : begin - 1;
      const std::uint32_t met = exchange(far_ends[split], 1 + (is_first ? begin : last));
      if (met == 0) return;
      last = is_first ? met - 1 : last;
      begin = is_first ? begin : met - 1;
      const std::uint32_t first = split + (split != begin ? leaves : 0);
      const std::uint32_t second = split + 1 + (split + 1 != last ? leaves : 0);
      const Node<T> sibling = nodes[is_first ? second : first];
      for (int k = 0; k < 3; ++k) {
        box.lo[k] = scalar::Min(box.lo[k], sibling.box.lo[k]);
        box.hi[k] = scalar::Max(box.hi[k], sibling.box.hi[k]);
      }
      is_first = is_first_child(begin, last);
      nodes[leaves + (is_first ? last : begin)] = {box, first, node_after(last)};
    }
  }
};

}  // namespace

template <class T>
DeviceTree<T>::DeviceTree(const Placed& set, const Survey& survey, WidthClasses classes,
                          Stream stream) {
  const auto leaves = static_cast<std::uint32_t>(set.elements.size);
  if (leaves == 0) return;
  const Order order = sort_along_curve(set, survey.half_centres, classes, stream);
  const Array<std::uint32_t> far_ends(leaves, stream);
  clear(far_ends, stream);
  memory = {std::size_t{2} * leaves - 1, stream};
  nodes = {memory.data(), leaves};
  for_each(leaves, stream,
           Climb<T>{set, order.rows.data(), order.heights.data(), memory.data(), far_ends.data(),
                    leaves});
}

template struct DeviceTree<float>;
template struct DeviceTree<double>;

}  // namespace abut::cuda
