// Transfer functions as they cross the network.
#pragma once

#include "common/protocol/operations/render.pb.h"
#include "common/rendering/transfer_function.hpp"

namespace teravox {

inline void set_transfer_function(wire::Display& display, const TransferFunction& function) {
  for (const TransferPoint& point : function) {
    wire::ColourPoint& added = *display.add_transfer_function();
    added.set_value(point.value);
    added.set_red(point.colour[0]);
    added.set_green(point.colour[1]);
    added.set_blue(point.colour[2]);
    added.set_opacity(point.opacity);
  }
}

inline TransferFunction function_in(const wire::Display& display) {
  TransferFunction function;
  for (const wire::ColourPoint& point : display.transfer_function()) {
    function.push_back(
        {point.value(), {point.red(), point.green(), point.blue()}, point.opacity()});
  }
  return function;
}

}  // namespace teravox
