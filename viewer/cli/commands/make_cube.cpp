// teravox make-cube.  A synthetic cube needs no service, and only a few planes of memory.

#include <fmt/format.h>

#include "common/base/raw_vector.hpp"

#include "common/base/text.hpp"
#include "common/commands/quantities.hpp"
#include "common/formats/images/fits_writer.hpp"
#include "common/host/thread_pool.hpp"
#include "viewer/cli/output_options.hpp"
#include "viewer/cli/progress_bar.hpp"
#include "viewer/cli/synthetic_survey.hpp"
#include "viewer/cli/tiling.hpp"
#include "viewer/files/image_file.hpp"

namespace teravox {
namespace {

constexpr Index chunk_voxels = Index{1} << 22;

class MakeCube final : public Command {
 public:
  void declare(Options& options) override {
    output_.declare(options, {Format::fits}, "The .fits file to write");
    options.value("--shape", "X,Y,Z", "Default 256,256,256",
                  [this](const std::string& text) { shape_ = read_counts(text); });
    options.value(
        "--seed", "N", "The same seed and shape give the same cube (default 1)",
        [this](const std::string& text) { seed_ = read_integer(text, 0, Index{1} << 62); });
    options.value("--replicate", "FILE", "Tile this cube instead", store_text(tile_));
    options.value("--times", "A,B,C", "How often to tile it along x, y and z",
                  [this](const std::string& text) { times_ = read_counts(text); });
  }

  void run(const Invocation& invocation) override {
    if (tile_.empty() == times_.has_value())
      throw usage_error("--replicate and --times go together");
    if (times_ && (shape_ || seed_))
      throw usage_error("--shape and --seed do not go with --replicate");
    const auto file = output_.open();
    FitsWriter fits(*file);
    const Voxel shape = times_ ? write_tiled(tile_, *times_, fits, *file, invocation)
                               : synthesize(fits, *file, invocation);
    fits.commit();
    const Index bytes = 4 * Box{{}, shape}.volume();
    invocation.report.set("shape", Json::list(std::array{shape.x, shape.y, shape.z}));
    invocation.report.set("bytes", bytes);
    invocation.report.line("shape", fmt::format("{} voxels, {}", shape_text(shape),
                                                size_text(static_cast<double>(bytes))));
    output_.report_written(invocation.report);
  }

 private:
  Voxel synthesize(FitsWriter& fits, OutputFile& file, const Invocation& invocation) {
    const Box box{{}, shape_.value_or(Voxel{256, 256, 256})};
    file.require_room(bytes_of(box.end));
    const SyntheticSurvey survey(box.end, static_cast<std::uint64_t>(seed_.value_or(1)));
    fits.begin_image({box.end.x, box.end.y, box.end.z},
                     with_history(survey.cards(), invocation.command_line));
    ThreadPool team(usable_cores());
    RawVector<float> voxels;
    ProgressBar bar;
    for (const Box& chunk : cut_into_pieces(box, chunk_voxels)) {
      voxels.resize(static_cast<std::size_t>(chunk.volume()));
      const std::vector<Box> pieces = cut_into_pieces(chunk, chunk_voxels / 16);
      team.for_each(std::ssize(pieces), [&](Index piece, int /*worker*/) {
        survey.fill(pieces[piece], &voxels[chunk.offset_of(pieces[piece].begin)]);
      });
      fits.write(voxels);
      bar.show("writing", fits.fraction_written());
    }
    invocation.report.count("galaxies", survey.galaxy_count());
    return box.end;
  }

  OutputOptions output_;
  std::optional<Voxel> shape_;
  std::optional<Index> seed_;
  std::string tile_;
  std::optional<Voxel> times_;
};

const CommandRegistration<MakeCube> make_cube_command(
    {800, "make-cube", "Write a synthetic survey cube, or tile a real one",
     "teravox make-cube -o demo.fits --shape 512,512,256"});

}  // namespace
}  // namespace teravox
