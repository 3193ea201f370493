// The linear BVH as it lies in memory.
//
// Elements are sorted along a Morton curve, and every node is a range of them. Three sizes of
// range matter to a search: a packet fills the SIMD lanes, a block is filtered in one float32
// frame, and a group is one thread's task. None of the sizes depends on the machine.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include "abut/buffer.h"
#include "abut/geometry.h"
#include "abut/tree.h"

namespace abut {

inline constexpr int kPacketSize = 16;
inline constexpr int kBlockSize = kLeafSize;
inline constexpr int kGroupSize = 2048;
/// Fewer elements take less time than waking a thread saves.
inline constexpr std::size_t kWorthThreads = 4096;

/// Numbers stored field by field. A vector load that starts at any row stays inside.
template <class T>
class Columns {
 public:
  /// Does not keep the contents.
  void reshape(int fields, std::size_t rows) {
    // An odd number of cache lines keeps the fields of one row in different cache sets.
    stride_ = ((rows + 2 * kPacketSize - 1) / kPacketSize | 1) * kPacketSize;
    values_.assign_size(fields * stride_);
    for (int field = 0; field < fields; ++field) {
      std::fill_n((*this)[field] + rows, kPacketSize, T{});
    }
  }
  std::size_t stride() const { return stride_; }
  T* operator[](int field) { return values_.data() + field * stride_; }
  const T* operator[](int field) const { return values_.data() + field * stride_; }

 private:
  Buffer<T> values_;
  std::size_t stride_ = 0;
};

/// Nodes are in depth-first order, so a node's left child follows it.
struct Node {
  std::int32_t begin, end;  ///< its elements
  std::uint32_t extent;     ///< the nodes in its subtree, itself included
  std::int32_t block;       ///< its first block, for blocks and the nodes above them

  std::int32_t size() const { return end - begin; }
};

struct Block {
  std::uint32_t node;
  std::int32_t first_packet;
  double girth;  ///< the sum of its edges
};

class ExactTest;

/// Bounds are `dim` lower ones and then `dim` upper ones.
struct Bvh {
  Kind kind = Kind::kPoints;
  bool is_double = false;
  int dim = 0;
  int leaf_size = kLeafSize;
  bool is_sorted = true;
  bool keeps_order_of_equals = false;    ///< equal elements have rising rows, until a refit
  std::shared_ptr<const Solids> solids;  ///< if the elements are the bounding boxes of those
  const ExactTest* test = nullptr;       ///< for those

  Buffer<std::int32_t> order;  ///< the input row of each sorted element
  Columns<float> floats;       ///< lower corners, then upper ones for boxes, unless `is_double`
  Columns<double> doubles;
  Columns<double> radii;  ///< for balls

  Buffer<std::int32_t> packet_start;  ///< with one past the last
  Columns<double> packet_bounds;
  Buffer<Block> blocks;          ///< with one past the last
  Buffer<std::uint32_t> groups;  ///< their nodes
  Buffer<Node> nodes;
  Buffer<double> node_bounds;

  std::size_t size() const { return order.size(); }
  int first_upper_field() const { return kind == Kind::kBoxes ? dim : 0; }
  const double* bounds(std::size_t node) const { return &node_bounds[node * 2 * dim]; }
  std::size_t right_child(std::size_t node) const { return node + 1 + nodes[node + 1].extent; }
  /// The first, and one past the last.
  std::pair<std::int32_t, std::int32_t> blocks_of_group(std::size_t group) const {
    return {nodes[groups[group]].block, group + 1 < groups.size()
                                            ? nodes[groups[group + 1]].block
                                            : static_cast<std::int32_t>(blocks.size() - 1)};
  }
};

/// One sorted element, as `geometry/element.h` takes it.
struct SortedElement {
  const Bvh& bvh;
  std::size_t position;

  double field(int k) const {
    return bvh.is_double ? bvh.doubles[k][position] : bvh.floats[k][position];
  }
  double lo(int axis) const { return field(axis); }
  double hi(int axis) const { return field(bvh.first_upper_field() + axis); }
  double radius() const { return bvh.kind == Kind::kBalls ? bvh.radii[0][position] : 0; }
};

/// What a build works in. A caller that keeps it builds again without allocating.
struct BuildMemory {
  struct Parts;
  BuildMemory();
  ~BuildMemory();
  std::unique_ptr<Parts> parts;
};

/// Sorts and splits `geometry`, in the memory that `bvh` has. Errors call the geometry `name`.
void build(Bvh& bvh, const Geometry& geometry, int leaf_size, std::string_view name,
           const BuildMemory& memory = {});

/// The same without the sort, for a search that is too short to repay it. `bvh` must be new.
void build_unsorted(Bvh& bvh, const Geometry& geometry, std::string_view name);

/// Copies valid geometry in the order that `bvh` has, and computes all bounds.
void fit(Bvh& bvh, const Geometry& geometry);

}  // namespace abut
