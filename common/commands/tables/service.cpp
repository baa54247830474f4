// The options of calibrate, make-noise and close.

#include "common/commands/shared_options.hpp"
#include "common/protocol/operations/calibrate.pb.h"
#include "common/protocol/operations/close.pb.h"
#include "common/protocol/operations/make_noise.pb.h"

namespace teravox {
namespace {

void add_calibrate(OptionTable<wire::CalibrateRequest>& table) {
  table.add("--disk-file", TERAVOX_FIELD(disk_file), syntax::text("FILE"),
            "A large file on the service's side, to time the disk with");
}

void add_make_noise(OptionTable<wire::MakeNoiseRequest>& table) {
  table.default_request().mutable_shape()->Resize(3, 256);
  table.default_request().set_keep_as("noise");
  table.add("--shape", TERAVOX_FIELD(shape), syntax::counts(), "Default 256,256,256");
  table.add("--as", TERAVOX_FIELD(keep_as), syntax::cube_name(),
            "Keep the cube in the service, as @NAME (default: noise)");
  table.add("--overwrite", TERAVOX_FIELD(overwrite), syntax::flag(), "Replace a cube of that name");
}

void add_close(OptionTable<wire::CloseRequest>& table) {
  table.add("cube", TERAVOX_FIELD(path), syntax::text("CUBE"), "A cube that the service holds")
      .always_printed();
}

const OptionsRegistration calibrate_options("calibrate", add_calibrate, "machine.json");
const OptionsRegistration make_noise_options("make-noise", add_make_noise);
const OptionsRegistration close_options("close", add_close);

}  // namespace
}  // namespace teravox
