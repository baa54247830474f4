// What the service knows of a cube, whether or not any client holds its voxels.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "common/formats/cubes/cube_reader.hpp"

namespace teravox {

class KeptParts;
struct CubeRecord;
struct Formula;

inline std::atomic<std::uint64_t> next_record_serial = 0;

/// A request and the cubes that it named. Running it again makes the same derived cube.
struct Recipe {
  std::string request_type;
  std::string request_body;
  /// Each key is the request's name for a cube. That name may refer to another cube by now.
  std::map<std::string, std::shared_ptr<const CubeRecord>> inputs;
  int depth = 1;  ///< The length of the longest chain of recipes that ends with this one.
  std::shared_ptr<KeptParts> parts = nullptr;  ///< These are the voxels of an upload.
};

/// Cubes on one grid that follow each other in time.
struct Series {
  CubeOrigin origin;          ///< This names the pattern, or the file that holds every step.
  std::vector<double> times;  ///< These are the seconds from the first step.
  std::vector<MatchedFile> files = {};
  std::vector<std::string> warnings = {};

  [[nodiscard]] Index steps() const { return std::ssize(times); }
};

struct CubeRecord {
  CubeMetadata metadata;
  // A derived cube keeps these from the file that it descends from.
  CubeOrigin origin = {};
  CubeIdentity identity = {};

  std::string derived_name = {};  ///< See derived_key(). It is empty for a file's cube.
  std::string lineage = {};       ///< The commands that made a derived cube, one on each line.
  std::optional<Recipe> recipe =
      {};  ///< The end of a very long chain has none, and an upload may not.
  bool is_upload = false;
  std::shared_ptr<const Formula> formula = nullptr;  ///< Only an on-demand cube has one.
  bool allows_seeking = false;  ///< Any box of the file's cube can be read without much else.
  // Only a file's cube has these four.
  std::string format = {};
  std::vector<std::string> parts = {};  ///< See CubeReader::parts().
  std::shared_ptr<const Series> series = nullptr;
  Index step = 0;
  std::uint64_t serial = next_record_serial++;  ///< No two records that were made apart share it.

  [[nodiscard]] bool is_derived() const { return !derived_name.empty(); }
  /// Returns the name by which a cube is closed. All the cubes of one file share it.
  [[nodiscard]] const std::string& key() const { return is_derived() ? derived_name : origin.path; }
  /// A step of a series also goes by its pattern.
  [[nodiscard]] bool goes_by(const std::string& name) const {
    return name == key() || (series && name == series->origin.path);
  }
  /// Says whether a file's cube is no longer what was opened.
  [[nodiscard]] bool has_changed() const { return joint_identity_of(parts) != identity.file; }
  /// One file's cube has several records if users spell its name in several ways.
  [[nodiscard]] bool has_voxels_of(const CubeRecord& other) const {
    if (is_derived() || other.is_derived()) return this == &other;
    return origin.path == other.origin.path && identity == other.identity;
  }
};

}  // namespace teravox
