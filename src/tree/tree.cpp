#include "abut/tree.h"

#include <algorithm>
#include <atomic>
#include <stdexcept>
#include <string>

#include "geometry/check.h"
#include "tree/bvh.h"

namespace abut {

Tree::Tree(const Operand& geometry, int leaf_size) : leaf_size_(std::min(leaf_size, kLeafSize)) {
  if (leaf_size < 1) throw std::invalid_argument("leaf_size must be at least 1");
  rebuild(geometry);
}

Tree::Tree(const Tree& other) : leaf_size_(kLeafSize) { *this = other; }

Tree& Tree::operator=(const Tree& other) {
  if (this != &other) {
    const std::scoped_lock lock(mutex_, other.mutex_);
    leaf_size_ = other.leaf_size_;
    current_ = other.current_;
  }
  return *this;
}

std::shared_ptr<const Bvh> Tree::snapshot() const {
  const std::lock_guard lock(mutex_);
  return current_;
}

template <class Build>
void Tree::replace(const Build& build) {
  std::unique_lock lock(mutex_);
  std::shared_ptr<Bvh> next = std::move(spare_);
  const int leaf_size = leaf_size_;
  lock.unlock();
  if (next.use_count() != 1) next = std::make_shared<Bvh>();  // a search may still read the spare
  std::atomic_thread_fence(std::memory_order_acquire);
  build(*next, leaf_size);
  lock.lock();
  spare_ = std::exchange(current_, std::move(next));
}

void Tree::rebuild(const Operand& geometry) {
  replace([&](Bvh& next, int leaf_size) {
    build(next, geometry.elements().view, leaf_size, "a");
    geometry.attach_solids(next);
  });
}

void Tree::refit(const Operand& operand) {
  const OwnedGeometry elements = operand.elements();
  const Geometry& geometry = elements.view;
  const std::shared_ptr<const Bvh> old = snapshot();
  if (geometry.size() != old->size() || geometry.dim() != old->dim) {
    throw std::invalid_argument("a has " + std::to_string(geometry.size()) + " elements in " +
                                std::to_string(geometry.dim()) + "D, but the tree has " +
                                std::to_string(old->size()) + " in " + std::to_string(old->dim) +
                                "D: use rebuild");
  }
  check(geometry, "a");
  replace([&](Bvh& next, int /*leaf_size*/) {
    next.leaf_size = old->leaf_size;
    next.keeps_order_of_equals = false;
    next.order.reserve(old->size() + kPacketSize);
    next.order = old->order;
    next.packet_start = old->packet_start;
    next.blocks = old->blocks;
    next.groups = old->groups;
    next.nodes = old->nodes;
    fit(next, geometry);
    operand.attach_solids(next);
  });
}

std::size_t Tree::size() const { return snapshot()->size(); }

int Tree::dim() const { return snapshot()->dim; }

TreeArrays Tree::arrays() const {
  const std::shared_ptr<const Bvh> bvh = snapshot();
  const std::size_t count = bvh->nodes.size();
  const std::size_t dim = bvh->dim;
  if (count > INT32_MAX) throw std::length_error("the tree has more nodes than int32 can number");
  TreeArrays out;
  out.root = count != 0 ? 0 : -1;
  out.leaf_order = bvh->order;
  for (auto* links : {&out.left, &out.right, &out.parent, &out.leaf_start, &out.leaf_stop}) {
    links->resize(count);
    std::ranges::fill(*links, -1);
  }
  out.node_min.resize(count * dim);
  out.node_max.resize(count * dim);
  for (std::size_t i = 0; i < count; ++i) {
    std::copy_n(bvh->bounds(i), dim, &out.node_min[i * dim]);
    std::copy_n(bvh->bounds(i) + dim, dim, &out.node_max[i * dim]);
    const Node& node = bvh->nodes[i];
    if (node.extent == 1) {
      out.leaf_start[i] = node.begin;
      out.leaf_stop[i] = node.end;
    } else {
      out.left[i] = static_cast<std::int32_t>(i + 1);
      out.right[i] = static_cast<std::int32_t>(bvh->right_child(i));
      out.parent[out.left[i]] = out.parent[out.right[i]] = static_cast<std::int32_t>(i);
    }
  }
  return out;
}

}  // namespace abut
