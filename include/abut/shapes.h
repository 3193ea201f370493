// Meshes, and shapes in poses. Like all geometry, `Mesh` and `Bodies` view the caller's arrays.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "abut/geometry.h"

namespace abut {

/// Triangles in 3D.
struct Mesh {
  Rows vertices;
  std::span<const std::int32_t> faces;  ///< three rows of `vertices` each
};

struct ShapeData;

/// A cheap handle, made by one of the functions below. Those from `sphere` to `cone` are centred on
/// their bounding box, and their axis is the last one.
using Shape = std::shared_ptr<const ShapeData>;

Shape sphere(double radius);
/// Two or three full edge lengths.
Shape cuboid(std::span<const double> size);
Shape ellipsoid(std::span<const double> radii);
/// `length` is that of its segment.
Shape capsule(double radius, double length);
Shape cylinder(double radius, double length);
/// The tip is on the positive side.
Shape cone(double radius, double length);
/// Flat, collinear and inner points are all welcome.
Shape hull(Rows vertices);
/// The solid that the mesh encloses, which need not be convex. Its tree is built here, once.
Shape solid(const Mesh& mesh);
/// Any convex shape in 3D: `support` gives its farthest point in a direction of any length.
Shape convex(std::function<std::array<double, 3>(const std::array<double, 3>&)> support);

/// A shape's point p goes to `rotation * p + position`. Each array has a row for each body, or one
/// for all.
struct Bodies {
  std::span<const Shape> shapes;
  Rows positions;
  Numbers rotations{};  ///< D × D matrices, row by row, or none
};

}  // namespace abut
