// A tile is a packet in float32, in the frame of the block that is being searched: its fields one
// after another, each `kPacketSize` numbers long.
#if defined(ABUT_TREE_TILES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ABUT_TREE_TILES_INL_H
#undef ABUT_TREE_TILES_INL_H
#else
#define ABUT_TREE_TILES_INL_H
#endif

#include <algorithm>
#include <cmath>

#include "geometry/lanes-inl.h"
#include "tree/filter.h"

HWY_BEFORE_NAMESPACE();
namespace abut::HWY_NAMESPACE {

using Floats = CappedTag<float, kPacketSize>;
using Ints = Rebind<std::int32_t, Floats>;
using Doubles = CappedTag<double, kPacketSize>;

enum class Shapes : std::uint8_t {
  kFloatBoxes,  ///< overlap of float32 boxes, which the filter settles by itself
  kBoxes,       ///< overlap of other boxes: rounding keeps order, so only equality is doubtful
  kRound,       ///< points and balls
  kAny,
};

/// Where each field of a tile starts.
template <Shapes kShapes, class D>
struct Fields {
  static constexpr bool kHasRadii = kShapes == Shapes::kRound || kShapes == Shapes::kAny;
  D dim;

  int corners() const { return kShapes == Shapes::kRound ? dim : 2 * dim; }
  int lo(int axis) const { return axis * kPacketSize; }
  int hi(int axis) const { return (corners() - dim + axis) * kPacketSize; }
  /// The sorted position, as an integer.
  int position() const { return corners() * kPacketSize; }
  /// The radius and half of `within`, plus the element's tolerance.
  int outer() const { return position() + kPacketSize; }
  /// The same less three tolerances: `inner * outer` is below the square of the least true sum.
  int inner() const { return outer() + kPacketSize; }
  int size() const { return (corners() + (kHasRadii ? 3 : 1)) * kPacketSize; }
};

/// Puts a block near the origin at a size near 1, where float32 is precise and has range to spare.
struct Frame {
  /// Its square is finite. What is clamped to it gets an infinite tolerance.
  static constexpr float kFar = 1e18F;

  Frame(const Batch& batch, int dim) : region(batch.region), dim(dim) {
    double size = 0;
    for (int k = 0; k < dim; ++k) size = std::max(size, region[dim + k] - region[k]);
    // The cap keeps distances whose float64 square underflows inside the tolerance.
    scale = size > 0 && size < HUGE_VAL ? std::ldexp(1.0, std::min(-std::ilogb(size), 400)) : 1;
    half_within = batch.reach < HUGE_VAL ? batch.within / 2 : HUGE_VAL;
  }

  double origin(int axis) const { return std::clamp(0.0, region[axis], region[dim + axis]); }

  template <class V>
  HWY_INLINE V scaled(V length) const {
    return Min(Max(Mul(length, Like(length, scale)), Like(length, -kFar)), Like(length, kFar));
  }

  /// Bounds an element's share of the error in a distance, from the sum of its magnitudes.
  template <class V>
  HWY_INLINE V tolerance(V magnitude) const {
    const V bound = MulAdd(magnitude, Like(magnitude, (4 + dim) * 0x1p-23), Like(magnitude, 1e-15));
    return IfThenElse(Lt(magnitude, Like(magnitude, kFar)), bound, Like(magnitude, HUGE_VALF));
  }

