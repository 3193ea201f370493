#include "solid/solids.h"

namespace abut {
namespace {

constexpr std::size_t kTestsWorthASort = 128 * 128;

OwnedGeometry unsorted(const Bvh& tree) {
  const std::size_t dim = tree.dim;
  auto arrays = std::make_shared<std::array<Buffer<double>, 2>>();
  auto& [lo, rest] = *arrays;
  lo.resize(tree.size() * dim);
  rest.resize(tree.kind == Kind::kBoxes ? lo.size() : tree.kind == Kind::kBalls ? tree.size() : 0);
  for (std::size_t position = 0; position < tree.size(); ++position) {
    const SortedElement element{tree, position};
    const std::size_t row = tree.order[position];
    if (tree.kind == Kind::kBalls) rest[row] = element.radius();
    for (int k = 0; k < tree.dim; ++k) {
      lo[row * dim + k] = element.lo(k);
      if (tree.kind == Kind::kBoxes) rest[row * dim + k] = element.hi(k);
    }
  }
  const Rows rows(lo, tree.dim);
  if (tree.kind == Kind::kPoints) return {Points(rows), arrays};
  if (tree.kind == Kind::kBalls) return {Balls(rows, rest), arrays};
  return {Boxes(rows, {rest, tree.dim}), arrays};
}

}  // namespace

Operand::Operand(const Mesh& mesh) : solids_(std::make_shared<const Solids>(mesh)) {}
Operand::Operand(const Bodies& bodies) : solids_(std::make_shared<const Solids>(bodies)) {}
Operand::Operand(const Tree& tree) : bvh_(tree.snapshot()), solids_(bvh_->solids) {}

int Operand::dim() const {
  return geometry_ ? geometry_->dim() : bvh_ ? bvh_->dim : solids_->dim();
}

OwnedGeometry Operand::elements() const {
  if (geometry_) return {*geometry_, nullptr};
  if (bvh_) return unsorted(*bvh_);
  const auto bounds = std::make_shared<const BoundingBoxes>(solids_->boxes());
  return {bounds->view(), bounds};
}

void Operand::attach_solids(Bvh& bvh) const {
  bvh.solids = solids_;
  bvh.test = solids_ ? &solid_test() : nullptr;
}

std::shared_ptr<const Bvh> Operand::bvh(const char* name, const Operand* other) const {
  if (bvh_) return bvh_;
  auto built = std::make_shared<Bvh>();
  const OwnedGeometry own = elements();
  const std::size_t size = own.view.size();
  const bool is_small_search = other != nullptr && other->geometry_ && size <= kBlockSize &&
                               size * other->geometry_->size() <= kTestsWorthASort;
  if (size <= kPacketSize || is_small_search) {
    build_unsorted(*built, own.view, name);
  } else {
    build(*built, own.view, kLeafSize, name);
  }
  attach_solids(*built);
  return built;
}

BoundingBoxes boxes(const Operand& geometry) { return boxes(geometry.elements().view); }

}  // namespace abut
