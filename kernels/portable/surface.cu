// Marching cubes on bit masks: each row of a piece becomes two words, from which a few operations
// give all the cells and edges that the surface crosses.
#include <utility>
#include "common/surfaces/cases.hpp"
#include "kernels/api/row_marks.hpp"
#include "kernels/api/surface.hpp"
#include "kernels/portable/backend.cuh"

namespace teravox::TERAVOX_BACKEND {
namespace {

#if defined(__CUDACC__) || defined(TERAVOX_EMULATED_CUDA)

struct MarkRow {
  VoxelView view;
  Box bounds;
  const Box* pieces;
  float level;
  RowMarks* marks;

  TERAVOX_HOST_DEVICE void operator()(Voxel place) const {
    const Box rimmed = pieces[place.y].grown(1);
    const Box inside = overlap(rimmed, bounds);
    const Voxel first{inside.begin.x, rimmed.begin.y + place.x % rimmed_side,
                      rimmed.begin.z + place.x / rimmed_side};
    RowMarks row{0, 0};
    if (inside.along(y_axis).contains(first.y) && inside.along(z_axis).contains(first.z)) {
      const float* const values = view.at(first);
      for (Index x = inside.shape().x; x-- > 0;)
        row = {2 * row.above + (values[x] > level ? 1U : 0U),
               2 * row.valid + (is_blank(values[x]) ? 0U : 1U)};
    }
    const auto shift = static_cast<unsigned>(inside.begin.x - rimmed.begin.x);
    marks[place.y * rimmed_side * rimmed_side + place.x] = {row.above << shift, row.valid << shift};
  }
};

void mark_rows(Workspace& workspace, const RowMarking& marking) {
  for_each_place(
      workspace, {{}, {rimmed_side * rimmed_side, std::ssize(marking.pieces), 1}},
      MarkRow{marking.view, marking.bounds, marking.pieces.data(), marking.level, marking.marks});
}
#endif

TERAVOX_HOST_DEVICE int lowest_bit(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __ffs(static_cast<int>(bits)) - 1;
#else
  return __builtin_ctz(bits);
#endif
}

/// Goes through one channel of a piece. It measures, or with `cells`, writes from where `sizes`
/// says.
struct MarchPlane {
  VoxelView view;
  Box bounds;
  const Box* pieces;
  float level;
  const RowMarks* marks;
  const MeshCellCase* cases;
  SurfaceSize* sizes;
  Index* cells;
  Crossing* crossings;

  /// The cells from this row that have no blank corner.
  TERAVOX_HOST_DEVICE static std::uint32_t whole_cells(const RowMarks* row) {
    const std::uint32_t valid =
        row[0].valid & row[1].valid & row[rimmed_side].valid & row[rimmed_side + 1].valid;
    return valid & valid >> 1U;
  }

  [[nodiscard]] TERAVOX_HOST_DEVICE float fraction(Voxel from, Voxel to) const {
    const double first = *view.at(from);
    return static_cast<float>((level - first) / (*view.at(to) - first));
  }

  [[nodiscard]] TERAVOX_HOST_DEVICE Vec<float> vertex(Voxel cell, MeshCellEdge edge) const {
    const Voxel from = corner_offset(edge.first_corner());
    const float part = fraction(cell + from, cell + corner_offset(edge.second_corner()));
    return {edge.axis() == x_axis ? part : static_cast<float>(from.x),
            edge.axis() == y_axis ? part : static_cast<float>(from.y),
            edge.axis() == z_axis ? part : static_cast<float>(from.z)};
  }

  [[nodiscard]] TERAVOX_HOST_DEVICE double area_in(Voxel cell, MeshCellCase shape) const {
    double area = 0;
    for (int first = 0; first < 3 * shape.triangles(); first += 3) {
      const Vec<float> corner = vertex(cell, shape.edge(first));
      const Vec<float> normal = cross(vertex(cell, shape.edge(first + 1)) - corner,
                                      vertex(cell, shape.edge(first + 2)) - corner);
      area += sqrtf(dot(normal, normal)) / 2;
    }
    return area;
  }

