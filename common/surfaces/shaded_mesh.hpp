// Draws a mesh in software, so that a viewer needs no OpenGL.
#pragma once

#include "common/geometry/camera.hpp"
#include "common/surfaces/surface.hpp"

namespace teravox {

class ShadedMesh {
 public:
  /// Throws if a triangle names a vertex that is not there.
  explicit ShadedMesh(Mesh mesh);

  [[nodiscard]] Index triangles() const { return std::ssize(mesh_.triangles); }
  /// Returns each pixel's brightness, bottom row first: 1 to 255 on the surface, and 0 off it.
  [[nodiscard]] std::vector<std::uint8_t> draw(const Camera& camera) const;

 private:
  Mesh mesh_;
  std::vector<Vec<float>> normals_;
};

}  // namespace teravox
