// teravox isosurface
#include "viewer/cli/request_command.hpp"
#include "viewer/files/mesh_file.hpp"

namespace teravox {
namespace {

class Isosurface final : public RequestCommand<wire::IsosurfaceRequest> {
  void declare_own(Options& options) override {
    output_.declare(options, {Format::ply, Format::obj},
                    "Write the mesh to this .ply or .obj file");
  }

  void answer(const Invocation& invocation, Report& report) override {
    const bool estimates = request_.work() == wire::IsosurfaceRequest::ESTIMATE;
    if (estimates && !output_.path.empty())
      throw usage_error("--estimate makes no mesh, so leave it or -o out");
    std::optional<MeshFile> file;
    if (!output_.path.empty()) {
      request_.set_work(wire::IsosurfaceRequest::SEND_MESH);
      file.emplace(output_.open(),
                   output_.format == Format::ply ? MeshFile::Format::ply : MeshFile::Format::obj,
                   invocation.command_line);
    }
    const auto reply =
        service_.call<wire::IsosurfaceReply>(request_, report, [&file](const std::string& part) {
          if (file) file->take(part);
        });
    if (file) file->commit();

    if (estimates) {
      report.set("triangles", reply.triangles());
      report.line("triangles", "about " + count_text(reply.triangles()));
    } else {
      report.count("triangles", reply.triangles());
      report.count("vertices", reply.vertices());
      report.quantity("area", reply.area(), "square voxels");
    }
    output_.report_written(report);
    service_.add_timing(report);
  }
};

const CommandRegistration<Isosurface> isosurface_command(
    {140, "isosurface", "The surface at a level, as a mesh",
     "teravox isosurface cube.fits --level 0.01 -o mesh.ply"});

}  // namespace
}  // namespace teravox
