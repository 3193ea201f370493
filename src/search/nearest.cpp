#include <algorithm>
#include <stdexcept>

#include "abut/proximity.h"
#include "geometry/contact.h"
#include "parallel/interrupt.h"
#include "parallel/loops.h"
#include "parallel/memory.h"
#include "periodic/images.h"
#include "search/nearest_lanes.h"
#include "solid/solids.h"
#include "tree/collect.h"
#include "tree/nearby.h"

namespace abut {
namespace {

constexpr std::size_t kChunk = 256;
constexpr std::size_t kMostSorted = 48;  // beyond this the best so far are a heap

struct Found {
  double distance;
  std::int32_t row;

  bool operator<(const Found& other) const {
    return distance < other.distance || (distance == other.distance && row < other.row);
  }
};

// The k best so far.
class Best {
 public:
  Best(std::size_t k, double within) : found_(k), within_(within) {}

  void clear() { size_ = 0; }
  double reach() const { return size_ == found_.size() ? worst().distance : within_; }

  void offer(const Found& one) {
    const bool is_full = size_ == found_.size();
    if (is_full ? !(one < worst()) : !(one.distance <= within_)) return;
    if (is_heap()) {
      if (is_full) std::pop_heap(found_.begin(), found_.begin() + size_--);
      found_[size_++] = one;
      return std::push_heap(found_.begin(), found_.begin() + size_);
    }
    std::size_t place = is_full ? size_ - 1 : size_++;
    for (; place != 0 && one < found_[place - 1]; --place) found_[place] = found_[place - 1];
    found_[place] = one;
  }

  // For a row that may have been offered before.
  void improve(const Found& one) {
    Found* const old = std::find_if(found_.begin(), found_.begin() + size_,
                                    [&](const Found& other) { return other.row == one.row; });
    if (old == found_.begin() + size_) return offer(one);
    if (!(one < *old)) return;
    *old = one;
    is_heap() ? std::make_heap(found_.begin(), found_.begin() + size_)
              : std::sort(found_.begin(), found_.begin() + size_);
  }

  void write(std::size_t k, std::int32_t* index, double* distance) {
    if (is_heap()) std::sort_heap(found_.begin(), found_.begin() + size_);
    for (std::size_t i = 0; i < k; ++i) {
      index[i] = i < size_ ? found_[i].row : -1;
      distance[i] = i < size_ ? found_[i].distance : kInfinity;
    }
  }

 private:
  bool is_heap() const { return found_.size() > kMostSorted; }
  const Found& worst() const { return found_[is_heap() ? 0 : size_ - 1]; }

  Buffer<Found> found_;
  std::size_t size_ = 0;
  double within_;
};

Vec3 centre_of(const SortedElement& element) {
  return padded(element.bvh.dim, [&](int k) { return element.lo(k); });
}

// Sites are wrapped into their cell, and each query is tried wherever it comes near enough to that.
struct WrappedSites {
  WrappedSites(const Operand& set, const Cell& cell)
      : translations(cell, set.dim()), images(set, translations, "a") {
    build(tree, images.view(0, images.size()), kLeafSize, "a");
  }

  void offer_to(Best& best, NearbySearch& search, const SortedElement& query,
                std::int32_t own_row) const {
    const Vec3 position = centre_of(query);
    const Shift home = translations.wrapping(position);
    const auto try_at = [&](const Shift& shift, bool is_first) {
      const Vec3 centre = position + translations.vector_of(shift);
      const Element3 moved{centre, centre, query.radius()};
      search.run(moved, best.reach(), [&](std::size_t at, double squared) {
        const Found one{std::sqrt(squared) - (SortedElement{tree, at}.radius() + moved.radius()),
                        tree.order[at]};
        if (one.row != own_row) is_first ? best.offer(one) : best.improve(one);
        return best.reach();
      });
    };
    try_at(home, true);
    const Vec3 at = translations.fractions(position + translations.vector_of(home));
    const Vec3 margin =
        translations.fractions_for_length() *
        std::clamp((best.reach() + query.radius() + images.largest) * (1 + 1e-9), 0.0, 1e200);
    translations.for_each_step(most(-at - margin, {-2, -2, -2}),
                               least(Vec3{1, 1, 1} - at + margin, {2, 2, 2}),
                               [&](const Vec3& steps) {
                                 if (dot(steps, steps) != 0)
                                   try_at(home - translations.shift_of(-steps), false);
                               });
  }

