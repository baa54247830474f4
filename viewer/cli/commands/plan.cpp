// teravox plan. With --shape it needs no service.

#include <fmt/format.h>

#include <set>

#include "common/base/text.hpp"
#include "common/commands/quantities.hpp"
#include "common/commands/shared_options.hpp"
#include "common/protocol/operations/info.pb.h"
#include "common/protocol/operations/isosurface.pb.h"
#include "viewer/cli/command.hpp"
#include "viewer/cli/plan_report.hpp"
#include "viewer/cli/service_link.hpp"
#include "viewer/cli/tiling.hpp"
#include "viewer/files/machine_file.hpp"

namespace teravox {

namespace {

constexpr int most_clients = 4096;

class Plan final : public Command {
 public:
  void declare(Options& options) override {
    options.repeated("cube", "CUBE", "A cube on the service's machine. Only its header is read",
                     cubes_);
    options.value("--shape", "X,Y,Z", "Instead of a cube",
                  [this](const std::string& text) { shape_ = read_counts(text); });
    options.value("--machine", "FILE", "From `teravox calibrate`", store_text(machine_file_));
    options.value(
        "--counts", "N,...", "The client counts to predict (default: from the fewest that fit)",
        [this](const std::string& text) {
          for (const auto count : split(text, ','))
            counts_.insert(static_cast<int>(read_integer(std::string(count), 1, most_clients)));
        });
    options.value("--fps", "RATE", "The frame rate to recommend for (default 10)",
                  [this](const std::string& text) {
                    frames_per_second_ = read_number(text);
                    if (frames_per_second_ <= 0) throw usage_error("the rate must be above 0");
                  });
    options.value("--level", "V", "Also size the isosurface at this level. That loads the CUBE",
                  [this](const std::string& text) { level_ = read_number(text); });
    declare_frames(options);
    declare_assumptions(options);
    cube_choice_options().declare(options, *info_.mutable_cube());
    service_.declare(options);
  }

  void run(const Invocation& invocation) override {
    Report& report = invocation.report;
    if (machine_file_.empty())
      throw usage_error("--machine is needed; `teravox calibrate -o machine.json` makes the file");
    const Machine measured = read_machine(machine_file_);
    const Machine local = local_file_.empty() ? measured : read_machine(local_file_);
    const Machine machine = with_assumptions(measured);
    workload_.shape = shape(report);
    const double bytes = bytes_of(workload_.shape);
    if (bytes > 1e17)
      throw Error("--shape: a cube of " + size_text(bytes) + " is beyond any cluster");

    std::vector<Forecast> forecasts;
    for (const int clients : counts(machine, bytes))
      forecasts.push_back(forecast(machine, workload_, clients));
    report.set("shape",
               Json::list(std::array{workload_.shape.x, workload_.shape.y, workload_.shape.z}));
    report.line("predicted", fmt::format("for {} voxels ({}), with nothing skipped",
                                         shape_text(workload_.shape), size_text(bytes)));
    if (machine.card) report_card(*machine.card, report);
    report_forecasts(forecasts, report);
    for (const Forecast& one : forecasts) {
      if (!one.fits) report_streaming(one, report);
    }
    // The default counts all hold the cube, so this says what fewer would do.
    if (counts_.empty() && forecasts.front().clients > 1)
      report_streaming(forecast(machine, workload_, 1), report);
    if (level_) plan_surface(*level_, machine, report);
    const Forecast* const chosen = recommend(forecasts, frames_per_second_);
    if (chosen == nullptr) {
      report.set("recommended", Json());
      report.warn(
          "the cube fits none of these counts, so it would be streamed; leave --counts out to see "
          "those that it does");
      return;
    }
    report_recommendation(*chosen, machine, cubes_.empty() ? "" : cubes_.front(), report);
    const double copy_seconds =
        bytes / lesser(machine.to_caller.bytes_per_s, machine.disk_bytes_per_s);
    report_ways(*chosen,
                forecast(local, workload_,
                         static_cast<int>(lesser<double>(local.clients_per_node, most_clients))),
                copy_seconds, frames_, report);
  }

