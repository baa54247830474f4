// Makes a cube of noise in the clients' memory, without a file.

#include "common/base/text.hpp"
#include "common/astro/wcs_cards.hpp"
#include "common/protocol/operations/make_noise.pb.h"
#include "common/steps/calibration.hpp"
#include "server/operation.hpp"
#include "server/service.hpp"

namespace teravox {
namespace {

Box box_of(const wire::MakeNoiseRequest& request) {
  constexpr Index longest = Index{1} << 20;
  const auto& shape = request.shape();
  const auto is_length = [](Index length) { return length >= 1 && length <= longest; };
  if (shape.size() != 3 || !std::ranges::all_of(shape, is_length))
    throw Error("--shape takes three lengths from 1 to " + std::to_string(longest), Fault::usage);
  const Box box{{}, {shape[0], shape[1], shape[2]}};
  if (box.volume() > Index{1} << 50)
    throw Error("--shape: " + shape_text(box.end) + " voxels are beyond any cluster");
  return box;
}

/// Its axes count voxels.
CubeRecord source_for(const wire::MakeNoiseRequest& request, const Box& box) {
  HeaderCards cards;
  cards.set_integer("WCSAXES", 3);
  for (const int axis : memory_order) {
    cards.set_text(axis_key("CTYPE", axis), "");
    cards.set_number(axis_key("CRPIX", axis), 0);
    cards.set_number(axis_key("CRVAL", axis), 0);
    cards.set_number(axis_key("CDELT", axis), 1);
  }
  CubeRecord source;
  source.derived_name = '@' + request.keep_as();
  source.lineage = request.history() + '\n';
  source.description.name = source.derived_name;
  source.description.box = source.description.grid = box;
  source.description.wcs = std::make_shared<Wcs>(cards);
  source.description.observation.add_history(request.history());
  return source;
}

wire::MakeNoiseReply make_noise(Job& job, const wire::MakeNoiseRequest& request) {
  CubeStore& store = job.service().cubes;
  store.check_name(job, request.keep_as(), request.overwrite());
  const Box box = box_of(request);
  const auto cube = std::make_shared<Placement>(
      job.cluster(), std::make_shared<CubeRecord>(source_for(request, box)), box);
  const auto reservation = store.reserve(job, cube->source()->derived_name, box);
  job.begin("making noise");
  job.run(NoiseCubeStep{{cube->id(), box}});
  store.keep_derived(job, cube, request.overwrite());
  wire::MakeNoiseReply reply;
  reply.set_bytes(cube->bytes());
  return reply;
}

const OperationRegistration make_noise_operation(make_noise);

}  // namespace
}  // namespace teravox
