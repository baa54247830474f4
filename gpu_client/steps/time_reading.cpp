// Times the disk, and the way from a cached file into the device's memory.

#include <fcntl.h>

#include <filesystem>

#include "common/base/timing.hpp"
#include "common/formats/cubes/cube_reader.hpp"
#include "common/formats/images/fits_writer.hpp"
#include "common/host/descriptor.hpp"
#include "common/steps/calibration.hpp"
#include "gpu_client/runtime/local_step.hpp"

namespace teravox {

namespace {

/// Reads this client's share of a file for two seconds at most, past the page cache.
double disk_rate(const StepContext& context, const std::string& path, bool is_shared) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  const Index size = file.is_open() ? ::lseek(file.number(), 0, SEEK_END) : -1;
  if (size < 0) throw Error(path + ": cannot read it: " + errno_text());
  const Range share =
      is_shared ? Range{0, size}.share(context.client, context.clients) : Range{0, size};
  Bytes buffer(std::size_t{8} << 20U);
  double seconds = 1e-9;
  Index done = 0;
  ::posix_fadvise(file.number(), share.begin, lesser(share.size(), Index{8} << 30),
                  POSIX_FADV_DONTNEED);
  while (done < share.size() && seconds < 2) {
    const Stopwatch stopwatch;
    const Index count =
        ::pread(file.number(), buffer.data(), lesser(std::ssize(buffer), share.size() - done),
                share.begin + done);
    if (count <= 0) throw Error(path + ": cannot read it: " + errno_text());
    seconds += stopwatch.seconds();
    done += count;
    context.checkpoint(0);
  }
  return static_cast<double>(done) / seconds;
}

ReadRates time_reading(const StepContext& context, const TimeReadingStep& step) {
  const Box box{{}, {512, 256, ceil_div(step.decoded_voxels, 512 * 256)}};
  // It is never committed, so nothing is left behind.
  OutputFile scratch(std::filesystem::temp_directory_path() / "teravox-calibration.fits", true);
  FitsWriter writer(scratch);
  writer.begin_image({box.end.x, box.end.y, box.end.z}, {});
  const std::vector<float> plane(static_cast<std::size_t>(box.end.x * box.end.y), 1);
  for (Index z = 0; z < box.end.z; ++z) writer.write(plane);
  writer.append_extensions("");  // This ends the image.
  const std::string& path = scratch.share();

  const auto reader = open_cube({path, path});
  const double decoding = typical_seconds(3, [&] {
    const DeviceVoxels voxels(context.device, box);
    for (const Box& chunk : cut_into_pieces(box, Device::max_fill_voxels))
      context.device.fill(voxels.target().voxels, box, chunk, [&](float* first, Voxel strides) {
        reader->read(chunk, first, strides, context.pool);
      });
    float last = 0;
    context.device.copy_to_host(&last, voxels.view().voxels,
                                sizeof last);  // Waits for the transfers.
  });
  const bool is_given = !step.disk_file.empty();
  if (!is_given) ::fdatasync(Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC)).number());
  return {disk_rate(context, is_given ? step.disk_file : path, is_given),
          4 * static_cast<double>(box.volume()) / decoding};
}

const StepRegistration time_reading_step(time_reading);

}  // namespace

}  // namespace teravox
