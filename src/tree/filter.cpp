// For each own packet: pick the packets that touch it, then their elements that touch it, and then
// try each of those candidates against all of its lanes. No branch depends on a hit.
#include "tree/filter.h"

#include <cstring>

#include "geometry/dispatch.h"
#include "parallel/loops.h"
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
  const CappedTag<double, 8> d;
  const double* const HWY_RESTRICT first = boxes[0];
  const std::size_t stride = boxes.stride();
  std::size_t count = 0;
  for (std::int32_t start = begin; start < end; start += 8) {
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < 8; i += Lanes(d)) {
      auto touch = FirstN(d, Lanes(d));
      for (int k = 0; k < dim; ++k) {
        const double* const lo = first + k * stride + start + i;
        touch = And(touch, overlap(LoadU(d, lo), LoadU(d, lo + dim * stride), Set(d, region[k]),
                                   Set(d, region[dim + k])));
      }
      bits |= bits_of(d, touch) << i;
    }
    bits &= (1U << std::min(end - start, 8)) - 1;
    count += store_indices<8>(bits, start, out + count);
  }
  return count;
}

struct Verdict {
  std::uint32_t hits = 0;
  std::uint32_t doubts = 0;
};

// The first `kLanes` lanes of `tile` against the one element whose fields `single` points into.
template <bool kDoubts, std::size_t kLanes, Shapes kShapes, Shapes kSingle, class D>
HWY_INLINE Verdict test(Fields<kShapes, D> fields, const float* tile, Fields<kSingle, D> of_single,
                        const float* single) {
  const CappedTag<float, kLanes> d;
  const int dim = fields.dim;
  Verdict verdict;
  for (std::size_t i = 0; i < kLanes; i += Lanes(d)) {
    auto hit = FirstN(d, Lanes(d));
    auto measure = Zero(d);
    for (int k = 0; k < dim; ++k) {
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
  Buffer<std::int32_t> near;        // indices into `packets`, for each own packet in turn
  Buffer<std::int32_t> candidates;  // offsets into the tiles, likewise
  std::array<std::uint32_t, kBlockSize> near_end, candidates_end;
};

// Each step runs for all own packets before the next begins, so that the length of every loop is
// known long before it ends.
template <Shapes kShapes, class D>
class BlockFilter {
  // A packet's bounds are a box even where its elements are round.
  using BoundsFields = Fields<kShapes == Shapes::kRound ? Shapes::kAny : kShapes, D>;

 public:
  BlockFilter(const Batch& batch, D dim, Scratch& scratch)
      : batch_(batch),
        own_(*batch.sides.own),
        fields_{dim},
        bounds_fields_{dim},
        scratch_(scratch) {}

  void run(Buffer<Match>& matches, Buffer<std::uint32_t>& doubtful) {
    pick_packets();
    if (!batch_.with_itself && count_ == own_count_) return;
    make_tiles();
    const std::size_t groups = chunk_count(count_, kPacketSize);
    scratch_.near.assign_size((own_count_ * groups + 1) * kPacketSize);
    pick_near(bounds_tiles_, scratch_.near.data());
    scratch_.candidates.assign_size((scratch_.near_end[own_count_ - 1] + 1UL) * kPacketSize);
    pick_candidates(tiles_, bounds_tiles_, scratch_.candidates.data());

    const std::size_t most = scratch_.candidates_end[own_count_ - 1] + own_count_ * kPacketSize;
    const std::size_t earlier = matches.size();
    matches.resize(earlier + most);
    doubtful.assign_size(most);
    const auto [found, doubts] = try_candidates(tiles_, matches.data() + earlier, doubtful.data());
    matches.resize(earlier + found);
    doubtful.resize(doubts);
  }

 private:
  HWY_NOINLINE void pick_packets() {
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

  HWY_NOINLINE void make_tiles() {
    const std::size_t count = count_;
    const D dim = fields_.dim;
    scratch_.lanes.assign_size(count);
    scratch_.bounds.reshape(2 * dim, count);
    scratch_.tiles.assign_size(count * fields_.size() +
                               chunk_count(count, kPacketSize) * bounds_fields_.size() +
                               kPacketSize);
    tiles_ = scratch_.tiles.data();
    bounds_tiles_ = tiles_ + count * fields_.size();

    const Frame frame(batch_, dim);
    convert(frame, own_, 0, own_count_, tiles_);
    convert(frame, *batch_.sides.other, own_count_, count, tiles_);
    for (std::size_t i = 0; i < count; i += kPacketSize) {
      make_bounds_tile(bounds_fields_, frame, scratch_.bounds, i,
                       bounds_tiles_ + i / kPacketSize * bounds_fields_.size());
    }
  }

  HWY_INLINE void convert(const Frame& frame, const Bvh& bvh, std::size_t begin, std::size_t end,
                          float* HWY_RESTRICT tiles) {
    const std::int32_t* const packets = scratch_.packets.data();
    const std::int32_t* const starts = bvh.packet_start.data();
    for (std::size_t i = begin; i < end; ++i) {
      const std::int32_t packet = packets[i];
      scratch_.lanes[i] = (1U << (starts[packet + 1] - starts[packet])) - 1;
      for (int k = 0; k < 2 * fields_.dim; ++k)
        scratch_.bounds[k][i] = bvh.packet_bounds[k][packet];
    }
    for (std::size_t i = begin; i < end; ++i) {
      make_tile(fields_, frame, bvh, starts[packets[i]], tiles + i * fields_.size());
    }
  }

  const float* bounds_of(const float* bounds_tiles, std::size_t packet) const {
    return bounds_tiles + packet / kPacketSize * bounds_fields_.size() + packet % kPacketSize;
  }

  HWY_NOINLINE void pick_near(const float* HWY_RESTRICT bounds, std::int32_t* HWY_RESTRICT out) {
    const std::int32_t count = count_;
    const BoundsFields fields = bounds_fields_;
    std::uint32_t size = 0;
    for (std::int32_t own = 0; own < own_count_; ++own) {
      const std::int32_t first = batch_.with_itself ? own + 1 : own_count_;
      const float* const single = bounds_of(bounds, own);
      std::uint32_t wanted = 0xFFFFU << first % kPacketSize;
      for (std::int32_t i = first - first % kPacketSize; i < count; i += kPacketSize) {
        wanted &= (1U << std::min(count - i, kPacketSize)) - 1;
        const Verdict verdict =
            test<false, kPacketSize>(fields, bounds_of(bounds, i), fields, single);
        size += store_indices(verdict.hits & wanted, i, out + size);
        wanted = 0xFFFFU;
      }
      scratch_.near_end[own] = size;
    }
  }

  HWY_NOINLINE void pick_candidates(const float* HWY_RESTRICT tiles,
                                    const float* HWY_RESTRICT bounds,
                                    std::int32_t* HWY_RESTRICT out) {
    const std::int32_t* const near = scratch_.near.data();
    const std::uint32_t* const lanes = scratch_.lanes.data();
    const Fields<kShapes, D> fields = fields_;
    std::size_t size = 0;
    std::size_t n = 0;
    for (std::int32_t own = 0; own < own_count_; ++own) {
      const float* const single = bounds_of(bounds, own);
      for (const std::size_t end = scratch_.near_end[own]; n < end; ++n) {
        const std::int32_t offset = near[n] * fields.size();
        const Verdict verdict =
            test<false, kPacketSize>(fields, tiles + offset, BoundsFields{fields.dim}, single);
        size += store_indices(verdict.hits & lanes[near[n]], offset, out + size);
      }
      scratch_.candidates_end[own] = static_cast<std::uint32_t>(size);
    }
  }

  HWY_NOINLINE std::pair<std::size_t, std::size_t> try_candidates(
      const float* HWY_RESTRICT tiles, Match* HWY_RESTRICT out,
      std::uint32_t* HWY_RESTRICT doubtful) const {
    constexpr int kHalf = kPacketSize / 2;
    const Fields<kShapes, D> fields = fields_;
    const std::int32_t* candidate = scratch_.candidates.data();
    std::size_t found = 0;
    std::size_t doubts = 0;
    for (std::int32_t own = 0; own < own_count_; ++own) {
      const float* const tile = tiles + static_cast<std::size_t>(own) * fields.size();
      const std::uint32_t lanes = scratch_.lanes[own];
      const std::uint32_t packet = own_.packet_start[scratch_.packets[own]] - batch_.sides.base;
      const auto record = [&](const float* single, Verdict verdict,
                              std::uint32_t allowed) HWY_ATTR {
        if (HWY_UNLIKELY(verdict.doubts & allowed)) {
          doubtful[doubts++] = static_cast<std::uint32_t>(found);
        }
        const std::uint32_t hits = verdict.hits & allowed;
        const std::uint32_t lanes_and_packet = hits | packet << 16;
        std::memcpy(&out[found].other, single + fields.position(), sizeof(std::int32_t));
        std::memcpy(reinterpret_cast<char*>(out + found) + offsetof(Match, lanes),
                    &lanes_and_packet, 4);
        found += hits != 0 ? 1 : 0;
      };
      if (batch_.with_itself) {  // each element meets the lanes before its own
        for (int lane = 1; lane <= kHalf; ++lane) {
          record(tile + lane, test<true, kHalf>(fields, tile, fields, tile + lane),
                 (lanes >> lane & 1) * ((1U << lane) - 1));
        }
        for (int lane = kHalf + 1; lanes >> lane != 0; ++lane) {
          record(tile + lane, test<true, kPacketSize>(fields, tile, fields, tile + lane),
                 (1U << lane) - 1);
        }
      }
      const std::int32_t* const end = scratch_.candidates.data() + scratch_.candidates_end[own];
      if (lanes >> kHalf == 0) {
        for (; candidate != end; ++candidate) {
          const float* const single = tiles + *candidate;
          record(single, test<true, kHalf>(fields, tile, fields, single), lanes);
        }
      }
      for (; candidate != end; ++candidate) {
        const float* const single = tiles + *candidate;
        record(single, test<true, kPacketSize>(fields, tile, fields, single), lanes);
      }
    }
    return {found, doubts};
  }

  const Batch& batch_;
  const Bvh& own_;
  Fields<kShapes, D> fields_;
  BoundsFields bounds_fields_;
  Scratch& scratch_;
  float* tiles_ = nullptr;
  float* bounds_tiles_ = nullptr;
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
