#include "world/batches.h"

#include "parallel/prefetch.h"
#include "parallel/targets.h"
#include "world/vec.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "world/batches.cpp"
#include <hwy/foreach_target.h>

#include "geometry/quads-inl.h"

HWY_BEFORE_NAMESPACE();
namespace abut::HWY_NAMESPACE {

#include "world/impulse-inl.h"

namespace {

using Floats = CappedTag<float, kBatchSize>;
using V = VFromD<Floats>;

// One vector's worth of the contacts of a batch.
template <int kDim>
struct Contacts {
  HWY_INLINE Contacts(float* first, Dim<kDim> size) : lanes(first), dim(size), fields{size} {
    for (int k = 0; k < dim; ++k) {
      normal[k] = get(fields.normal(k));
      grip[k] = get(fields.grip(k));
    }
  }

  HWY_INLINE V get(int field) const { return LoadU(Floats(), lanes + field); }
  HWY_INLINE void set(int field, V value) const { StoreU(value, Floats(), lanes + field); }

  HWY_INLINE void load_bodies(const float* bodies) {
    for (int k = 0; k < body_size(dim); k += 4) {
      gather_quads(Floats(), bodies + k, lanes + BatchFields::kBodyA, a + k);
      gather_quads(Floats(), bodies + k, lanes + BatchFields::kBodyB, b + k);
    }
  }

  HWY_INLINE void apply(V push, const V* tangential, float* bodies) {
    const V share_a = get(BatchFields::kShareA);
    exchange(dim, normal, push, tangential, share_a, Set(Floats(), 1) - share_a, a, b);
    for (int k = 0; k < body_size(dim); k += 4) {
      scatter_quads(Floats(), a + k, bodies + k, lanes + BatchFields::kBodyA);
      scatter_quads(Floats(), b + k, bodies + k, lanes + BatchFields::kBodyB);
    }
  }

  float* lanes;
  Dim<kDim> dim;
  BatchFields fields;
  V normal[kAxes<kDim>], grip[kAxes<kDim>];
  V a[body_size(kAxes<kDim>)], b[body_size(kAxes<kDim>)];
};

template <class Body>
HWY_INLINE void for_each_vector(std::span<float> batches, int any_dim, const Body& body) {
  with_dim(any_dim, [&](auto dim) HWY_ATTR {
    for (std::size_t first = 0; first < batches.size(); first += BatchFields{dim}.size()) {
      prefetch(&batches[std::min(first + 3 * BatchFields{dim}.size(),
                                 batches.size() - BatchFields{dim}.size())],
               BatchFields{dim}.size());
      for (std::size_t lane = 0; lane < kBatchSize; lane += Lanes(Floats())) {
        body(&batches[first + lane], dim);
      }
    }
  });
}

void start_kernel(std::span<float> batches, int any_dim, const BodyArrays& bodies) {
  for_each_vector(batches, any_dim, [&]<int kDim>(float* lanes, Dim<kDim> dim) HWY_ATTR {
    Contacts<kDim> contacts(lanes, dim);
    contacts.load_bodies(bodies.push);
    contacts.apply(contacts.get(BatchFields::kPush), contacts.grip, bodies.push);
    const V overlap = contacts.get(BatchFields::kPushSum);
    if (AllTrue(Floats(), Eq(overlap, Zero(Floats())))) return;
    for (int k = 0; k < dim; ++k) contacts.grip[k] = Zero(Floats());
    contacts.load_bodies(bodies.shift);
    contacts.apply(overlap, contacts.grip, bodies.shift);
    contacts.set(BatchFields::kPushSum, Zero(Floats()));
  });
}

void solve_kernel(std::span<float> batches, int any_dim, float* velocities) {
  for_each_vector(batches, any_dim, [&]<int kDim>(float* lanes, Dim<kDim> dim) HWY_ATTR {
    Contacts<kDim> contacts(lanes, dim);
    const BatchFields fields = contacts.fields;
    contacts.load_bodies(velocities);
    V slip[kAxes<kDim>]{};
    const V speed = parting_speed(dim, contacts.a, contacts.b, contacts.normal, slip);
    const V old_push = contacts.get(fields.kPush);
    const V push = ZeroIfNegative(old_push + (contacts.get(fields.kTarget) - speed));
    resist_slip(dim, slip, push * contacts.get(fields.kFriction), contacts.grip);
    contacts.set(fields.kPush, push);
    contacts.set(fields.kPushSum, contacts.get(fields.kPushSum) + push);
    for (int k = 0; k < dim; ++k) {
      slip[k] = contacts.grip[k] - contacts.get(fields.grip(k));
      contacts.set(fields.grip(k), contacts.grip[k]);
      contacts.set(fields.grip_sum(k), contacts.get(fields.grip_sum(k)) + contacts.grip[k]);
    }
    contacts.apply(push - old_push, slip, velocities);
  });
}

// What the contacts changed in a substep, they add to every later one: so impulses are warm-started
// for each body, without a pass over the contacts.
void advance_kernel(const BodyArrays& arrays, std::size_t begin, std::size_t end, bool first) {
  const Floats d;
  const BodyArrays bodies = arrays;
  for (std::size_t i = begin; i < end; i += Lanes(d)) {
    V push = LoadU(d, bodies.push + i);
    const V velocity = LoadU(d, bodies.velocity + i);
    V gained = Zero(d);
    V travel = Zero(d);
    if (!first) {
      push = push + (velocity - LoadU(d, bodies.expected + i));
      gained = LoadU(d, bodies.gained + i) + push;
      travel = LoadU(d, bodies.travel + i) + gained;
    }
    const V expected = velocity + (LoadU(d, bodies.kick + i) + push);
    StoreU(push, d, bodies.push + i);
    StoreU(gained, d, bodies.gained + i);
    StoreU(travel, d, bodies.travel + i);
    StoreU(expected, d, bodies.expected + i);
    StoreU(expected, d, bodies.velocity + i);
  }
}

}  // namespace
}  // namespace abut::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace abut {

HWY_EXPORT(start_kernel);
HWY_EXPORT(solve_kernel);
HWY_EXPORT(advance_kernel);

void start_batches(std::span<float> batches, int dim, const BodyArrays& bodies) {
  HWY_DYNAMIC_DISPATCH(start_kernel)(batches, dim, bodies);
}

void solve_batches(std::span<float> batches, int dim, float* velocities) {
  HWY_DYNAMIC_DISPATCH(solve_kernel)(batches, dim, velocities);
}

void advance_bodies(const BodyArrays& bodies, std::size_t begin, std::size_t end, bool first) {
  HWY_DYNAMIC_DISPATCH(advance_kernel)(bodies, begin, end, first);
}

}  // namespace abut
#endif
