#include "gpu_client/storage/summary_cache.hpp"

#include <fmt/format.h>
#include <zlib.h>
#include <algorithm>
#include <filesystem>
#include <fstream>

#include "common/base/error.hpp"
#include "common/host/output_file.hpp"
#include "kernels/api/device_buffer.hpp"

namespace teravox {
namespace {

namespace fs = std::filesystem;

/// Raise this when a first pass gathers anything differently.
constexpr int cache_version = 1;
constexpr std::string_view cache_suffix = ".teravox-summary";

class Checksum {
 public:
  void add(const void* bytes, std::size_t count) {
    if (count > 0)
      value = static_cast<std::uint32_t>(crc32_z(value, static_cast<const Bytef*>(bytes), count));
  }
  std::uint32_t value = 0;
};

std::vector<Box> pieces_of(std::span<float> array) {
  return cut_into_pieces(list_of(std::ssize(array)), Index{1} << 18);
}

}  // namespace

SummaryCache::SummaryCache(std::string folder, const std::string& key)
    : folder_(std::move(folder)),
      heading_(fmt::format("Teravox summary {}\n{}\n", cache_version, key)),
      path_(
          fmt::format("{}/{:016x}{}", folder_, std::hash<std::string>()(heading_), cache_suffix)) {}

Index SummaryCache::file_bytes(const CachedArrays& arrays) const {
  std::size_t bytes = heading_.size() + sizeof(Checksum::value);
  for (const auto array : arrays.on_host) bytes += array.size_bytes();
  for (const auto array : arrays.on_device) bytes += array.size_bytes();
  return static_cast<Index>(bytes);
}

bool SummaryCache::restore(Device& device, const CachedArrays& arrays) const {
  std::error_code ignored;
  if (static_cast<Index>(fs::file_size(path_, ignored)) != file_bytes(arrays)) return false;
  std::ifstream file(path_, std::ios::binary);
  Checksum checksum;
  const auto read = [&](void* bytes, std::size_t count) {
    if (file.read(static_cast<char*>(bytes), static_cast<std::streamsize>(count)))
      checksum.add(bytes, count);
  };
  std::string heading(heading_.size(), ' ');
  read(heading.data(), heading.size());
  if (heading != heading_) return false;
  for (const auto array : arrays.on_host) read(array.data(), array.size());
  for (const auto array : arrays.on_device) {
    for (const Box& piece : pieces_of(array)) {
      device.fill(
          array.data(), list_of(std::ssize(array)), piece,
          [&](float* first, Voxel /*strides*/) { read(first, piece.volume() * sizeof(float)); });
    }
  }
  const std::uint32_t found = checksum.value;
  std::uint32_t stated = 0;
  read(&stated, sizeof stated);
  if (!file || stated != found) return false;
  fs::last_write_time(path_, fs::file_time_type::clock::now(), ignored);
  return true;
}

void SummaryCache::save(Device& device, const CachedArrays& arrays) const {
  if (file_bytes(arrays) > most_bytes) return;
  try {
    fs::create_directories(folder_);
    make_room(file_bytes(arrays));
    // A reduced copy shows the cube, so only its owner may read it.
    OutputFile file(path_, true, true);
    file.require_room(static_cast<double>(file_bytes(arrays)));
    Checksum checksum;
    const auto write = [&](const void* bytes, std::size_t count) {
      checksum.add(bytes, count);
      file.write({static_cast<const char*>(bytes), count});
    };
    write(heading_.data(), heading_.size());
    for (const auto array : arrays.on_host) write(array.data(), array.size());
    for (const auto array : arrays.on_device) {
      for (const Box& piece : pieces_of(array)) {
        write(download(device, &array[piece.begin.x], piece.volume()).data(),
              piece.volume() * sizeof(float));
      }
    }
    const std::uint32_t whole = checksum.value;
    write(&whole, sizeof whole);
    file.commit();
  } catch (const std::runtime_error&) {
    return;  // The next opening reads the cube again.
  }
}

void SummaryCache::make_room(Index bytes) const {
  std::vector<std::pair<fs::file_time_type, fs::path>> entries;
  std::error_code ignored;  // Other clients and services remove entries too.
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    if (entry.path().extension() == cache_suffix)
      entries.emplace_back(entry.last_write_time(ignored), entry.path());
  }
  std::ranges::sort(entries, std::greater());
  for (const auto& [time, path] : entries) {
    bytes += greater<Index>(0, static_cast<Index>(fs::file_size(path, ignored)));
    if (bytes > most_bytes) fs::remove(path, ignored);
  }
}

}  // namespace teravox
