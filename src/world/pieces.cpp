// A record is the form and the number of vectors, and then those: a triangle's corners, or else the
// radius, the half-size, the position, the rotation's rows, and a hull's vertices.
#include "world/pieces.h"

#include <algorithm>
#include <stdexcept>

#include "solid/solids.h"

namespace abut {

void encode_piece(const Solid& piece, Buffer<double>& out) {
  if (piece.form == Form::kCustom)
    throw std::invalid_argument("a custom shape cannot be an obstacle, as it cannot be saved");
  std::vector<Vec3> vectors(piece.points.begin(), piece.points.end());
  if (piece.form != Form::kTriangle) {
    const auto& [x, y, z] = piece.rotation.rows;
    vectors = {{piece.radius, 0, 0}, piece.shape->half, piece.position, x, y, z};
    vectors.insert(vectors.end(), piece.shape->vertices.begin(), piece.shape->vertices.end());
  }
  out.push_back(static_cast<double>(piece.form));
  out.push_back(static_cast<double>(vectors.size()));
  for (const Vec3& vector : vectors) {
    for (int k = 0; k < 3; ++k) out.push_back(vector[k]);
  }
}

Pieces decode_pieces(std::span<const double> numbers) {
  Pieces pieces;
  if (!std::ranges::all_of(numbers,
                           [](double number) { return std::abs(number) <= kLargestSolid / 2; }))
    return pieces;
  std::span<const double> last_vertices;
  Shape last_hull;
  while (numbers.size() >= 2 && numbers[0] >= 0 && numbers[0] <= static_cast<double>(Form::kHull)) {
    const auto form = static_cast<Form>(numbers[0]);
    const double least = form == Form::kTriangle ? 3 : form == Form::kHull ? 7 : 6;
    if (numbers[1] < least || 2 + 3 * numbers[1] > static_cast<double>(numbers.size())) break;
    const std::span<const double> record =
        numbers.subspan(2, 3 * static_cast<std::size_t>(numbers[1]));
    numbers = numbers.subspan(2 + record.size());
    const auto vector = [&](std::size_t i) {
      return Vec3{record[3 * i], record[3 * i + 1], record[3 * i + 2]};
    };
    if (form == Form::kTriangle) {
      pieces.solids.push_back(Solid::of_triangle({vector(0), vector(1), vector(2)}));
      continue;
    }
    if (form == Form::kHull && !std::ranges::equal(record.subspan(18), last_vertices)) {
      last_vertices = record.subspan(18);
      last_hull = hull({last_vertices, 3});
    }
    pieces.shapes.push_back(form == Form::kHull ? last_hull
                                                : std::make_shared<const ShapeData>(
                                                      ShapeData{form, 0, vector(1), record[0]}));
    pieces.solids.push_back(
        Solid::of_shape(*pieces.shapes.back(), vector(2), {{vector(3), vector(4), vector(5)}}));
  }
  return pieces;
}

}  // namespace abut