  /// `start` is the voxel of bit 0.
  TERAVOX_HOST_DEVICE void add_cells(const RowMarks* row, Voxel start, std::uint32_t own,
                                     SurfaceSize& size) const {
    const std::uint32_t any =
        row[0].above | row[1].above | row[rimmed_side].above | row[rimmed_side + 1].above;
    const std::uint32_t all =
        row[0].above & row[1].above & row[rimmed_side].above & row[rimmed_side + 1].above;
    for (std::uint32_t bits = (any | any >> 1U) & ~(all & all >> 1U) & whole_cells(row) & own;
         bits != 0; bits &= bits - 1) {
      const int bit = lowest_bit(bits);
      const auto pair = [=](Index offset) {
        return row[offset].above >> static_cast<unsigned>(bit) & 3U;
      };
      const std::uint32_t above =
          pair(0) | pair(1) << 2U | pair(rimmed_side) << 4U | pair(rimmed_side + 1) << 6U;
      const Voxel cell = start + Voxel{bit, 0, 0};
      if (cells != nullptr) cells[size.cells] = 256 * bounds.offset_of(cell) + above;
      size.merge(
          {1, 0, cases[above].triangles(), cells != nullptr ? 0 : area_in(cell, cases[above])});
    }
  }

  TERAVOX_HOST_DEVICE void add_crossings(std::uint32_t bits, int axis, Voxel start,
                                         SurfaceSize& size) const {
    for (; bits != 0; bits &= bits - 1, ++size.vertices) {
      const Voxel from = start + Voxel{lowest_bit(bits), 0, 0};
      if (cells != nullptr)
        crossings[size.vertices] = {3 * bounds.offset_of(from) + axis,
                                    fraction(from, from + corner_offset(1 << axis))};
    }
  }

  TERAVOX_HOST_DEVICE void operator()(Voxel place) const {
    const Box piece = pieces[place.y];
    SurfaceSize& stored = sizes[place.y * BrickGrid::side + place.x];
    SurfaceSize size = cells != nullptr ? stored : SurfaceSize{};
    const std::uint32_t own = (2U << static_cast<unsigned>(piece.shape().x)) - 2;
    for (Index y = 0; y < piece.shape().y && place.x < piece.shape().z; ++y) {
      const RowMarks* const row =
          marks + (place.y * rimmed_side + place.x + 1) * rimmed_side + y + 1;
      if ((row[0].above | row[1].above | row[rimmed_side].above | row[rimmed_side + 1].above) == 0)
        continue;
      const Voxel start = piece.begin + Voxel{-1, y, place.x};
      add_cells(row, start, own, size);

      // An edge has a vertex if any of the four cells around it is whole.
      const std::uint32_t around_y = whole_cells(row) | whole_cells(row - rimmed_side);
      const std::uint32_t around_z = whole_cells(row) | whole_cells(row - 1);
      const std::uint32_t around_x = around_y | around_z | whole_cells(row - rimmed_side - 1);
      add_crossings((row->above ^ row->above >> 1U) & around_x & own, x_axis, start, size);
      add_crossings((row->above ^ row[1].above) & (around_y | around_y << 1U) & own, y_axis, start,
                    size);
      add_crossings((row->above ^ row[rimmed_side].above) & (around_z | around_z << 1U) & own,
                    z_axis, start, size);
    }
    stored = size;
  }
};

Surface march(Resources& resources, const VoxelView& view, const Box& bounds,
              const std::vector<Box>& pieces, float level, bool wants_mesh) {
  Surface surface;
  if (pieces.empty()) return surface;
  const Box planes{{}, {BrickGrid::side, std::ssize(pieces), 1}};
  const Box* const boxes = on_device(resources, pieces);
  DeviceArray<MeshCellCase> cases(resources, mesh_cell_cases());
  DeviceArray<RowMarks> marks(resources, rimmed_side * rimmed_side * std::ssize(pieces));
  DeviceArray<SurfaceSize> sizes(resources, planes.volume());
  mark_rows(resources, {view, bounds, {boxes, pieces.size()}, level, marks.data()});
  MarchPlane visit{view,         bounds,       boxes,   level,  marks.data(),
                   cases.data(), sizes.data(), nullptr, nullptr};
  for_each_place(resources, planes, visit);

  RawVector<SurfaceSize> starts = sizes.take();
  for (SurfaceSize& size : starts) surface.size.merge(std::exchange(size, surface.size));
  if (!wants_mesh || surface.size.cells + surface.size.vertices == 0) return surface;

  DeviceArray<SurfaceSize> placed(resources, starts);
  DeviceArray<Index> cells(resources, surface.size.cells);
  DeviceArray<Crossing> crossings(resources, surface.size.vertices);
  visit.sizes = placed.data();
  visit.cells = cells.data();
  visit.crossings = crossings.data();
  for_each_place(resources, planes, visit);
  surface.cells = cells.take();
  surface.crossings = crossings.take();
  return surface;
}

/// Takes a stretch of a row, in loops that are simple enough to become vector code.
struct PlaceSpans {
  VoxelView view;
  Box cells;
  LevelScale scale;
  float* places;

