// Tests that a site is nowhere in a convex region the nearest, because the pivot is nearer.
// Positions count from a point of the region. They cull only beyond `margin`. See `formulas-inl.h`.

/// Level 1: `reach` is the region's farthest distance from that point.
template <class V>
ABUT_FORMULA auto beyond_outer_circle(V distance, V pivot_distance, V reach, V margin) {
  return Gt(distance, Add(Add(pivot_distance, margin), Add(reach, reach)));
}

/// Level 2 for points, from their squared lengths and the region's support along site - pivot.
template <class V>
ABUT_FORMULA auto beyond_bisector(V squared, V pivot_squared, V support, V margin) {
  return Gt(squared, Add(Add(pivot_squared, margin), Add(support, support)));
}

/// Level 2 for balls. `excess` is the site's radius less the pivot's, whose centre is from `least`
/// to `most` away from the points of the region.
template <class V>
ABUT_FORMULA auto beyond_ball_bisector(V squared, V pivot_squared, V support, V excess, V least,
                                       V most, V margin) {
  const V length = IfThenElse(Gt(excess, Like(excess, 0)), most, least);
  const V bend = Mul(excess, Add(excess, Add(length, length)));
  return beyond_bisector(squared, Add(pivot_squared, bend), support, margin);
}
