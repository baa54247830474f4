// Draws the figures that the command line orders.
#pragma once

#include <string>

#include "viewer/drawing/order.pb.h"

namespace teravox::figures {

/// A failure is returned in the result, and not thrown.
wire::DrawnFigure draw(const wire::FigureOrder& order);

/// Starts Qt without a display, and answers the orders that come on the standard input, which is
/// a socket, until it ends. Throws unless `version` is this build's.
void serve_orders(const std::string& version);

}  // namespace teravox::figures