  Translations translations;
  Images images;
  Bvh tree;
};

bool suits_lanes(Kind sites, Kind queries, int dim, const NearestOptions& options) {
  return sites != Kind::kBoxes && queries != Kind::kBoxes && options.cell == nullptr &&
         dim <= kMostAxesInLanes && options.k <= kMostInLanes;
}

Nearest plant_trees(const Operand& a, const Operand* b, const NearestOptions& options) {
  const Operand& others = b != nullptr ? *b : a;
  const Geometry* const queries = others.geometry();
  const bool are_few = queries != nullptr && queries->size() <= kPacketSize;
  // With many queries, a list of several costs more to keep up than the sort that spares it sites.
  const bool wants_order = options.k > 1 && !are_few;
  Nearest out;
  if (are_few && a.geometry() != nullptr &&
      suits_lanes(a.geometry()->kind(), queries->kind(), a.dim(), options)) {
    const auto sites = std::make_shared<Bvh>();
    build_unsorted(*sites, *a.geometry(), "a");
    out.sites = sites;
  } else {
    out.sites = a.bvh("a", wants_order ? nullptr : &others);
  }
  out.queries = b != nullptr ? b->bvh("queries", wants_order ? nullptr : &a) : out.sites;
  return out;
}

// Queries go in the order of their own tree, so that each finds the last one's sites in the cache.
Nearest find_nearest(const Operand& a, const Operand* b, const NearestOptions& options) {
  check_search(a, b, options.within);
  const std::size_t k = options.k;
  if (k == 0 || k > kMaxElements) throw std::invalid_argument("k must be from 1 to 2,000,000,000");
  Nearest out = plant_trees(a, b, options);
  out.dim = a.dim();
  const Bvh& sites = *out.sites;
  const Bvh& queries = *out.queries;
  require_memory(std::min<std::size_t>(queries.size() * k, 1ULL << 58) * 12, "the neighbours",
                 "a smaller k, or iter_pairs");
  out.index.resize(queries.size() * k);
  out.distance.resize(out.index.size());
  const bool are_round = sites.kind != Kind::kBoxes && queries.kind != Kind::kBoxes;
  const Triangles* const triangles = sites.solids ? sites.solids->triangles().get() : nullptr;
  std::optional<WrappedSites> wrapped;
  if (options.cell != nullptr) {
    if (!are_round)
      throw std::invalid_argument("a and queries must be points or balls to have a cell");
    wrapped.emplace(a, out.cell.emplace(*options.cell));
  }
  const bool tries_lanes =
      suits_lanes(sites.kind, queries.kind, sites.dim, options) &&
      (16 * queries.size() >= sites.size() || sites.size() <= kBlockSize || !sites.is_sorted);
  const Buffer<std::int32_t>& starts = queries.packet_start;
  parallel_chunks(starts.size() - 1, kChunk / kPacketSize, [&](std::size_t begin, std::size_t end) {
    NearbySearch search(wrapped ? wrapped->tree : sites, k + 1);
    int credit = tries_lanes ? 2 : 0;  // lanes are dropped where they keep giving up
    Best best(std::min(k, sites.size() + 1), options.within);
    Buffer<double> normal(are_round ? 0 : sites.dim);
    const auto answer = [&](std::size_t at) {
      const SortedElement query{queries, at};
      const auto run = [&](const auto& measure) {
        search.run(query, options.within, [&](std::size_t position, double squared) {
          if (b != nullptr || position != at)
            best.offer({measure(SortedElement{sites, position}, squared), sites.order[position]});
          return best.reach();
        });
      };
      best.clear();
      if (wrapped) {
        wrapped->offer_to(best, search, query, b == nullptr ? queries.order[at] : -1);
      } else if (are_round) {
        run([radius = query.radius()](const SortedElement& site, double squared) {
          return std::sqrt(squared) - (site.radius() + radius);
        });
      } else if (!sites.solids && !queries.solids) {
        run([&](const SortedElement& site, double) {
          return signed_distance(query, site, sites.dim, normal.data());
        });
      } else if (triangles != nullptr && queries.kind != Kind::kBoxes) {
        run([&, centre = centre_of(query)](const SortedElement& site, double) {
          return distance_to((*triangles)[sites.order[site.position]], centre) - query.radius();
        });
      } else {
        run([&, solid = solid_at(queries, at)](const SortedElement& site, double) {
          return separate(solid, solid_at(sites, site.position),
                          {sites.dim, std::max(best.reach(), 0.0)})
              .distance;
        });
      }
      best.write(k, &out.index[queries.order[at] * k], &out.distance[queries.order[at] * k]);
    };
    for (std::size_t packet = begin; packet < end; ++packet) {
      if (credit > 0 && nearest_in_lanes(search, packet, options, b == nullptr, out)) {
        ++credit;
        continue;
      }
      --credit;
      poll_interrupt();
      for (std::int32_t at = starts[packet]; at < starts[packet + 1]; ++at) answer(at);
    }
  });
  return out;
}

}  // namespace

Nearest nearest(const Operand& a, const Operand& queries, const NearestOptions& options) {
  return find_nearest(a, &queries, options);
}

Nearest nearest(const Operand& a, const NearestOptions& options) {
  return find_nearest(a, nullptr, options);
}

Buffer<double> Nearest::points() const {
  require_memory(index.size() * dim * sizeof(double), "the nearest points", "a smaller k");
  Buffer<double> out(index.size() * dim);
  std::optional<Translations> translations;
  if (cell) translations.emplace(*cell, dim);
  const Buffer<std::int32_t> positions = positions_of_rows(*sites);
  parallel_chunks(queries->size(), kChunk, [&](std::size_t begin, std::size_t end) {
    const std::size_t k = index.size() / queries->size();
    std::vector<double> scratch(2 * std::size_t{1} * dim);
    for (std::size_t at = begin; at < end; ++at) {
      for (std::size_t i = queries->order[at] * k; i < (queries->order[at] + 1) * k; ++i) {
        double* const point = &out[i * dim];
        if (index[i] < 0) {
          std::fill_n(point, dim, NAN);
        } else if (translations) {
          const SortedElement site{*sites, static_cast<std::size_t>(positions[index[i]])};
          const Vec3 from = centre_of({*queries, at});
          const Vec3 image =
              centre_of(site) +
              translations->vector_of(translations->shortening(centre_of(site) - from));
          const Vec3 found =
              separate(Solid::of_point(from), Solid::of_point(image, site.radius()), {dim}).point_b;
          for (int axis = 0; axis < dim; ++axis) point[axis] = found[axis];
        } else if (sites->solids || queries->solids) {
          const Vec3 found =
              separate(solid_at(*queries, at), solid_at(*sites, positions[index[i]]), {dim})
                  .point_b;
          for (int axis = 0; axis < dim; ++axis) point[axis] = found[axis];
        } else {
          const SortedElement query{*queries, at};
          const SortedElement site{*sites, static_cast<std::size_t>(positions[index[i]])};
          signed_distance(query, site, dim, scratch.data());
          nearest_points(query, site, dim, scratch.data(), scratch.data() + dim, point);
        }
      }
    }
  });
  return out;
}

}  // namespace abut
