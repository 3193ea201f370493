// For each own packet: pick the packets that touch it, then their elements that touch it, and then
// try each of those candidates against all of its lanes. No branch depends on a hit.
#include "tree/filter.h"

#include <cstring>

#include "geometry/dispatch.h"
#include "parallel/targets.h"
#include "tree/exact.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tree/filter.cpp"
#include <hwy/foreach_target.h>

#include "tree/tiles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace abut::HWY_NAMESPACE {
namespace {

template <class D>
HWY_INLINE std::size_t select_boxes(const Columns<double>& boxes, std::int32_t begin,
                                    std::int32_t end, D dim, const double* HWY_RESTRICT region,
                                    std::int32_t* HWY_RESTRICT out) {
  const Doubles d;
  const Ints di;
  const double* const HWY_RESTRICT first = boxes[0];
  const std::ptrdiff_t stride = boxes[1] - first;
  std::size_t count = 0;
  for (std::int32_t start = begin; start < end; start += static_cast<std::int32_t>(Lanes(di))) {
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < Lanes(di); i += Lanes(d)) {
      auto touch = FirstN(d, Lanes(d));
      for (int k = 0; k < dim; ++k) {
        const double* const lo = first + k * stride + start + i;
        touch = And(touch, overlap(LoadU(d, lo), LoadU(d, lo + dim * stride), Set(d, region[k]),
                                   Set(d, region[dim + k])));
      }
      bits |= bits_of(d, touch) << i;
    }
    bits &= (1U << std::min(end - start, kPacketSize)) - 1;
    count += store_selected(di, Add(Iota(di, 0), Set(di, start)), bits, out + count);
  }
  return count;
}

struct Verdict {
  std::uint32_t hits = 0;
  std::uint32_t doubts = 0;
};

// All lanes of `tile` against the one element whose fields `single` points into.
template <bool kDoubts, Shapes kShapes, Shapes kSingle, class D>
HWY_INLINE Verdict test(Fields<kShapes, D> fields, const float* tile, Fields<kSingle, D> of_single,
                        const float* single) {
  const Floats d;
  Verdict verdict;
  HWY_UNROLL(2)
  for (std::size_t i = 0; i < kPacketSize; i += Lanes(d)) {
    auto hit = FirstN(d, Lanes(d));
    auto measure = Zero(d);
    HWY_UNROLL(3)
    for (int k = 0; k < fields.dim; ++k) {
      const auto a_lo = Load(d, tile + fields.lo(k) + i);
      const auto a_hi = Load(d, tile + fields.hi(k) + i);
      const auto b_lo = Set(d, single[of_single.lo(k)]);
      const auto b_hi = Set(d, single[of_single.hi(k)]);
      if constexpr (fields.kHasRadii) {
        const auto apart =
            kSingle == Shapes::kRound ? Sub(a_lo, b_lo) : gap(a_lo, a_hi, b_lo, b_hi);
        measure = k == 0 ? Mul(apart, apart) : MulAdd(apart, apart, measure);
      } else if constexpr (kShapes == Shapes::kBoxes && kDoubts) {
        const auto apart = separation(a_lo, a_hi, b_lo, b_hi);
        measure = k == 0 ? apart : Max(measure, apart);
      } else {
        const auto touch = overlap(a_lo, a_hi, b_lo, b_hi);
        hit = k == 0 ? touch : And(hit, touch);
      }
    }
    auto sure = hit;
    if constexpr (fields.kHasRadii) {
      const auto outer = Add(Load(d, tile + fields.outer() + i), Set(d, single[of_single.outer()]));
      const auto inner = Add(Load(d, tile + fields.inner() + i), Set(d, single[of_single.inner()]));
      hit = Le(measure, Mul(outer, outer));
      sure = Lt(measure, Mul(outer, inner));
    } else if constexpr (kShapes == Shapes::kBoxes && kDoubts) {
      hit = Le(measure, Zero(d));
      sure = Lt(measure, Zero(d));
    }
    verdict.hits |= bits_of(d, hit) << i;
    if (kDoubts && kShapes != Shapes::kFloatBoxes) {
      verdict.doubts |= bits_of(d, AndNot(sure, hit)) << i;
    }
  }
  return verdict;
}

// Each thread keeps its own, so a search allocates next to nothing.
struct Scratch {
  Buffer<std::int32_t> packets;  // the block's own, then the other tree's that touch the block
  Buffer<std::uint32_t> lanes;   // which of their lanes are filled
  Columns<double> bounds;
  Buffer<float> tiles;
  Buffer<double> region;
  Buffer<std::int32_t> near;
  Buffer<std::int32_t> candidates;  // offsets into the tiles
};

