// teravox isosurface
#include "viewer/cli/command.hpp"
#include "viewer/cli/output_options.hpp"
#include "viewer/cli/service_link.hpp"
#include "viewer/files/mesh_file.hpp"
#include "viewer/options/cube_options.hpp"

namespace teravox {
namespace {

class Isosurface final : public Command {
 public:
  void declare(Options& options) override {
    options.value("--level", "V", "The surface encloses the voxels above this value",
                  [this](const std::string& text) { level_ = read_number(text); });
    options.flag("--estimate", estimates_, "Only predict the triangles");
    options.value(
        "--max-triangles", "N", "Refuse to write a larger mesh (default 20000000)",
        [this](const std::string& text) {
          request_.set_most_triangles(read_integer(text, 1, std::numeric_limits<Index>::max()));
        });
    output_.declare(options, {Format::ply, Format::obj},
                    "Write the mesh to this .ply or .obj file");
    declare_cube(options, *request_.mutable_cube());
    service_.declare(options);
  }

  void run(const Invocation& invocation) override {
    Report& report = invocation.report;
    if (!level_) throw usage_error("--level is needed, as in --level 0.01");
    if (estimates_ && !output_.path.empty())
      throw usage_error("--estimate makes no mesh, so leave it or -o out");
    request_.set_level(*level_);
    if (estimates_) request_.set_work(wire::IsosurfaceRequest::ESTIMATE);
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

    if (estimates_) {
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

 private:
  wire::IsosurfaceRequest request_;
  std::optional<double> level_;
  bool estimates_ = false;
  OutputOptions output_;
  ServiceLink service_;
};

const CommandRegistration<Isosurface> isosurface_command(
    {140, "isosurface", "The surface at a level, as a mesh",
     "teravox isosurface cube.fits --level 0.01 -o mesh.ply"});

}  // namespace
}  // namespace teravox
