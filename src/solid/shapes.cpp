#include <stdexcept>
#include <string>

#include "solid/solids.h"
#include "solid/surface.h"

namespace abut {
namespace {

double checked(double value, const char* name) {
  if (value >= 0 && value <= kLargestSolid) return value;
  throw std::invalid_argument(std::string(name) + " must be from 0 to 1e60");
}

Shape share(ShapeData data) { return std::make_shared<const ShapeData>(std::move(data)); }

// From the plane of 2D to a shape's own.
Vec3 in_own_frame(const Vec3& point, std::size_t dim) {
  return dim == 2 ? Vec3{point.x, 0, point.y} : point;
}

Shape with_axes(Form form, std::span<const double> lengths, double factor, const char* name) {
  const int dim = static_cast<int>(lengths.size());
  if (dim != 2 && dim != 3)
    throw std::invalid_argument(std::string(name) + " must have 2 or 3 numbers");
  return share(
      {form, dim,
       in_own_frame(padded(dim, [&](int k) { return checked(lengths[k], name) * factor; }), dim)});
}

Shape around_axis(Form form, double radius, double length) {
  return share({form, 0, {checked(radius, "radius"), radius, checked(length, "length") / 2}});
}

Shape with_bounds(ShapeData data, const Bounds3& bounds) {
  data.centre = bounds.centre();
  data.half = bounds.half();
  return share(std::move(data));
}

}  // namespace

Shape sphere(double radius) { return share({Form::kPoint, 0, {}, checked(radius, "radius")}); }
Shape cuboid(std::span<const double> size) { return with_axes(Form::kCuboid, size, 0.5, "size"); }
Shape ellipsoid(std::span<const double> radii) {
  return with_axes(Form::kEllipsoid, radii, 1, "radii");
}
Shape cylinder(double radius, double length) {
  return around_axis(Form::kCylinder, radius, length);
}
Shape cone(double radius, double length) { return around_axis(Form::kCone, radius, length); }

Shape capsule(double radius, double length) {
  return share(
      {Form::kCuboid, 0, {0, 0, checked(length, "length") / 2}, checked(radius, "radius")});
}

Shape hull(Rows vertices) {
  ShapeData data{
      .form = Form::kHull, .dim = vertices.dim, .vertices = read_points(vertices, "vertices")};
  if (data.vertices.empty()) throw std::invalid_argument("vertices must have at least one row");
  for (Vec3& vertex : data.vertices) vertex = in_own_frame(vertex, vertices.dim);
  data.map = HullMap(data.vertices);
  const Bounds3 bounds = Solid::of_shape(data, {}, {}).bounds();
  return with_bounds(std::move(data), bounds);
}

Shape convex(std::function<std::array<double, 3>(const std::array<double, 3>&)> support) {
  ShapeData data{.form = Form::kCustom, .dim = 3, .support = std::move(support)};
  const Bounds3 bounds = Solid::of_shape(data, {}, {}).bounds();
  checked(length(bounds.half()), "the size of a shape");
  return with_bounds(std::move(data), bounds);
}

Shape solid_of(std::shared_ptr<const Triangles> triangles) {
  if (triangles->size() == 0)
    throw std::invalid_argument("a mesh must have a triangle to be a solid");
  const auto surface = std::make_shared<const Surface>(std::move(triangles));
  return with_bounds({.form = Form::kMesh, .dim = 3, .surface = surface}, surface->bounds(0));
}

Shape solid(const Mesh& mesh) { return solid_of(std::make_shared<const Triangles>(mesh)); }

}  // namespace abut
