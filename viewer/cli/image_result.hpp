// A request whose result is a FITS file, and what commands say of spectral results.
#pragma once

#include <optional>

#include "common/protocol/cube.pb.h"
#include "viewer/cli/command.hpp"
#include "viewer/cli/output_options.hpp"
#include "viewer/cli/service_link.hpp"
#include "viewer/files/image_file.hpp"

namespace teravox {

/// Says what was written: the shape, the unit and the file.
void report_image(const ImageFile& image, const OutputOptions& output, Report& report);

/// Runs a request, and writes its image parts to -o.
template <class Reply>
Reply fetch_image(ServiceLink& service, const google::protobuf::MessageLite& request,
                  const OutputOptions& output, const Invocation& invocation) {
  ImageFile image(output.open(), invocation.command_line);
  auto reply = service.call<Reply>(request, invocation.report,
                                   [&image](const std::string& part) { image.take(part); });
  image.commit();
  report_image(image, output, invocation.report);
  return reply;
}

/// Says that a derived cube was kept, unless its name is empty.
void report_kept(const std::string& name, Report& report);

/// Names the convention and the frame.
void report_frame(const wire::SpectralFrame& frame, Report& report);

}  // namespace teravox
