// The nearest point of a triangle, even of a sliver or one without area. See `formulas-inl.h`.

template <class V>
struct Triple {
  V x, y, z;

  ABUT_FORMULA V operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  ABUT_FORMULA Triple operator+(const Triple& b) const { return {x + b.x, y + b.y, z + b.z}; }
  ABUT_FORMULA Triple operator-(const Triple& b) const { return {x - b.x, y - b.y, z - b.z}; }
  ABUT_FORMULA Triple operator*(V factor) const { return {x * factor, y * factor, z * factor}; }
};

template <class V>
ABUT_FORMULA V dot(const Triple<V>& a, const Triple<V>& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class V>
ABUT_FORMULA Triple<V> cross(const Triple<V>& a, const Triple<V>& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class M, class V>
ABUT_FORMULA Triple<V> either(M mask, const Triple<V>& yes, const Triple<V>& no) {
  return {IfThenElse(mask, yes.x, no.x), IfThenElse(mask, yes.y, no.y),
          IfThenElse(mask, yes.z, no.z)};
}

/// Sixteen numbers.
template <class V>
struct Facet {
  Triple<V> a, ab, ac;
  Triple<V> inverse;  ///< of the squares of ab, ac and bc, or 0
  Triple<V> normal;   ///< a unit vector, or 0
  V area;             ///< doubled
};

/// From the triangle's nearest point to `point`.
template <class V>
ABUT_FORMULA Triple<V> offset_from(const Facet<V>& facet, const Triple<V>& point) {
  const V zero = Like(facet.area, 0);
  const Triple<V> from_a = point - facet.a;
  const Triple<V> starts[3] = {from_a, from_a, from_a - facet.ab};
  const Triple<V> edges[3] = {facet.ab, facet.ac, facet.ac - facet.ab};
  Triple<V> best = from_a;
  V least = zero;
  for (int k = 0; k < 3; ++k) {
    const V share = Min(Max(dot(starts[k], edges[k]) * facet.inverse[k], zero), Like(zero, 1));
    const Triple<V> offset = starts[k] - edges[k] * share;
    const V squared = dot(offset, offset);
    best = k == 0 ? offset : either(Gt(least, squared), offset, best);
    least = k == 0 ? squared : Min(least, squared);
  }
  const Triple<V> turned = cross(from_a, facet.normal);
  const V towards_c = dot(facet.ab, turned);
  const V towards_b = zero - dot(facet.ac, turned);
  const V inside = Min(Min(towards_b, towards_c), facet.area - towards_b - towards_c);
  return either(Gt(inside, zero), facet.normal * dot(facet.normal, from_a), best);
}
