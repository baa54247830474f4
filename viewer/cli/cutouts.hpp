// Writes each source's own small cube, mask, moment maps, PV diagram and spectrum.
#pragma once

#include "common/formats/tables/table.hpp"
#include "common/protocol/operations/find.pb.h"
#include "viewer/cli/command.hpp"
#include "viewer/cli/service_link.hpp"

namespace teravox {

class Cutouts {
 public:
  /// Makes the folder. Call it before the search, so that earlier cutouts are refused at once.
  Cutouts(std::string folder, bool overwrite);

  /// `cube` has the kept mask of these sources as its mask. `bounds` is the box that was searched.
  void write(ServiceLink& service, const wire::CubeRef& cube, const Box& bounds,
             const Table& sources, const Invocation& invocation) const;

 private:
  std::string folder_;
  bool overwrite_;
};

}  // namespace teravox
