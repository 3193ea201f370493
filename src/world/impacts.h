// Impacts, one pair at a time and each at its own moment, so that they conserve energy exactly.
// Contacts too slow to bounce are left to the solver: their balls become engaged.
#pragma once

#include <vector>

#include "world/step.h"

namespace abut {

class Impacts {
 public:
  void run(Step& step);

  struct Event {
    double time;
    std::int32_t a, b;             ///< places, or in `b` the complement (~) of an obstacle's row
    std::uint16_t hits_a, hits_b;  ///< when it was foreseen: any later impact makes it void
  };
  struct alignas(128) Queue {
    Buffer<Event> events;  ///< a heap
    Buffer<Event> deferred;
    Buffer<std::int32_t> unsettled;  ///< balls whose new paths have yet to meet the seam
    Buffer<std::int32_t> selected;
  };

 private:
  std::vector<Queue> queues_;
};

}  // namespace abut