  const double* region;
  int dim;
  double scale;
  double half_within;
};

/// Writes one field: `column - origin` in the frame's scale.
template <class T>
HWY_INLINE void convert_field(const Frame& frame, const T* column, double origin, float* field) {
  const Doubles d;
  const Rebind<float, Doubles> df;
  for (std::size_t i = 0; i < kPacketSize; i += Lanes(d)) {
    const auto offset = Sub(load_doubles(d, column + i), Set(d, origin));
    StoreU(DemoteTo(df, frame.scaled(offset)), df, field + i);
  }
}

template <class T>
HWY_INLINE void copy_field(const T* column, float* field) {
  const CappedTag<T, kPacketSize> d;
  const Rebind<float, decltype(d)> df;
  for (std::size_t i = 0; i < kPacketSize; i += Lanes(d)) {
    if constexpr (sizeof(T) == sizeof(float)) {
      StoreU(LoadU(d, column + i), d, field + i);
    } else {
      StoreU(DemoteTo(df, LoadU(d, column + i)), df, field + i);
    }
  }
}

/// Writes the corners of the `kPacketSize` rows from `first` on.
template <Shapes kShapes, class D, class T>
HWY_INLINE void convert_corners(Fields<kShapes, D> fields, const Frame& frame,
                                const Columns<T>& columns, int upper, std::size_t first,
                                float* tile) {
  for (int k = 0; k < fields.dim; ++k) {
    for (const bool high : {false, true}) {
      if (high && kShapes == Shapes::kRound) break;
      const T* const column = columns[high ? upper + k : k] + first;
      float* const field = tile + (high ? fields.hi(k) : fields.lo(k));
      if constexpr (kShapes != Shapes::kFloatBoxes) {
        convert_field(frame, column, frame.origin(k), field);
      } else {
        copy_field(column, field);
      }
    }
  }
}

/// Turns the plain radii in the `outer` field into the outer and the inner ones.
template <Shapes kShapes, class D>
HWY_INLINE void add_tolerances(Fields<kShapes, D> fields, const Frame& frame, float* tile) {
  const Floats d;
  for (std::size_t i = 0; i < kPacketSize; i += Lanes(d)) {
    const auto radius = LoadU(d, tile + fields.outer() + i);
    auto magnitude = radius;
    for (int k = 0; k < fields.dim; ++k) {
      magnitude = Add(magnitude, Max(Neg(LoadU(d, tile + fields.lo(k) + i)),
                                     LoadU(d, tile + fields.hi(k) + i)));
    }
    const auto tolerance = frame.tolerance(magnitude);
    StoreU(Add(radius, tolerance), d, tile + fields.outer() + i);
    StoreU(NegMulAdd(tolerance, Set(d, 3), radius), d, tile + fields.inner() + i);
  }
}

template <Shapes kShapes, class D>
HWY_INLINE void fill_radii(Fields<kShapes, D> fields, const Frame& frame, const double* radii,
                           float* tile) {
  static constexpr double kNone[kPacketSize] = {};
  convert_field(frame, radii != nullptr ? radii : kNone, -frame.half_within, tile + fields.outer());
  add_tolerances(fields, frame, tile);
}

/// The tile of the elements from `first` on. Lanes past the packet's end hold other elements.
template <Shapes kShapes, class D>
HWY_INLINE void make_tile(Fields<kShapes, D> fields, const Frame& frame, const Bvh& bvh,
                          std::int32_t first, float* tile) {
  if (kShapes != Shapes::kFloatBoxes && bvh.is_double) {
    convert_corners(fields, frame, bvh.doubles, bvh.first_upper_field(), first, tile);
  } else {
    convert_corners(fields, frame, bvh.floats, bvh.first_upper_field(), first, tile);
  }
  const Ints di;
  for (std::size_t i = 0; i < kPacketSize; i += Lanes(di)) {
    const auto positions = Add(Iota(di, 0), Set(di, first + static_cast<std::int32_t>(i)));
    StoreU(BitCast(Floats(), positions), Floats(), tile + fields.position() + i);
  }
  if constexpr (fields.kHasRadii) {
    fill_radii(fields, frame, bvh.kind == Kind::kBalls ? bvh.radii[0] + first : nullptr, tile);
  }
}

/// A tile whose elements are the `bounds` from `first` on.
template <Shapes kShapes, class D>
HWY_INLINE void make_bounds_tile(Fields<kShapes, D> fields, const Frame& frame,
                                 const Columns<double>& bounds, std::size_t first, float* tile) {
  convert_corners(fields, frame, bounds, fields.dim, first, tile);
  if constexpr (fields.kHasRadii) fill_radii(fields, frame, nullptr, tile);
}

}  // namespace abut::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
