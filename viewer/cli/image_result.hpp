// Runs requests whose result is a FITS file, and reports on images and spectral axes.
#pragma once

#include <optional>

#include "common/protocol/cube.pb.h"
#include "common/protocol/operations/render.pb.h"
#include "viewer/cli/command.hpp"
#include "viewer/cli/output_options.hpp"
#include "viewer/cli/service_link.hpp"
#include "viewer/files/image_file.hpp"

namespace teravox {

/// Reports the shape, the unit and the file name of an image that was written.
void report_image(const ImageFile& image, const OutputOptions& output, Report& report);

/// Runs a request, and writes the images that it returns to the file named by -o.
template <class Reply>
Reply fetch_image(ServiceLink& service, const google::protobuf::MessageLite& request,
                  const OutputOptions& output, const Invocation& invocation,
                  Stored stored = Stored::as_floats) {
  ImageFile image(output.open(), invocation.command_line, stored);
  auto reply = service.call<Reply>(request, invocation.report,
                                   [&image](const std::string& part) { image.take(part); });
  image.commit();
  report_image(image, output, invocation.report);
  return reply;
}

/// Reports the range, the stretch and the colour map, if the display has a range.
void report_display(const wire::Display& display, const std::string& unit, Report& report);

/// Reports that a derived cube was kept, unless `name` is empty.
void report_kept(const std::string& name, Report& report);

/// Reports the spectral type and the rest frame, as in "radio velocity, LSRK".
void report_frame(const wire::SpectralFrame& frame, Report& report);

}  // namespace teravox
