#include "solid/surface.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "parallel/radix_sort.h"

namespace abut {
namespace {

constexpr int kTrianglesInLeaf = 4;

// For each item, the first that has the same key.
template <class KeyOf>
Buffer<std::int32_t> first_equals(std::size_t count, const KeyOf& key_of) {
  Buffer<std::int32_t> table(std::bit_ceil(2 * count + 1));
  std::ranges::fill(table, -1);
  Buffer<std::int32_t> first(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::array<std::uint64_t, 3> key = key_of(i);
    std::uint64_t hash = 0;
    for (const std::uint64_t word : key)
      hash = std::rotl((hash ^ word ^ word >> 32) * 0x9E3779B97F4A7C15, 32);
    std::int32_t* place = nullptr;
    do {
      place = &table[hash++ & (table.size() - 1)];
    } while (*place >= 0 && key_of(*place) != key);
    first[i] = *place = *place >= 0 ? *place : static_cast<std::int32_t>(i);
  }
  return first;
}

}  // namespace

Surface::Surface(std::shared_ptr<const Triangles> triangles) : triangles_(std::move(triangles)) {
  study_topology();
  Buffer<double> lo(3 * triangles_->size());
  Buffer<double> hi(lo.size());
  for (std::size_t row = 0; row < triangles_->size(); ++row) {
    const Bounds3 box = Solid::of_triangle((*triangles_)[row]).local_bounds();
    for (int k = 0; k < 3; ++k) {
      lo[3 * row + k] = box.lo[k];
      hi[3 * row + k] = box.hi[k];
    }
  }
  build(tree_, Boxes({lo, 3}, {hi, 3}), kTrianglesInLeaf, "mesh");
  tree_.doubles = {};
}

void Surface::study_topology() {
  const Buffer<Vec3>& vertices = triangles_->vertices;
  const Buffer<std::int32_t> welded = first_equals(vertices.size(), [&](std::size_t i) {
    return std::bit_cast<std::array<std::uint64_t, 3>>(vertices[i] + Vec3{0, 0, 0});
  });
  const auto face_of = [&](std::size_t row) {
    std::array<std::uint64_t, 3> face{};
    std::ranges::transform(triangles_->faces[row], face.begin(),
                           [&](std::int32_t vertex) { return welded[vertex]; });
    std::ranges::rotate(face, std::ranges::min_element(face));
    return face;
  };
  const Buffer<std::int32_t> first = first_equals(triangles_->size(), face_of);

  Buffer<std::int32_t> parts(vertices.size());
  std::iota(parts.begin(), parts.end(), 0);
  const auto part_of = [&](std::int32_t vertex) {
    while (parts[vertex] != vertex) vertex = parts[vertex] = parts[parts[vertex]];
    return vertex;
  };
  Buffer<Word> edges;  // lower vertex, higher vertex, and whether it runs downward
  for (std::size_t row = 0; row < first.size(); ++row) {
    is_repeat_.push_back(static_cast<std::size_t>(first[row]) != row);
    const auto face = face_of(row);
    for (int k = 0; k < 3 && !is_repeat_[row]; ++k) {
      const auto [low, high] = std::minmax(face[k], face[(k + 1) % 3]);
      if (low != high) edges.push_back(low << 32 | high << 1 | (face[k] == high ? 1 : 0));
      const std::int32_t joined = part_of(low);
      parts[part_of(high)] = joined;
    }
  }
  Buffer<Word> scratch(edges.size());
  radix_sort(edges, scratch.data());
  Buffer<Rim::Edge> open_edges;
  for (std::size_t i = 0; i < edges.size();) {
    const Word key = edges[i] >> 1;
    int net = 0;
    for (; i < edges.size() && edges[i] >> 1 == key; ++i) net += edges[i] % 2 == 0 ? 1 : -1;
    const auto low = static_cast<std::int32_t>(key >> 31);
    const auto high = static_cast<std::int32_t>(key & 0x7FFFFFFF);
    for (int copy = 0; copy < std::abs(net); ++copy)
      open_edges.push_back(net > 0 ? std::array{low, high} : std::array{high, low});
  }
  rim_ = Rim(std::move(open_edges), vertices);
  std::vector<bool> is_listed(vertices.size());
  for (const auto& face : triangles_->faces) {
    const std::int32_t part = part_of(welded[face[0]]);
    if (!is_listed[part]) landmarks_.push_back(vertices[part]);
    is_listed[part] = true;
  }
}

Vec3 Surface::nudged(const Vec3& point) const {
  const Bounds3 all = bounds(0);
  return point + Vec3{0.7548776662, 0.5698402910, 0.4301597090} *
                     (1e-12 * length(all.half()) + 2e-15 * length(all.centre()));
}

void Surface::cast(const Vec3& point, int axis, Buffer<Crossing>& out) const {
  const int u = (axis + 1) % 3;
  const int v = (axis + 2) % 3;
  const Vec3 start = along(point, axis);
  for (std::size_t i = 0; i < nodes().size();) {
    const Node& node = nodes()[i];
    const double* const box = tree_.bounds(i);
    const bool is_hit = box[u] <= start.x && start.x <= box[3 + u] && box[v] <= start.y &&
                        start.y <= box[3 + v] && start.z <= box[3 + axis];
    for (std::int32_t position = node.begin; is_hit && node.extent == 1 && position < node.end;
         ++position) {
      const auto [first, second, third] = triangle_at(position);
      const Vec3 a = along(first, axis) - start;
      const Vec3 b = along(second, axis) - start;
      const Vec3 c = along(third, axis) - start;
      const Vec3 weights{turn(b, c), turn(c, a), turn(a, b)};
      const int sign = weights.x > 0 ? 1 : -1;
      if (!(weights.x * sign > 0 && weights.y * sign > 0 && weights.z * sign > 0) ||
          is_repeat_[tree_.order[position]])
        continue;
      const double ahead = dot(weights, {a.z, b.z, c.z}) / (weights.x + weights.y + weights.z);
      if (ahead > 0) out.push_back({start.z + ahead, sign});
    }
    i += is_hit ? 1 : node.extent;
  }
}

Rim::Share Surface::winding_number(const Vec3& point) const {
  thread_local Buffer<Crossing> crossings;
  crossings.clear();
  const Vec3 start = nudged(point);
  cast(start, 2, crossings);
  Rim::Share sum = rim_.share_at(start, 2);
  for (const Crossing& crossing : crossings) sum.angle += crossing.sign;
  return sum;
}

bool Surface::holds(const Vec3& point) const {
  return !(is_closed() && squared_gap(bounds(0), {point, point}) > 0) &&
         std::abs(winding_number(point).angle) > 0.5;
}

}  // namespace abut
