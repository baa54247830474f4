// The small items of a MIRIAD image, which share the file `header`, and what they say.
#pragma once

#include <map>

#include "common/formats/cubes/described_reader.hpp"

namespace teravox {

class MiriadItems {
 public:
  static constexpr Index most_bytes = Index{1} << 20;

  /// Throws if the file is damaged.
  explicit MiriadItems(const StoredFile& header);

  /// Returns where an item lies in the file, with the four bytes of its type.
  [[nodiscard]] std::optional<Range> place_of(const std::string& name) const;
  /// These give nothing for an item that is missing, and throw for one of another type.
  [[nodiscard]] std::string text(const std::string& name) const;
  [[nodiscard]] std::optional<double> number(const std::string& name) const;

  [[nodiscard]] std::vector<Index> lengths() const;

 private:
  [[nodiscard]] std::string_view item(const std::string& name) const;
  [[nodiscard]] Error damage(const std::string& cause) const;

  std::string name_;
  std::string bytes_;
  std::map<std::string, Range> places_;
};

ImageDescription describe_miriad(const MiriadItems& items);

/// Unless `cellscal` is CONSTANT, MIRIAD's pixels shrink as the frequency rises, and FITS has no
/// way to say so. This warns of how much that matters.
void warn_of_scaled_cells(const MiriadItems& items, CubeMetadata& cube);

}  // namespace teravox
