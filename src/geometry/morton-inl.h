// Morton codes in 32-bit unsigned numbers. See `formulas-inl.h`.

/// Half of an interval's centre: the difference of two of these cannot overflow.
template <class V>
ABUT_FORMULA V half_centre(V lo, V hi) {
  return Add(Mul(lo, Like(lo, 0.25)), Mul(hi, Like(hi, 0.25)));
}

/// Clamps a position in lattice units to a cell from 0 to `last`. NaN, the centre of a box without
/// bounds, goes to 0.
template <class V>
ABUT_FORMULA V clamp_to_lattice(V position, V last) {
  const V zero = Like(position, 0);
  return Min(IfThenElse(Gt(position, zero), position, zero), last);
}

template <int kShift, class V>
ABUT_FORMULA V spread_step(V bits, std::uint32_t mask) {
  return And(Or(bits, ShiftLeft<kShift>(bits)), Like(bits, mask));
}

/// Moves bit i of 15 to bit 2i.
template <class V>
ABUT_FORMULA V spread_by_2(V bits) {
  const V bytes = spread_step<8>(bits, 0x00FF00FF);
  return spread_step<1>(spread_step<2>(spread_step<4>(bytes, 0x0F0F0F0F), 0x33333333), 0x55555555);
}

/// Moves bit i of 10 to bit 3i.
template <class V>
ABUT_FORMULA V spread_by_3(V bits) {
  const V bytes = spread_step<16>(bits, 0x030000FF);
  return spread_step<2>(spread_step<4>(spread_step<8>(bytes, 0x0300F00F), 0x030C30C3), 0x09249249);
}

template <class V>
ABUT_FORMULA V morton_code(V x, V y) {
  return Or(ShiftLeft<1>(spread_by_2(x)), spread_by_2(y));
}

template <class V>
ABUT_FORMULA V morton_code(V x, V y, V z) {
  return Or(Or(ShiftLeft<2>(spread_by_3(x)), ShiftLeft<1>(spread_by_3(y))), spread_by_3(z));
}
