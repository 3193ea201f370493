// One query against a tree, nearest first, with a reach that shrinks as it finds things.
#pragma once

#include <vector>

#include "parallel/function_ref.h"
#include "tree/bvh.h"

namespace abut {

class NearbySearch {
 public:
  static constexpr double kStop = -1e300;
  /// Takes a sorted position and the squared distance of the cores, and returns the new reach.
  using Visit = FunctionRef<double(std::size_t, double)>;

  /// Of many points that coincide, it may visit only the `most_alike` with the lowest rows.
  explicit NearbySearch(const Bvh& tree, std::size_t most_alike = kMaxElements)
      : tree_(tree), query_(2 * static_cast<std::size_t>(tree.dim)), most_alike_(most_alike) {}

  /// Visits at least the elements within `reach` of a query that `geometry/element.h` takes.
  template <class Query>
  void run(const Query& query, double reach, Visit visit) {
    search({corners_of(query), query.radius(), reach, visit, most_alike_, false});
  }
  /// The same, but `visit` gets whole packets.
  template <class Query>
  void run_on_packets(const Query& query, double reach, Visit visit) {
    search({corners_of(query), query.radius(), reach, visit, most_alike_, true});
  }

  struct Request {
    const double* corners;
    double radius, reach;
    Visit visit;
    std::size_t most_alike;
    bool wants_packets;
  };
  struct Waiting {
    double squared;
    std::size_t node;
  };

 private:
  template <class Query>
  const double* corners_of(const Query& query) {
    for (int k = 0; k < tree_.dim; ++k) {
      query_[k] = query.lo(k);
      query_[tree_.dim + k] = query.hi(k);
    }
    return query_.data();
  }
  void search(const Request& request);

  const Bvh& tree_;
  std::vector<double> query_;
  std::size_t most_alike_;
  Buffer<Waiting> waiting_;
};

}  // namespace abut
