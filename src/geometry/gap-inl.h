// Distances between boxes, one axis at a time. A point is a box with lo = hi. See `formulas-inl.h`.

/// The space between two intervals, which is negative where they overlap.
template <class V>
ABUT_FORMULA V separation(V a_lo, V a_hi, V b_lo, V b_hi) {
  return Max(Sub(a_lo, b_hi), Sub(b_lo, a_hi));
}

/// The distance between two intervals.
template <class V>
ABUT_FORMULA V gap(V a_lo, V a_hi, V b_lo, V b_hi) {
  return Max(separation(a_lo, a_hi, b_lo, b_hi), Like(a_lo, 0));
}

template <class V>
ABUT_FORMULA auto overlap(V a_lo, V a_hi, V b_lo, V b_hi) {
  return And(Le(a_lo, b_hi), Le(b_lo, a_hi));
}

/// Rounds twice, as the exact test is defined to.
template <class V>
ABUT_FORMULA V add_square(V sum, V value) {
  return Add(sum, Mul(value, value));
}

/// The definition of a pair, unless both elements are boxes and `within` is 0.
template <class V>
ABUT_FORMULA auto within_reach(V squared_distance, V a_radius, V b_radius, V within) {
  const V reach = Add(Add(a_radius, b_radius), within);
  return Le(squared_distance, Mul(reach, reach));
}
