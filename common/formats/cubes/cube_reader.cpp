// Chooses the reader for a file, by what is in it and never by its name.

#include "common/formats/cubes/cube_reader.hpp"

#include <array>
#include <filesystem>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/formats/cubes/readers.hpp"
#include "common/formats/cubes/stored_file.hpp"

namespace teravox {
namespace {

enum class CubeFormat : std::uint8_t { fits, casa, miriad, hdf5 };

bool has_entry(const std::string& folder, const char* name) {
  std::error_code error;
  return std::filesystem::exists(std::filesystem::symlink_status(folder + '/' + name, error));
}

/// The signature of HDF5 follows a user block, whose length is 0 or a power of two from 512.
bool has_hdf5_signature(const StoredFile& file) {
  for (Index offset = 0; offset < file.bytes(); offset = greater<Index>(512, 2 * offset)) {
    std::array<char, 8> bytes{};
    file.read_some(offset, std::as_writable_bytes(std::span(bytes)));
    const std::string_view start(bytes.data(), bytes.size());
    if (start == "\x89HDF\r\n\x1a\n") return true;
    if (offset == 0 && (start == "SIMPLE  " || start.starts_with("\x1f\x8b"))) return false;
  }
  return false;
}

CubeFormat format_of(const CubeOrigin& origin) {
  const std::string name = printable(origin.name);
  std::error_code error;
  if (!std::filesystem::is_directory(origin.path, error))
    return has_hdf5_signature({origin.path, name}) ? CubeFormat::hdf5 : CubeFormat::fits;
  const auto has = [&](const char* entry) { return has_entry(origin.path, entry); };
  if (has("table.dat") || has("table.f0")) return CubeFormat::casa;
  if (has("imageconcat.json") || has("imageexpr.json"))
    throw Error(
        name +
        ": this CASA image only refers to other images; write it out with CASA's imsubimage");
  if (has("visdata")) throw Error(name + ": this holds MIRIAD visibilities, and not an image");
  if (has("header") || (has("image") && has("history"))) return CubeFormat::miriad;
  throw Error(name +
              ": this is a folder, and not a CASA or MIRIAD image; name a file in it, or a quoted "
              "pattern such as 'img-*.fits'");
}

std::unique_ptr<CubeReader> reader_of(const CubeOrigin& origin, const CubeIdentity* known) {
  switch (format_of(origin)) {
    case CubeFormat::casa:
      return open_casa(origin);
    case CubeFormat::miriad:
      return open_miriad(origin);
    case CubeFormat::hdf5:
      return open_hdf5(origin, known);
    case CubeFormat::fits:
      break;
  }
  return open_fits(origin, known);
}

}  // namespace

bool is_image_folder(const std::string& path) {
  return (has_entry(path, "table.dat") && has_entry(path, "table.f0_TSM0")) ||
         (has_entry(path, "header") && has_entry(path, "image"));
}

std::unique_ptr<CubeReader> open_cube(const CubeOrigin& origin) {
  return reader_of(origin, nullptr);
}

std::unique_ptr<VoxelReader> reopen_cube(const CubeOrigin& origin, const CubeIdentity& identity) {
  if (!origin.images.empty()) return open_image_stack(origin);
  std::unique_ptr<CubeReader> reader = reader_of(origin, &identity);
  require_unchanged(origin.name, identity.file, reader->identity().file);
  return reader;
}

void require_unchanged(const std::string& name, const FileIdentity& seen, const FileIdentity& now) {
  // Inode numbers need not agree between the nodes of a network file system.
  if (now.bytes != seen.bytes || now.modified_ns != seen.modified_ns)
    throw changed_while_read(name);
}

Error changed_while_read(const std::string& name) {
  return Error(printable(name) +
               ": the file changed while it was being read, or differs between nodes; try again "
               "when it is complete");
}

std::vector<Dataset> list_datasets(const CubeOrigin& origin) {
  if (!origin.images.empty()) return list_datasets(origin.of(origin.images.front()));
  const CubeFormat format = format_of(origin);
  if (format == CubeFormat::fits) return list_fits_datasets(origin);
  return format == CubeFormat::hdf5 ? list_hdf5_datasets(origin) : std::vector<Dataset>();
}

}  // namespace teravox
