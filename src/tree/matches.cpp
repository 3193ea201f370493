#include "tree/matches.h"

#include <algorithm>
#include <bit>

#include "parallel/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tree/matches.cpp"
#include <hwy/foreach_target.h>

#include "geometry/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace abut::HWY_NAMESPACE {
namespace {

std::size_t count_lanes(std::span<const Match> matches) {
  std::size_t count = 0;
  for (const Match& match : matches) count += hwy::PopCount(match.lanes);
  return count;
}

enum class First : std::uint8_t { kSmaller, kOwn, kOther };

template <First kFirst, class D>
HWY_INLINE std::int32_t* write_lanes(D d, const std::int32_t* own_rows, std::uint32_t lanes,
                                     std::int32_t other_row, std::int32_t* out) {
  const auto own = selected(d, LoadU(d, own_rows), lanes);
  const auto other = Set(d, other_row);
  const std::size_t count = hwy::PopCount(lanes & ((1U << Lanes(d)) - 1));
  if constexpr (kFirst == First::kSmaller) {
    store_zipped(d, Min(own, other), Max(own, other), count, out);
  } else if constexpr (kFirst == First::kOwn) {
    store_zipped(d, own, other, count, out);
  } else {
    store_zipped(d, other, own, count, out);
  }
  return out + 2 * count;
}

template <First kFirst>
void write_run(const Run& run, std::int32_t* out) {
  const CappedTag<std::int32_t, kPacketSize> d;
  const std::int32_t* const own_rows = run.sides.own->order.data() + run.sides.base;
  const std::int32_t* const other_rows = run.sides.other->order.data();
  const std::int32_t* const out_end = out + 2 * run.pairs;
  const Match* match = run.matches.data();
  // Whole vectors would spill into the next run, which another thread writes.
  for (; out_end - out >= 2 * kPacketSize; ++match) {
    const Match found = *match;
    const std::int32_t other = other_rows[found.other];
    for (std::size_t i = 0; i < kPacketSize; i += Lanes(d)) {
      out = write_lanes<kFirst>(d, own_rows + found.packet + i, found.lanes >> i, other, out);
    }
  }
  for (; out != out_end; ++match) {
    for (std::uint32_t lanes = match->lanes; lanes != 0; lanes &= lanes - 1) {
      const std::int32_t own = own_rows[match->packet + std::countr_zero(lanes)];
      const std::int32_t other = other_rows[match->other];
      const bool own_first = kFirst == First::kSmaller ? own < other : kFirst == First::kOwn;
      *out++ = own_first ? own : other;
      *out++ = own_first ? other : own;
    }
  }
}

void write_pairs(const Run& run, Pair* out) {
  auto* const numbers = reinterpret_cast<std::int32_t*>(out);
  if (run.sides.smaller_first) return write_run<First::kSmaller>(run, numbers);
  if (run.sides.swapped) return write_run<First::kOther>(run, numbers);
  write_run<First::kOwn>(run, numbers);
}

}  // namespace
}  // namespace abut::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace abut {

HWY_EXPORT(count_lanes);
HWY_EXPORT(write_pairs);

std::size_t pairs_in(std::span<const Match> matches) {
  return HWY_DYNAMIC_DISPATCH(count_lanes)(matches);
}

void write_rows(const Run& run, Pair* out) { HWY_DYNAMIC_DISPATCH(write_pairs)(run, out); }

}  // namespace abut
#endif
