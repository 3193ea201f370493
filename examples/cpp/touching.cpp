// A row of balls is squeezed, step by step, until each touches its neighbours.
#include <abut/abut.h>

#include <array>
#include <cstdio>
#include <vector>

int main() {
  std::vector<std::array<double, 3>> centers(10'000);
  abut::Buffer<abut::Pair> touching;  // its memory serves every step
  for (const double spacing : {1.5, 1.25, 1.0}) {
    for (std::size_t i = 0; i < centers.size(); ++i) centers[i][0] = spacing * i;
    abut::pairs(touching, abut::Balls(centers, 0.5));
    std::printf("spacing %.2f: %zu pairs\n", spacing, touching.size());
  }
  return touching.size() == centers.size() - 1 ? 0 : 1;
}
