// The steps behind isosurfaces.
#pragma once

#include "common/steps/step.hpp"
#include "common/surfaces/span_table.hpp"
#include "common/surfaces/surface.hpp"

namespace teravox {

/// Counts the mesh cells in the bricks whose values span a level.
struct CountSpanningStep {
  static constexpr const char* name = "count spanning";
  using Result = Index;

  CubeBox input;
  float level = 0;
};

struct MarchStep {
  static constexpr const char* name = "march";
  using Result = Surface;

  CubeBox input;
  float level = 0;
  /// A client that finds more triangles than this stops, and keeps none. With 0, it only measures.
  Index most_triangles = 0;
};

struct SpanTableStep {
  static constexpr const char* name = "span table";
  using Result = SpanTable;

  CubeBox input;
  LevelScale scale;
};

}  // namespace teravox
