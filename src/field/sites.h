// What the cascade asks of any kind of site.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "field/samples.h"
#include "geometry/element.h"

namespace abut {

enum class Side : std::int8_t { kInside = -1, kUnknown = 0, kOutside = 1 };

/// One thread's stack of nested boxes, each with the sites that can be nearest in it.
class Sieve {
 public:
  struct Survivors {
    std::size_t count;
    Side beyond_band;  ///< where the whole box is
  };
  virtual ~Sieve() = default;

  /// Culls the top list for a box inside the top one.
  virtual Survivors push(const IndexBox& box) = 0;
  virtual void pop() = 0;
  /// The top box is that of `block`, whose labels it may insist on.
  virtual void begin_block(Block3& block) = 0;
  /// The smallest box that is worth culling for.
  virtual Index3 tile() const = 0;
  /// Whether trying `sites` at each sample of `tiles` is quicker than culling again.
  virtual bool is_few(std::size_t sites, std::size_t tiles) const = 0;
  /// Tries the top list at each sample of its box.
  virtual void sample(const IndexBox& box, Block3& block) = 0;
  virtual void end_block(Block3& /*block*/) {}
};

class Sites {
 public:
  virtual ~Sites() = default;
  virtual std::unique_ptr<Sieve> make_sieve() const = 0;

  /// In float64, for a row of a labelled block. It skips the label -1, and `gradients` may be null.
  virtual void measure(const Block3& block, const Index3& first, double* values,
                       Point3* gradients) const = 0;
};

/// Checks the sites, and culls them once for all of `samples`, which must outlive the result.
std::unique_ptr<Sites> make_sites(const Operand& sites, const Samples& samples, bool is_signed);

/// Of all elements together, on each axis.
std::vector<Interval> bounds_of(const Operand& geometry);

}  // namespace abut