template <Shapes kShapes, class D>
class BlockFilter {
  // A packet's bounds are a box even where its elements are round.
  using BoundsFields = Fields<kShapes == Shapes::kRound ? Shapes::kAny : kShapes, D>;

 public:
  BlockFilter(const Batch& batch, D dim, Scratch& scratch)
      : batch_(batch), own_(*batch.sides.own), fields_{dim}, scratch_(scratch) {}

  void run(Buffer<Match>& matches, Buffer<std::uint32_t>& doubtful) {
    pick_packets();
    if (!batch_.with_itself && count_ == own_count_) return;
    const Frame frame(batch_, fields_.dim);
    make_tiles(frame);
    const BoundsFields bounds_fields{fields_.dim};
    float* const bounds_tile = tiles_ + static_cast<std::size_t>(count_) * fields_.size();
    const std::size_t first_match = matches.size();
    for (std::int32_t i = 0; i < own_count_; ++i) {
      if (i % kPacketSize == 0) {
        make_bounds_tile(bounds_fields, frame, own_, scratch_.packets[i], bounds_tile);
      }
      const std::size_t candidates = pick_candidates(
          pick_near(i), tiles_, bounds_tile + i % kPacketSize, scratch_.candidates.data());
      const std::size_t size = matches.size();
      matches.resize(size + candidates);
      const std::size_t found = try_candidates(i, candidates, tiles_, matches.data() + size,
                                               size - first_match, doubtful);
      matches.resize(size + found);
    }
  }

 private:
  void pick_packets() {
    const std::int32_t first = own_.blocks[batch_.block].first_packet;
    count_ = own_count_ = own_.blocks[batch_.block + 1].first_packet - first;
    scratch_.packets.assign_size(count_);
    for (std::int32_t i = 0; i < count_; ++i) scratch_.packets[i] = first + i;
    const Bvh& other = *batch_.sides.other;
    for (const std::int32_t partner : batch_.partners) {
      scratch_.packets.resize(count_ + kBlockSize + kPacketSize);
      count_ += static_cast<std::int32_t>(
          select_boxes(other.packet_bounds, other.blocks[partner].first_packet,
                       other.blocks[partner + 1].first_packet, fields_.dim, batch_.region,
                       &scratch_.packets[count_]));
    }
  }

  void make_tiles(const Frame& frame) {
    const std::size_t count = count_;
    const D dim = fields_.dim;
    scratch_.lanes.assign_size(count);
    scratch_.bounds.reshape(2 * dim, count);
    scratch_.region.assign_size(2 * dim);
    scratch_.near.assign_size(count + kPacketSize);
    scratch_.candidates.assign_size((count + 1) * kPacketSize);
    constexpr std::size_t kTileAlignment = kPacketSize * sizeof(float);
    scratch_.tiles.assign_size(count * fields_.size() + BoundsFields{dim}.size() + kPacketSize);
    tiles_ = scratch_.tiles.data();
    tiles_ += -reinterpret_cast<std::uintptr_t>(tiles_) % kTileAlignment / sizeof(float);
    for (std::int32_t i = 0; i < count_; ++i) {
      const Bvh& bvh = i < own_count_ ? own_ : *batch_.sides.other;
      const std::int32_t packet = scratch_.packets[i];
      const std::int32_t first = bvh.packet_start[packet];
      scratch_.lanes[i] = (1U << (bvh.packet_start[packet + 1] - first)) - 1;
      for (int k = 0; k < 2 * dim; ++k) scratch_.bounds[k][i] = bvh.packet_bounds[k][packet];
      make_tile(fields_, frame, bvh, first, tiles_ + static_cast<std::size_t>(i) * fields_.size());
    }
  }

  HWY_INLINE std::size_t pick_near(std::int32_t own) {
    const D dim = fields_.dim;
    double* const region = scratch_.region.data();
    for (int k = 0; k < 2 * dim; ++k) region[k] = scratch_.bounds[k][own];
    if (fields_.kHasRadii) grow(region, dim, batch_.reach, region);
    return select_boxes(scratch_.bounds, batch_.with_itself ? own : own_count_, count_, dim, region,
                        scratch_.near.data());
  }

