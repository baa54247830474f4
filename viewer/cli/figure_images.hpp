// Fetches what a figure shows. The service bins each image, so that it is no larger than needed.
#pragma once

#include "common/astro/header_cards.hpp"
#include "common/geometry/box.hpp"
#include "common/protocol/operations/slice.pb.h"
#include "viewer/cli/service_link.hpp"
#include "viewer/drawing/order.pb.h"

namespace teravox {

/// Any mask or region of the cube is ignored.
wire::HeaderReply fetch_header(ServiceLink& service, wire::CubeRef cube, Report& report);

/// Returns a reader that stores a request's one image, and its header cards.
ServiceLink::PartReader image_reader(wire::BinnedImage& image, HeaderCards& cards);
/// Says what an image stands for. A bin of 0, from a service that does not bin, is taken as 1.
void set_extent(wire::BinnedImage& image, std::array<Range, 2> voxels, std::array<Index, 2> bin);

/// `box` is the one that the request selects. Neither side of the image will exceed `longest`.
wire::SliceReply fetch_slice(ServiceLink& service, wire::SliceRequest request, const Box& box,
                             Index longest, wire::BinnedImage& image, Report& report);

/// Adds the part of another image that lies on each map, if the order has contour levels. If
/// that is a series, `step` chooses in it.
void fetch_contours(ServiceLink& service, const std::string& path, Index step, Index longest,
                    wire::FigureOrder& order, Report& report);

}  // namespace teravox