  /// Folds the rows of the cells' corners that are set in `corners`, as bits.
  template <class Fold>
  TERAVOX_HOST_DEVICE void fold(Voxel first, Index count, unsigned corners, float* result,
                                Fold with) const {
    const float* const start = view.at(first);
    for (Index x = 0; x < count; ++x) result[x] = start[x];
    for (int corner = 1; corner < 8; ++corner) {
      if ((corners >> static_cast<unsigned>(corner) & 1U) == 0) continue;
      const float* const row = view.at(first + corner_offset(corner));
      for (Index x = 0; x < count; ++x) result[x] = with(result[x], row[x]);
    }
  }

  TERAVOX_HOST_DEVICE void operator()(Voxel item) const {
    const Voxel first{cells.begin.x + item.x * places_per_item, item.y, item.z};
    const Index count = lesser(Index{places_per_item}, cells.end.x - first.x);
    const Index plane = cells.volume();
    float* const place = places + cells.offset_of(first);
    const auto axis = static_cast<unsigned>((first.y + first.z) % 3);
    const unsigned edge = 1U | 1U << (1U << axis);
    const auto least = [](float a, float b) { return lesser(a, b); };
    const auto most = [](float a, float b) { return greater(a, b); };
    fold(first, count, 255, place, [](float a, float b) { return lesser(a, b) + 0 * b; });
    fold(first, count, 255, place + plane, most);
    fold(first, count, edge, place + 2 * plane, least);
    fold(first, count, edge, place + 3 * plane, most);
    fold(first, count, edge | edge << (1U << (axis + 1) % 3), place + 4 * plane, least);

    // The first plane is blank where any corner is, and blanks the others.
    const LevelScale levels = scale;
    for (Index kind = SpanTable::kinds; kind-- > 0;) {
      float* const row = place + kind * plane;
      for (Index x = 0; x < count; ++x) row[x] = levels.place_of(row[x]) + 0 * place[x];
    }
  }
};

void place_spans(Resources& resources, const VoxelView& view, const Box& cells, LevelScale scale,
                 float* places) {
  for_each_place(resources, cells.with(x_axis, {0, ceil_div(cells.shape().x, places_per_item)}),
                 PlaceSpans{view, cells, scale, places});
}

const KernelRegistration march_form(kernel::march, march);
const KernelRegistration spans_form(kernel::place_spans, place_spans);

}  // namespace
}  // namespace teravox::TERAVOX_BACKEND
