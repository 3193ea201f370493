#include "hash_grid/scan.h"

#include "parallel/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "hash_grid/scan.cpp"
#include <hwy/foreach_target.h>

#include "geometry/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace abut::HWY_NAMESPACE {
namespace {

constexpr std::size_t kAtOnce = 8;

enum class Test : std::uint8_t { kOverlap, kRound, kAny };

template <Test kTest, class D>
class Scanner {
 public:
  Scanner(const Scan& scan, D dim) : scan_(scan), target_(*scan.target), dim_(dim) {}

  HWY_NOINLINE HWY_FLATTEN std::size_t run(Buffer<Pair>& out, std::size_t enough) {
    const SortedGrid::Level& level = *scan_.level;
    const Cells cells = level.cells;
    const std::uint32_t* const starts = target_.starts.data() + level.first_place;
    thread_local Buffer<std::int32_t> kept;
    kept.assign_size(level.end - level.begin + 2 * kPacketSize);
    std::int32_t* const hits = kept.data();
    const std::array<std::size_t, 4> rows_ahead{
        cells.place_of({-1, 1, 0}), cells.place_of({-1, -1, 1}), cells.place_of({-1, 0, 1}),
        cells.place_of({-1, 1, 1})};
    std::size_t position = scan_.begin;
    for (; position < scan_.end && out.size() < enough; ++position) {
      const GridShape own = scan_.source->shape_at(position);
      std::size_t count = 0;
      const auto add = [&](std::size_t begin, std::size_t end)
                           HWY_ATTR { count += select(own, begin, end, hits + count); };
      if (!scan_.same_level) {
        cells.for_each_row(region_of(own, scan_.within), level.span,
                           [&](std::size_t begin, std::size_t end, std::uint32_t tag) HWY_ATTR {
                             std::size_t kept_count = count;
                             if (starts[begin] != starts[end]) add(starts[begin], starts[end]);
                             for (std::size_t i = kept_count; i < count; ++i) {
                               hits[kept_count] = hits[i];
                               kept_count +=
                                   tag == Cells::kAnyTag ||
                                   tag == Cells::tag_of(cells.cell_of(target_.shape_at(hits[i])));
                             }
                             count = kept_count;
                           });
      } else if (cells.is_single()) {
        add(position + 1, level.end);
      } else {
        const std::size_t place = target_.places[position] - level.first_place;
        cells.for_each_run(place, 2, [&](std::size_t begin, std::size_t end) HWY_ATTR {
          add(begin == place ? position + 1 : starts[begin], starts[end]);
        });
        for (int row = 0; row < (dim_ == 3 ? 4 : dim_ - 1); ++row) {
          cells.for_each_run((place + rows_ahead[row]) & (cells.places() - 1), 3,
                             [&](std::size_t begin, std::size_t end)
                                 HWY_ATTR { add(starts[begin], starts[end]); });
        }
      }
      if (count != 0) write(scan_.source->rows[position], hits, count, out);
    }
    return position;
  }

 private:
  // The exact test. It runs at least once, as runs are short and an empty one cannot be foreseen.
  HWY_INLINE std::size_t select(const GridShape& own, std::size_t begin, std::size_t end,
                                std::int32_t* hits) const {
    const CappedTag<double, kAtOnce> d;
    const double* const numbers = target_.numbers[0];
    const std::size_t stride = target_.numbers.stride();
    const std::size_t upper = kTest == Test::kRound ? 0 : target_.first_upper_field() * stride;
    std::size_t count = 0;
    do {
      std::uint32_t bits = 0;
      for (std::size_t lane = 0; lane < kAtOnce; lane += Lanes(d)) {
        auto touch = FirstN(d, Lanes(d));
        auto squared = Zero(d);
        for (int k = 0; k < dim_; ++k) {
          const double* const lo = numbers + k * stride + begin + lane;
          if constexpr (kTest == Test::kOverlap) {
            touch = And(touch, overlap(LoadU(d, lo), LoadU(d, lo + upper), Set(d, own.lo(k)),
                                       Set(d, own.hi(k))));
          } else if constexpr (kTest == Test::kRound) {
            squared = add_square(squared, Sub(LoadU(d, lo), Set(d, own.lo(k))));
          } else {
            squared = add_square(squared, gap(LoadU(d, lo), LoadU(d, lo + upper), Set(d, own.lo(k)),
                                              Set(d, own.hi(k))));
          }
        }
        if constexpr (kTest != Test::kOverlap) {
          const auto radius = target_.kind == Kind::kBalls
                                  ? LoadU(d, numbers + dim_ * stride + begin + lane)
                                  : Zero(d);
          touch = within_reach(squared, radius, Set(d, own.grown), Set(d, scan_.within));
        }
        bits |= bits_of(d, touch) << lane;
      }
      bits &= (1U << std::min(end - begin, kAtOnce)) - 1;
      count += store_indices<kAtOnce>(bits, static_cast<std::int32_t>(begin), hits + count);
      begin += kAtOnce;
    } while (begin < end);
    return count;
  }

  HWY_INLINE void write(std::int32_t own, const std::int32_t* hits, std::size_t count,
                        Buffer<Pair>& out) const {
    const std::size_t size = out.size();
    out.resize(size + count + kPacketSize);
    const CappedTag<std::int32_t, 8> d;
    std::size_t i = 0;
    do {
      const auto positions = IfThenElseZero(FirstN(d, count - i), LoadU(d, hits + i));
      const auto other = GatherIndex(d, target_.rows.data(), positions);
      const auto first = scan_.first == Scan::First::kSmaller  ? Min(Set(d, own), other)
                         : scan_.first == Scan::First::kSource ? Set(d, own)
                                                               : other;
      StoreInterleaved2(first, Xor(Xor(Set(d, own), other), first), d, out[size + i].data());
      i += Lanes(d);
    } while (i < count);
    out.resize(size + count);
  }

  const Scan scan_;
  const SortedGrid& target_;
  D dim_;
};

std::size_t scan_kernel(const Scan& scan, Buffer<Pair>& out, std::size_t enough) {
  const int boxes =
      (scan.source->kind == Kind::kBoxes ? 1 : 0) + (scan.target->kind == Kind::kBoxes ? 1 : 0);
  return with_dim(scan.source->dim, [&]<class D>(D dim) HWY_ATTR {
    if (boxes == 0) return Scanner<Test::kRound, D>(scan, dim).run(out, enough);
    if (boxes == 2 && scan.within == 0)
      return Scanner<Test::kOverlap, D>(scan, dim).run(out, enough);
    return Scanner<Test::kAny, D>(scan, dim).run(out, enough);
  });
}

}  // namespace
}  // namespace abut::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace abut {

HWY_EXPORT(scan_kernel);

std::size_t run_scan(const Scan& scan, Buffer<Pair>& out, std::size_t enough) {
  return HWY_DYNAMIC_DISPATCH(scan_kernel)(scan, out, enough);
}

}  // namespace abut
#endif
