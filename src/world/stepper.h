// One step from end to end: flights, broad phase, impacts, resting contacts, and the guard.
#pragma once

#include "world/impacts.h"
#include "world/solver.h"

namespace abut {

class Stepper {
 public:
  explicit Stepper(Scene& scene) { step_.scene = &scene; }

  /// If the scene's state is bad, it throws before it changes anything.
  void advance(double dt);

  /// The last step's impulses stay in the phases' own memory until this adds them to the scene.
  /// Call it before rows move.
  void flush_touches();
  void obstacles_changed() { statics_stale_ = true; }
  void loads_changed() { supports_stale_ = true; }

 private:
  /// Sums over the balls.
  struct Totals {
    double radius = 0;
    double move = 0, bend = 0;  ///< squared: of a whole step, and of its acceleration alone
  };

  void index_loads();
  Totals launch(double dt, double longest_sweep);
  template <int kDim>
  Totals launch(std::size_t begin, std::size_t end, double longest_sweep, Dim<kDim> dim);
  template <int kDim>
  void land(Dim<kDim> dim);

  Step step_;
  Impacts impacts_;
  Solver solver_;
  Buffer<double> swept_centres_, swept_radii_;
  Buffer<Totals> totals_;
  TouchLog solver_log_;
  bool statics_stale_ = true;
  bool supports_stale_ = true;
  bool has_touches_ = false;
};

}  // namespace abut
