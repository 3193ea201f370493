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

  explicit NearbySearch(const Bvh& tree)
      : tree_(tree), query_(2 * static_cast<std::size_t>(tree.dim)) {}

  /// Visits at least the elements within `reach` of a query that `geometry/element.h` takes.
  template <class Query>
  void run(const Query& query, double reach, Visit visit) {
    for (int k = 0; k < tree_.dim; ++k) {
      query_[k] = query.lo(k);
      query_[tree_.dim + k] = query.hi(k);
    }
    search(query.radius(), reach, visit);
  }

  struct Waiting {
    double squared;
    std::size_t node;
  };

 private:
  void search(double radius, double reach, Visit visit);

  const Bvh& tree_;
  std::vector<double> query_;
  Buffer<Waiting> waiting_;
};

}  // namespace abut
