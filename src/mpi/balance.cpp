#include "mpi/balance.h"

#include <numeric>

namespace abut::mpi {
namespace {

// With these a rank's share is off by about 6%, and by less when there are few ranks.
constexpr std::size_t kSamplesForRank = 256;
constexpr std::size_t kFewestSamples = 16384;
// How far from its even place a border between ranks may fall, as a part of one rank's share.
constexpr double kTolerance = 0.02;
// Elements stay where they are if no rank has more than this much of the mean,
constexpr double kMostLoad = 1.15;
// and at most this part of them lies among another rank's.
constexpr double kMostMixed = 0.05;

// A centre, and a number from the id that parts elements with one centre.
using Place = std::array<double, 4>;

struct Sample {
  Place place;
  double weight;  // the elements that it stands for
};

std::uint64_t scrambled(std::uint64_t bits) {
  return (bits ^ bits >> 32) * 0x9E3779B97F4A7C15 >> 32;
}

__attribute__((always_inline)) inline Place place_of(const Space& space, const Share& share,
                                                     std::size_t row) {
  const Vec3 centre = space.extent_of(Element{share.geometry, row}).centres.lo;
  return {centre.x, centre.y, centre.z, static_cast<double>(scrambled(share.ids[row]))};
}

// The curve halves the samples' bounds again and again, but only where a border between ranks lies.
class Curve {
 public:
  Curve(std::span<Sample> samples, double total, int ranks)
      : cells(ranks), each_(total / ranks), ranks_(ranks) {
    cuts_.resize(1);
    std::vector<Stretch> open{
        {0, samples, 0, {Vec3{-1, -1, -1} * kInfinity, Vec3{1, 1, 1} * kInfinity}}};
    while (!open.empty()) {
      const Stretch stretch = open.back();
      open.pop_back();
      divide(stretch, open);
      if (const Cut& cut = cuts_[stretch.cut]; cut.axis < 0)
        cells[cut.next].push_back(stretch.cell);
    }
  }

  int rank_of(const Place& place) const {
    const Cut* cut = cuts_.data();
    while (cut->axis >= 0) cut = &cuts_[cut->next + (place[cut->axis] > cut->at ? 1 : 0)];
    return cut->next;
  }

  std::vector<std::vector<Bounds3>> cells;

 private:
  struct Cut {
    double at;
    int axis;  // -1 if `next` is a rank, and not the first of two cuts
    int next;
  };
  struct Stretch {
    std::size_t cut;
    std::span<Sample> samples;
    double before;  // the weight on the curve
    Bounds3 cell;
  };

  static double weight_of(std::span<const Sample> samples) {
    return std::accumulate(samples.begin(), samples.end(), 0.0,
                           [](double sum, const Sample& one) { return sum + one.weight; });
  }

  void divide(const Stretch& stretch, std::vector<Stretch>& open) {
    const double first = stretch.before / each_;
    const double last = first + weight_of(stretch.samples) / each_;
    cuts_[stretch.cut] = {0, -1, std::min(static_cast<int>((first + last) / 2), ranks_ - 1)};
    if (std::floor(first + kTolerance) >= std::floor(last - kTolerance)) return;
    Cut cut{0, -1, static_cast<int>(cuts_.size())};
    double longest = 0;
    for (int axis = 0; axis < 3 || (axis == 3 && longest == 0); ++axis) {
      const auto [lo, hi] = std::ranges::minmax(stretch.samples, {},
                                                [&](const Sample& one) { return one.place[axis]; });
      const double low = lo.place[axis];
      const double high = hi.place[axis];
      if (high - low <= longest) continue;
      longest = high - low;
      cut = {std::min(std::midpoint(low, high), std::nextafter(high, low)), axis, cut.next};
    }
    if (cut.axis < 0) return;
    cuts_[stretch.cut] = cut;
    cuts_.resize(cuts_.size() + 2);
    const auto upper = std::ranges::partition(
        stretch.samples, [&](const Sample& one) { return one.place[cut.axis] <= cut.at; });
    const std::span lower = stretch.samples.first(stretch.samples.size() - upper.size());
    const auto at_cut = [&](const Vec3& corner) {
      return padded(3, [&](int k) { return k == cut.axis ? cut.at : corner[k]; });
    };
    const auto [lo, hi] = stretch.cell;
    const std::size_t next = cut.next;
    open.push_back({next, lower, stretch.before, {lo, at_cut(hi)}});
    open.push_back({next + 1, upper, stretch.before + weight_of(lower), {at_cut(lo), hi}});
  }

  std::vector<Cut> cuts_;
  double each_;
  int ranks_;
};

// The part of a rank's samples that lies within the bounds of another's.
double mixed_part(std::span<const Sample> own, const std::vector<Extent>& all, int rank) {
  const auto is_mixed = [&](const Sample& sample) {
    return std::ranges::any_of(all, [&](const Extent& other) {
      bool is_inside = &other != &all[rank];
      for (int k = 0; k < 3; ++k)
        is_inside &= scalar::overlap(other.centres.lo[k], other.centres.hi[k], sample.place[k],
                                     sample.place[k]);
      return is_inside;
    });
  };
  return static_cast<double>(std::ranges::count_if(own, is_mixed)) /
         static_cast<double>(std::max<std::size_t>(own.size(), 1));
}

}  // namespace

std::optional<Balance> balance(Team& team, const Space& space, const Share& share,
                               std::span<const std::uint64_t> counts) {
  const auto total = static_cast<double>(std::reduce(counts.begin(), counts.end()));
  if (team.size == 1 || total == 0) return std::nullopt;
  const std::size_t count = share.ids.size();
  const double rate = std::min(
      1.0, static_cast<double>(std::max(kSamplesForRank * team.size, kFewestSamples)) / total);
  std::vector<Sample> own(static_cast<std::size_t>(std::ceil(static_cast<double>(count) * rate)));
  Extent bounds;
  team.together([&] {
    for (std::size_t i = 0; i < own.size(); ++i) {  // one from each stretch of rows
      const std::size_t begin = i * count / own.size();
      const std::size_t row = begin + scrambled(i + 1) % ((i + 1) * count / own.size() - begin);
      own[i] = {place_of(space, share, row),
                static_cast<double>(count) / static_cast<double>(own.size())};
      bounds.add(space.extent_of(Element{share.geometry, row}));
    }
  });
  const double mixed =
      std::ranges::max(team.gather_one(mixed_part(own, team.gather_one(bounds), team.rank)));
  if (mixed <= kMostMixed &&
      static_cast<double>(std::ranges::max(counts)) <= kMostLoad * total / team.size)
    return std::nullopt;

  std::vector<Sample> samples = team.join(own);
  Balance result{{{}, Starts(team.size + 1)}, {}};
  Parcels& parcels = result.moves;
  team.together([&] {
    const Curve curve(samples, total, team.size);
    result.cells = curve.cells;
    Buffer<std::int32_t> ranks(count);
    for (std::size_t row = 0; row < count; ++row)
      ++parcels.starts[ranks[row] = curve.rank_of(place_of(space, share, row))];
    accumulate(parcels.starts);
    parcels.rows.resize(count);
    Starts next = parcels.starts;
    for (std::size_t row = 0; row < count; ++row)
      parcels.rows[next[ranks[row]]++] = static_cast<std::int32_t>(row);
  });
  return result;
}

}  // namespace abut::mpi