 private:
  void declare_frames(Options& options) {
    options.heading("Frames, in an orbit about y");
    options.value("--size", "WxH", "Default 1000x1000", [this](const std::string& text) {
      const auto [width, height] = read_picture_size(text, 1, 8192);
      workload_.width = width;
      workload_.height = height;
    });
    options.choice<RenderMode>("--mode", {{"mip", RenderMode::maximum}, {"tf", RenderMode::colour}},
                               "Default: mip", [this](RenderMode mode) { workload_.mode = mode; });
    options.value("--elevation", "DEGREES", "Default 0",
                  [this](const std::string& text) { workload_.elevation_deg = read_number(text); });
    options.value("--preview", "K", "Predict previews", [this](const std::string& text) {
      workload_.preview = read_integer(text, 1, 1'000'000);
    });
    Options::Choices<std::optional<Compositor>> compositors{{"auto", std::nullopt}};
    for (const Compositor one : all_compositors) compositors.emplace_back(name_of(one), one);
    options.choice<std::optional<Compositor>>("--compositor", compositors,
                                              "Default: the best for each count",
                                              [this](auto one) { workload_.compositor = one; });
    options.value(
        "--frames", "N",
        "How many will be looked at, to rank remote against local work (default 1000)",
        [this](const std::string& text) { frames_ = read_integer(text, 0, 1'000'000'000); });
    options.value("--local", "FILE",
                  "The machine file of your own computer (default: one node of --machine)",
                  store_text(local_file_));
  }

  void declare_assumptions(Options& options) {
    options.heading("Other hardware than was calibrated. Rates are sizes a second, such as 5GB");
    const auto add = [&](const char* name, const char* placeholder, const char* help,
                         double& target) {
      options.value(name, placeholder, help, [&target](const std::string& text) {
        target = static_cast<double>(read_size(text));
      });
    };
    add("--device-memory", "SIZE", "Of each client", assumed_.memory);
    add("--memory-bandwidth", "RATE", "Gives each client a GPU with this bandwidth",
        assumed_.bandwidth);
    add("--instruction-rate", "RATE",
        "That GPU's cores times its clock, such as 30T (default: 9 for each byte of bandwidth)",
        assumed_.instructions);
    add("--host-link", "RATE", "From that GPU to its host (default 25GB)", assumed_.host_link);
    add("--network", "RATE", "Of each node", assumed_.network);
    add("--disk", "RATE", "Of the file system in all", assumed_.disk);
    add("--link", "RATE", "From the cluster to you", assumed_.link);
    options.value("--clients-per-node", "N", "GPUs in a node", [this](const std::string& text) {
      assumed_.per_node = static_cast<double>(read_integer(text, 1, most_clients));
    });
  }

  [[nodiscard]] Machine with_assumptions(Machine machine) const {
    if (assumed_.memory > 0) machine.client_memory_bytes = assumed_.memory;
    if (assumed_.bandwidth > 0) {
      Card card{assumed_.bandwidth, Card::usual_instructions_per_byte * assumed_.bandwidth};
      if (assumed_.instructions > 0) card.instructions_per_s = assumed_.instructions;
      if (assumed_.host_link > 0) card.host_link_bytes_per_s = assumed_.host_link;
      machine.assume_card(card);
    }
    if (!machine.card && assumed_.instructions + assumed_.host_link > 0)
      throw usage_error(
          "--instruction-rate and --host-link need --memory-bandwidth, and a machine file from "
          "CPUs");
    if (assumed_.per_node > 0) machine.clients_per_node = assumed_.per_node;
    if (assumed_.disk > 0) machine.disk_bytes_per_s = assumed_.disk;
    if (assumed_.link > 0) machine.to_caller.bytes_per_s = assumed_.link;
    if (assumed_.network > 0) {
      machine.between_nodes.bytes_per_s = assumed_.network / machine.clients_per_node;
      machine.to_server.bytes_per_s = lesser(machine.to_server.bytes_per_s, assumed_.network);
    }
    return machine;
  }

  void plan_surface(double level, const Machine& machine, Report& report) {
    if (cubes_.empty())
      throw usage_error("--level needs a CUBE, since the triangles depend on its values");
    wire::IsosurfaceRequest request;
    *request.mutable_cube() = info_.cube();
    request.set_level(level);
    request.set_work(wire::IsosurfaceRequest::ESTIMATE);
    const Index triangles = service_.call<wire::IsosurfaceReply>(request, report).triangles();
    // A closed mesh has half as many vertices as triangles, and each takes 12 bytes.
    const double bytes = 18 * static_cast<double>(triangles);
    const double seconds = machine.to_caller.seconds_for(bytes);
    report.set("isosurface",
               Json::object({{"triangles", triangles}, {"bytes", bytes}, {"transfer_s", seconds}}));
    report.line("isosurface",
                fmt::format("about {} triangles: a mesh of {}, which takes {:.2g} s to reach you",
                            count_text(triangles), size_text(bytes), seconds));
  }

  Voxel shape(Report& report) {
    if (cubes_.size() + (shape_ ? 1 : 0) != 1) throw usage_error("give one CUBE, or --shape");
    if (shape_ && info_.cube().ByteSizeLong() > 0)
      throw usage_error("--box, --hdu and the like go with a CUBE, not with --shape");
    if (shape_) return *shape_;
    info_.mutable_cube()->set_path(cubes_.front());
    const auto info = service_.call<wire::InfoReply>(info_, report);
    return {info.shape(0), info.shape(1), info.shape(2)};
  }

  /// The fewest whole nodes that hold the cube, and the powers of two above.
  [[nodiscard]] std::set<int> counts(const Machine& machine, double bytes) const {
    if (!counts_.empty()) return counts_;
    const std::optional<int> fewest = fewest_clients(machine, workload_.shape, most_clients);
    if (!fewest) {
      throw Error(
          fmt::format("a cube of {} does not fit {} clients of {} each; plan for a --box, or for "
                      "more --device-memory",
                      size_text(bytes), most_clients, size_text(machine.client_memory_bytes)));
    }
    std::set<int> counts{*fewest};
    for (int count = 1; count <= most_clients && counts.size() < 8; count *= 2) {
      if (count > *fewest) counts.insert(count);
    }
    return counts;
  }

  struct {
    double memory = 0;
    double bandwidth = 0;
    double instructions = 0;
    double host_link = 0;
    double network = 0;
    double disk = 0;
    double link = 0;
    double per_node = 0;
  } assumed_;
  std::vector<std::string> cubes_;
  std::optional<Voxel> shape_;
  std::optional<double> level_;
  std::string machine_file_;
  std::string local_file_;
  std::set<int> counts_;
  double frames_per_second_ = 10;
  Index frames_ = 1000;
  Workload workload_;
  wire::InfoRequest info_;
  ServiceLink service_;
};

const CommandRegistration<Plan> plan_command(
    {710, "plan", "Predict memory and times, and how many GPUs to ask for",
     "teravox plan --shape 6884,6884,3072 --machine machine.json"});

}  // namespace

}  // namespace teravox
