#include "viewer/gui/service/surface_feed.hpp"

#include "viewer/drawing/pixel_mapping.hpp"
#include "viewer/files/mesh_file.hpp"

namespace teravox::gui {
namespace {

/// More could not be drawn while the view turns.
constexpr Index most_triangles = 1'500'000;

/// Moves another cube's mesh to the voxels at the same coordinates, and drops what leaves the box.
Mesh moved_onto(Mesh mesh, const CubeFacts& from, const CubeFacts& to, const Box& box) {
  const PixelMapping on_sky(from.header(), to.header());
  std::vector<bool> is_kept;
  for (Vec<float>& vertex : mesh.vertices) {
    std::optional<Point> place = on_sky({vertex.x, vertex.y, 0});
    if (place) place->z = matching_place(from.header(), vertex.z, to.header()).value_or(-1e9);
    is_kept.push_back(place && box.contains(Voxel{std::llround(place->x), std::llround(place->y),
                                                  std::llround(place->z)}));
    if (!is_kept.back()) continue;
    for (const int axis : memory_order) vertex[axis] = static_cast<float>((*place)[axis]);
  }
  std::erase_if(mesh.triangles, [&](const auto& corners) {
    return !std::ranges::all_of(corners, [&](std::size_t corner) { return is_kept.at(corner); });
  });
  if (mesh.triangles.empty())
    throw Error("No part of that surface lies within this cube's positions and velocities.");
  return mesh;
}

/// Built on the network's thread.
struct Arrival {
  std::function<Mesh(Mesh)> place = std::identity();
  Mesh mesh;
  std::shared_ptr<const ShadedMesh> shaded;

  void take(const std::string& bytes) {
    const wire::MeshPart part = parse_mesh_part(bytes);
    for (int at = 0; at < part.vertices_size(); at += 3)
      mesh.vertices.push_back({part.vertices(at), part.vertices(at + 1), part.vertices(at + 2)});
    for (int at = 0; at < part.triangles_size(); at += 3)
      mesh.triangles.push_back(
          {part.triangles(at), part.triangles(at + 1), part.triangles(at + 2)});
    if (!shaded && std::ssize(mesh.triangles) == part.all_triangles())
      shaded = std::make_shared<ShadedMesh>(place(std::move(mesh)));
  }
};

}  // namespace

SurfaceFeed::SurfaceFeed(Session& session, const OpenCubes& cubes)
    : session_(session), cubes_(cubes) {
  connect(&cubes, &OpenCubes::changed, this, &SurfaceFeed::refresh);
  connect(&session, &Session::changed, this, &SurfaceFeed::refresh);
  connect(&session, &Session::cube_replaced, this, [this] {
    asked_.clear();
    set(nullptr, "");
  });
}

void SurfaceFeed::set(std::shared_ptr<const ShadedMesh> mesh, const QString& refusal) {
  mesh_ = std::move(mesh);
  refusal_ = refusal;
  Q_EMIT arrived();
}

void SurfaceFeed::refresh() {
  const std::optional<View> view = session_.loaded_view();
  const std::optional<double> level = session_.state().surface_level;
  const auto source = cubes_.described(session_.state().surface_cube.value_or(session_.state().id));
  wire::IsosurfaceRequest request;
  if (view && source && level) {
    request = source->view.request<wire::IsosurfaceRequest>();
    request.set_level(*level);
    request.set_work(wire::IsosurfaceRequest::SEND_MESH);
    request.set_most_triangles(most_triangles);
  }
  const std::string now =
      request.has_cube() ? request.SerializeAsString() + view->cube().SerializeAsString() : "";
  if (std::exchange(asked_, now) == now) return;
  session_.client().cancel(call_);
  if (now.empty()) return set(nullptr, "");

  const auto arrival = std::make_shared<Arrival>();
  if (source->facts != session_.facts())
    arrival->place = [from = source->facts, to = session_.facts(), box = view->box](Mesh mesh) {
      return moved_onto(std::move(mesh), *from, *to, box);
    };
  const auto done = [=, this](const wire::Reply& /*reply*/) {
    if (asked_ == now) set(arrival->shaded, "");
  };
  const auto failed = [=, this](const Error& error) {
    if (asked_ == now) set(nullptr, error.fault() == Fault::refused ? shown(error.what()) : "");
  };
  call_ = session_.client().call(
      request, this, {done, failed, [arrival](const std::string& part) { arrival->take(part); }});
}

}  // namespace teravox::gui
