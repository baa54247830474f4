// A machine's performance figures as they cross the network.
#pragma once

#include "common/performance/machine.hpp"
#include "common/protocol/machine.pb.h"

namespace teravox {

inline wire::MachineFigures to_wire(Machine machine) {
  wire::MachineFigures message;
  message.set_backend(machine.backend);
  message.set_device(machine.device);
  machine.for_each_figure([&](const std::string& name, double value) {
    wire::MachineFigures::Figure& figure = *message.add_figures();
    figure.set_name(name);
    figure.set_value(value);
  });
  return message;
}

/// Figures that the message lacks keep their defaults.
inline Machine machine_in(const wire::MachineFigures& message) {
  Machine machine{message.backend(), message.device()};
  machine.for_each_figure([&](const std::string& name, double& value) {
    for (const wire::MachineFigures::Figure& figure : message.figures()) {
      if (figure.name() == name) value = figure.value();
    }
  });
  machine.check();
  return machine;
}

}  // namespace teravox
