#include "viewer/gui/service/surface_feed.hpp"

#include "viewer/files/mesh_file.hpp"

namespace teravox::gui {
namespace {

/// More could not be drawn while the view turns.
constexpr Index most_triangles = 1'500'000;

/// Built on the network's thread.
struct Arrival {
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
      shaded = std::make_shared<ShadedMesh>(std::move(mesh));
  }
};

}  // namespace

SurfaceFeed::SurfaceFeed(Session& session) : session_(session) {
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
  wire::IsosurfaceRequest request;
  if (view && level) {
    request = view->request<wire::IsosurfaceRequest>();
    request.set_level(*level);
    request.set_work(wire::IsosurfaceRequest::SEND_MESH);
    request.set_most_triangles(most_triangles);
  }
  const std::string now = request.SerializeAsString();
  if (std::exchange(asked_, now) == now) return;
  session_.client().cancel(call_);
  if (!level) set(nullptr, "");
  if (now.empty()) return;

  const auto arrival = std::make_shared<Arrival>();
  const auto done = [=, this](const wire::Reply& /*reply*/) {
    if (asked_ == now) set(arrival->shaded, "");
  };
  const auto failed = [=, this](const Error& error) {
    if (asked_ == now && error.fault() == Fault::refused) set(nullptr, shown(error.what()));
  };
  call_ = session_.client().call(
      request, this, {done, failed, [arrival](const std::string& part) { arrival->take(part); }});
}

}  // namespace teravox::gui
