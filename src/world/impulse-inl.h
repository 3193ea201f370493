// The mechanics of one contact, for doubles and for SIMD lanes: like `geometry/formulas-inl.h`, it
// is included inside a namespace that has the operations.
//
// A body is its velocity, and then its spin times its radius. An impulse is written as the change
// in relative velocity that it makes, so masses appear only as each body's share of that. The
// normal points from body a to body b.

/// m r² / I, for a disc or a solid sphere.
template <int kDim>
inline constexpr double kTurnRate = kDim == 2   ? 2
                                    : kDim == 3 ? 2.5
                                                : 0;

/// Returns the speed at which the bodies part, and writes the `slip` of b's surface on a's.
template <int kDim, class V>
[[gnu::always_inline]] inline V parting_speed(Dim<kDim> dim, const V* a, const V* b,
                                              const V* normal, V* slip) {
  for (int k = 0; k < dim; ++k) slip[k] = b[k] - a[k];
  V speed = slip[0] * normal[0];
  for (int k = 1; k < dim; ++k) speed = speed + slip[k] * normal[k];
  for (int k = 0; k < dim; ++k) slip[k] = slip[k] - speed * normal[k];
  if constexpr (kDim == 2) {
    const V spin = a[2] + b[2];
    slip[0] = slip[0] + spin * normal[1];
    slip[1] = slip[1] - spin * normal[0];
  } else if constexpr (kDim == 3) {
    const V spin[3] = {a[3] + b[3], a[4] + b[4], a[5] + b[5]};
    for (int k = 0; k < 3; ++k) {
      const int i = (k + 1) % 3;
      const int j = (k + 2) % 3;
      slip[k] = slip[k] - (spin[i] * normal[j] - spin[j] * normal[i]);
    }
  }
  return speed;
}

/// Changes the tangential impulse `grip` by what stops the `slip`, and caps it at `limit`.
template <int kDim, class V>
[[gnu::always_inline]] inline void resist_slip(Dim<kDim> dim, const V* slip, V limit, V* grip) {
  V squared = Like(limit, 0);
  for (int k = 0; k < dim; ++k) {
    grip[k] = grip[k] - slip[k] * Like(limit, 1 / (1 + kTurnRate<kDim>));
    squared = squared + grip[k] * grip[k];
  }
  const V scale = IfThenElse(Gt(squared, limit * limit), limit / Sqrt(squared), Like(limit, 1));
  for (int k = 0; k < dim; ++k) grip[k] = grip[k] * scale;
}

/// Gives b the impulse `push * normal + grip`, and a its opposite.
template <int kDim, class V>
[[gnu::always_inline]] inline void exchange(Dim<kDim> dim, const V* normal, V push, const V* grip,
                                            V share_a, V share_b, V* a, V* b) {
  for (int k = 0; k < dim; ++k) {
    const V impulse = push * normal[k] + grip[k];
    a[k] = a[k] - share_a * impulse;
    b[k] = b[k] + share_b * impulse;
  }
  for (int k = 0; k < spin_size(kDim); ++k) {
    const int i = kDim == 2 ? 0 : (k + 1) % 3;
    const int j = kDim == 2 ? 1 : (k + 2) % 3;
    const V turn = (normal[i] * grip[j] - normal[j] * grip[i]) * Like(push, kTurnRate<kDim>);
    a[kDim + k] = a[kDim + k] - share_a * turn;
    b[kDim + k] = b[kDim + k] - share_b * turn;
  }
}
