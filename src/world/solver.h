// Resting contacts, by warm-started substeps of sequential impulses. It takes only the engaged
// balls, and adds to their flights what the contacts change.
#pragma once

#include <vector>

#include "world/batches.h"
#include "world/step.h"

namespace abut {

inline constexpr int kSubsteps = 6;

class Solver {
 public:
  /// Also replaces the scene's loads.
  void run(Step& step);
  /// Appends the impulses of the last run.
  void report(const Step& step, TouchLog& log) const;

  /// An engaged ball.
  struct Member {
    std::int32_t row;
    std::int32_t first_load;
    double mass;
    float root_friction;
    float largest_load;
  };
  struct Contact {
    std::int32_t a, b;  ///< members, or in `b` the complement (~) of an obstacle's row
    std::int32_t slot;  ///< at first its colour, and then its lane among all batches
  };
  struct alignas(128) Zone {
    std::int32_t first_member = 0, end_member = 0;  ///< `end_member` is the body that never moves
    Buffer<Contact> contacts;
    Buffer<std::int32_t> colour_starts;
    Buffer<float> batches;
    std::size_t first_load = 0, loads = 0;

    auto* lane_of(this auto& zone, std::size_t slot, int dim) {
      return &zone.batches[slot / kBatchSize * BatchFields{dim}.size() + slot % kBatchSize];
    }
  };
  /// The colours of a ball's contacts.
  struct Colours {
    std::uint32_t taken = 0;   ///< among the first 32
    std::int32_t beyond = 32;  ///< the first free one after those
  };
  /// What the zones share.
  struct Shared {
    double length = 1;               ///< the unit
    Buffer<std::int32_t> member_at;  ///< by place, or -1
    Buffer<Member> members;
    std::array<Buffer<Colours>, 2> colours;  ///< for the ranges, and for the seam
    Buffer<float> body_memory;
    BodyArrays bodies{};
  };

 private:
  void keep_loads(Step& step);

  Shared shared_;
  std::vector<Zone> zones_;
  std::size_t zone_count_ = 0;
};

/// Lists the engaged balls of a range as members, and their contacts with obstacles.
void enlist(Step& step, Solver::Shared& shared, std::size_t index, Solver::Zone& zone);
/// Adds a zone's contacts between members, and fills its batches.
void fill_batches(const Step& step, Solver::Shared& shared, std::size_t index, Solver::Zone& zone);

}  // namespace abut
