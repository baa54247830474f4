#include "viewer/cli/cutouts.hpp"

#include <fmt/format.h>

#include <cmath>
#include <filesystem>

#include "common/protocol/boxes.hpp"
#include "common/protocol/operations/export.pb.h"
#include "common/protocol/operations/moment.pb.h"
#include "common/protocol/operations/pv.pb.h"
#include "viewer/cli/progress_bar.hpp"
#include "viewer/files/image_file.hpp"
#include "viewer/files/spectrum_file.hpp"

namespace teravox {
namespace {

/// A cutout shows this many voxels of the surroundings on each side.
constexpr Index cutout_margin = 8;

struct CatalogueRow {
  const Table& table;
  Index row;

  double operator[](const std::string& name) const {
    const Column* const column = find_column(table, name);
    if (column == nullptr) throw Error("this service is too old to make cutouts");
    return column->values.at(row);
  }

  [[nodiscard]] Box box() const {
    Box extent;
    for (const int axis : memory_order) {
      const std::string name{"xyz"[axis]};
      extent = extent.with(
          axis, {std::llround((*this)[name + "_min"]), std::llround((*this)[name + "_max"]) + 1});
    }
    return extent;
  }
};

/// Returns the ends of the line through a source's centroid along its kinematic axis, or else its
/// major one, at the edges of a box.
std::pair<Point, Point> path_across(const CatalogueRow& source, const Box& box) {
  double degrees = std::isnan(source["kin_pa"]) ? source["ell_pa"] : source["kin_pa"];
  if (std::isnan(degrees)) degrees = 0;
  const Point heading{-std::sin(degrees * radians_per_degree),
                      std::cos(degrees * radians_per_degree), 0};
  const Point middle{source["x"], source["y"], 0};
  const auto end_toward = [&](Point way) {
    double reach = HUGE_VAL;
    for (const int axis : {x_axis, y_axis}) {
      const Index edge = way[axis] > 0 ? box.end[axis] - 1 : box.begin[axis];
      if (std::abs(way[axis]) > 1e-9)
        reach = lesser(reach, (static_cast<double>(edge) - middle[axis]) / way[axis]);
    }
    return middle + reach * way;
  };
  return {end_toward(-1.0 * heading), end_toward(heading)};
}

class SourceFiles {
 public:
  SourceFiles(ServiceLink& service, const Invocation& invocation, std::string stem, bool overwrite)
      : service_(service), invocation_(invocation), stem_(std::move(stem)), overwrite_(overwrite) {}

  /// `alone` names the cutout's box, with the mask of this one source.
  void write(const wire::CubeRef& alone, const CatalogueRow& source, const Box& box) const {
    wire::CubeRef whole = alone;
    whole.clear_mask();
    whole.clear_source();
    wire::ExportRequest cut;
    *cut.mutable_cube() = whole;
    fetch<wire::ExportReply>(cut, "cube");
    wire::CubeRef& labels = *cut.mutable_cube() = {};
    labels.set_path(alone.mask());
    labels.set_mask(alone.mask());
    labels.set_source(alone.source());
    *labels.mutable_box() = alone.box();
    fetch<wire::ExportReply>(cut, "mask", Stored::as_integers);
    // An image has no spectrum.
    if (box.shape().z == 1) return;

    for (const auto order : {wire::MomentRequest::INTEGRAL, wire::MomentRequest::MEAN,
                             wire::MomentRequest::DISPERSION}) {
      wire::MomentRequest moment;
      *moment.mutable_cube() = alone;
      moment.set_order(order);
      fetch<wire::MomentReply>(moment, fmt::format("mom{}", static_cast<int>(order)));
    }
    if (const auto [start, end] = path_across(source, box); dot(end - start, end - start) > 1e-6) {
      wire::PvRequest pv;
      *pv.mutable_cube() = whole;
      *pv.mutable_start() = to_position(start, 2);
      *pv.mutable_end() = to_position(end, 2);
      fetch<wire::PvReply>(pv, "pv");
    }
    wire::SpectrumRequest spectrum;
    *spectrum.mutable_cube() = alone;
    OutputFile file(stem_ + "spectrum.csv", overwrite_);
    write_spectrum_csv(file, service_.call<wire::SpectrumReply>(spectrum, invocation_.report));
  }

 private:
  template <class Reply>
  void fetch(const google::protobuf::MessageLite& request, const std::string& name,
             Stored stored = Stored::as_floats) const {
    ImageFile image(std::make_unique<OutputFile>(stem_ + name + ".fits", overwrite_),
                    invocation_.command_line, stored);
    service_.call<Reply>(request, invocation_.report,
                         [&image](const std::string& part) { image.take(part); });
    image.commit();
  }

  ServiceLink& service_;
  const Invocation& invocation_;
  std::string stem_;
  bool overwrite_;
};

}  // namespace

Cutouts::Cutouts(std::string folder, bool overwrite)
    : folder_(std::move(folder)), overwrite_(overwrite) {
  std::error_code failure;
  std::filesystem::create_directories(folder_, failure);
  if (failure)
    throw Error(fmt::format("cannot make the folder {}: {}", folder_, failure.message()));
  for (const auto& entry : std::filesystem::directory_iterator(folder_, failure)) {
    const std::string name = entry.path().filename();
    if (!overwrite && name.ends_with("_cube.fits") &&
        name.find_first_not_of("-0123456789") == name.find('_'))
      throw Error(folder_ + " holds cutouts already; give --overwrite, or another folder");
  }
}

void Cutouts::write(ServiceLink& service, const wire::CubeRef& cube, const Box& bounds,
                    const Table& sources, const Invocation& invocation) const {
  invocation.report.fold_like_warnings();
  ProgressBar bar;
  const Index count = sources.front().size();
  for (Index row = 0; row < count; ++row) {
    bar.show("writing cutouts", static_cast<double>(row) / static_cast<double>(count));
    const CatalogueRow source{sources, row};
    const Box box = overlap(source.box().grown(cutout_margin), bounds);
    wire::CubeRef alone = cube;
    alone.set_source(std::llround(source["id"]));
    alone.clear_box();
    for (const int axis : memory_order) {
      wire::Bounds& along = *alone.add_box();
      along.mutable_low()->set_value(static_cast<double>(box.begin[axis]));
      along.mutable_high()->set_value(static_cast<double>(box.end[axis]));
    }
    SourceFiles(service, invocation, fmt::format("{}/{}_", folder_, alone.source()), overwrite_)
        .write(alone, source, box);
  }
}

}  // namespace teravox