  HWY_INLINE std::size_t pick_candidates(std::size_t near, const float* HWY_RESTRICT tiles,
                                         const float* HWY_RESTRICT bounds,
                                         std::int32_t* HWY_RESTRICT out) const {
    const Ints di;
    const std::int32_t* const packets = scratch_.near.data();
    const std::uint32_t* const lanes = scratch_.lanes.data();
    std::size_t count = 0;
    for (std::size_t n = 0; n < near; ++n) {
      const std::int32_t offset = packets[n] * fields_.size();
      const std::uint32_t hits =
          test<false>(fields_, tiles + offset, BoundsFields{fields_.dim}, bounds).hits &
          lanes[packets[n]];
      HWY_UNROLL(2)
      for (std::size_t i = 0; i < kPacketSize; i += Lanes(di)) {
        const auto offsets = Add(Iota(di, static_cast<std::int32_t>(i)), Set(di, offset));
        count += store_selected(di, offsets, hits >> i, out + count);
      }
    }
    return count;
  }

  HWY_INLINE std::size_t try_candidates(std::int32_t own, std::size_t count,
                                        const float* HWY_RESTRICT tiles, Match* HWY_RESTRICT out,
                                        std::size_t earlier, Buffer<std::uint32_t>& doubtful) {
    const std::int32_t own_offset = own * fields_.size();
    const std::uint32_t lanes = scratch_.lanes[own];
    const auto packet =
        static_cast<std::uint16_t>(own_.packet_start[scratch_.packets[own]] - batch_.sides.base);
    const std::int32_t* const candidates = scratch_.candidates.data();
    doubtful.reserve(doubtful.size() + count);
    std::uint32_t* HWY_RESTRICT doubts = doubtful.end();
    std::size_t found = 0;
    for (std::size_t c = 0; c < count; ++c) {
      const float* const candidate = tiles + candidates[c];
      const Verdict verdict = test<true>(fields_, tiles + own_offset, fields_, candidate);
      // A candidate from this very packet meets only the lanes before its own.
      const std::uint32_t allowed =
          lanes & ((1U << std::min(candidates[c] - own_offset, kPacketSize)) - 1);
      const std::uint32_t hits = verdict.hits & allowed;
      if (HWY_UNLIKELY(verdict.doubts & allowed)) {
        *doubts++ = static_cast<std::uint32_t>(earlier + found);
      }
      std::memcpy(&out[found].other, candidate + fields_.position(), sizeof(std::int32_t));
      out[found].lanes = static_cast<std::uint16_t>(hits);
      out[found].packet = packet;
      found += hits != 0 ? 1 : 0;
    }
    doubtful.resize(doubts - doubtful.begin());
    return found;
  }

  const Batch& batch_;
  const Bvh& own_;
  Fields<kShapes, D> fields_;
  Scratch& scratch_;
  float* tiles_ = nullptr;
  std::int32_t own_count_ = 0;
  std::int32_t count_ = 0;
};

template <Shapes kShapes>
void filter_as(const Batch& batch, Scratch& scratch, Buffer<Match>& matches,
               Buffer<std::uint32_t>& doubtful) {
  with_dim(batch.sides.own->dim, [&]<class D>(D dim) HWY_ATTR {
    BlockFilter<kShapes, D>(batch, dim, scratch).run(matches, doubtful);
  });
}

void filter_batch(const Batch& batch, Buffer<Match>& matches, Buffer<std::uint32_t>& doubtful) {
  thread_local Scratch scratch;
  const Bvh& own = *batch.sides.own;
  const Bvh& other = *batch.sides.other;
  if (own.kind != Kind::kBoxes && other.kind != Kind::kBoxes) {
    filter_as<Shapes::kRound>(batch, scratch, matches, doubtful);
  } else if (!is_box_overlap(own, other, batch.within)) {
    filter_as<Shapes::kAny>(batch, scratch, matches, doubtful);
  } else if (own.is_double || other.is_double) {
    filter_as<Shapes::kBoxes>(batch, scratch, matches, doubtful);
  } else {
    filter_as<Shapes::kFloatBoxes>(batch, scratch, matches, doubtful);
  }
}

std::size_t select_any(const Columns<double>& boxes, std::size_t count, int dim,
                       const double* region, std::int32_t* out) {
  return select_boxes(boxes, 0, static_cast<std::int32_t>(count), Dim<0>{dim}, region, out);
}

}  // namespace
}  // namespace abut::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace abut {

HWY_EXPORT(filter_batch);
HWY_EXPORT(select_any);

void filter(const Batch& batch, Buffer<Match>& matches, Buffer<std::uint32_t>& doubtful) {
  HWY_DYNAMIC_DISPATCH(filter_batch)(batch, matches, doubtful);
}

std::size_t select_touching(const Columns<double>& boxes, std::size_t count, int dim,
                            const double* region, std::int32_t* out) {
  return HWY_DYNAMIC_DISPATCH(select_any)(boxes, count, dim, region, out);
}

}  // namespace abut
#endif
