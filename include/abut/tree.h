// A linear BVH that lives across steps.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>

#include "abut/buffer.h"
#include "abut/geometry.h"
#include "abut/shapes.h"

namespace abut {

struct Bvh;
class Solids;
class Tree;

/// A view, and what keeps its arrays alive unless the caller does.
struct OwnedGeometry {
  Geometry view;
  std::shared_ptr<const void> owner;
};

/// An argument of a verb: `Points`, `Balls`, `Boxes`, a `Mesh`, `Bodies` or a `Tree`.
class Operand {
 public:
  Operand(const Geometry& geometry) : geometry_(geometry) {}
  Operand(const Mesh& mesh);
  Operand(const Bodies& bodies);
  Operand(const Tree& tree);

  int dim() const;
  /// Null unless it was made from one.
  const Geometry* geometry() const { return geometry_ ? &*geometry_ : nullptr; }
  /// Null unless its elements are triangles or bodies.
  const std::shared_ptr<const Solids>& solids() const { return solids_; }
  /// In the order that they were given. For solids these are their bounding boxes.
  OwnedGeometry elements() const;
  /// Builds one if need be. Errors call the argument `name`. It is not sorted if that would not pay
  /// in a search against `other`.
  std::shared_ptr<const Bvh> bvh(const char* name, const Operand* other = nullptr) const;

 private:
  friend class Tree;
  void attach_solids(Bvh& bvh) const;

  std::optional<Geometry> geometry_;
  std::shared_ptr<const Bvh> bvh_;
  std::shared_ptr<const Solids> solids_;
};

BoundingBoxes boxes(const Operand& geometry);

/// The default and the largest leaf.
inline constexpr int kLeafSize = 256;

/// A snapshot of a tree's M nodes, in depth-first order. -1 stands for none.
struct TreeArrays {
  std::int32_t root = -1;
  Buffer<std::int32_t> left, right, parent;
  Buffer<double> node_min, node_max;  ///< (M, D)
  Buffer<std::int32_t> leaf_order;    ///< (N,) the rows of the input, as the leaves hold them
  /// Leaf `i` holds `leaf_order[leaf_start[i]]` up to, not including, `leaf_order[leaf_stop[i]]`.
  Buffer<std::int32_t> leaf_start, leaf_stop;
};

/// Keeps its own copy of the geometry. All members are safe to call from several threads, and one
/// that throws leaves the tree as it was.
class Tree {
 public:
  /// No leaf holds more than `leaf_size` elements.
  explicit Tree(const Operand& geometry, int leaf_size = kLeafSize);
  Tree(const Tree& other);
  Tree& operator=(const Tree& other);
  ~Tree() = default;

  /// Sorts any new geometry afresh.
  void rebuild(const Operand& geometry);
  /// Takes new places and sizes for the same number of elements, and keeps their order. Searches
  /// stay exact, and slow down as neighbours drift apart.
  void refit(const Operand& geometry);

  std::size_t size() const;
  int dim() const;
  TreeArrays arrays() const;

 private:
  friend class Operand;
  std::shared_ptr<const Bvh> snapshot() const;
  template <class Build>
  void replace(const Build& build);

  mutable std::mutex mutex_;
  int leaf_size_;
  // Searches share `current_`. The next version is built in the memory of the one before.
  std::shared_ptr<Bvh> current_, spare_;
};

}  // namespace abut
