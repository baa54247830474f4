#include "common/statistics/binning.hpp"

#include <algorithm>
#include <cmath>

#include "common/statistics/rounding.hpp"

namespace teravox {

std::vector<double> bin_edges(double low, double high, int bins) {
  const double width = (high - low) / bins;
  std::vector<double> edges(static_cast<std::size_t>(bins) + 1, high);
  for (int edge = 0; edge < bins; ++edge) edges[edge] = edge * width + low;
  return edges;
}

Binning make_binning(const std::vector<double>& even_edges) {
  const int bins = static_cast<int>(even_edges.size()) - 1;
  const double low = even_edges.front();
  const double high = even_edges.back();

  Binning binning{.finder = {.bins = bins}, .thresholds = {-infinity}};
  for (int bin = 0; bin < bins; ++bin) {
    binning.thresholds.push_back(float_at_or_above(even_edges[bin]));
  }
  binning.thresholds.push_back(std::nextafter(float_at_or_below(high), infinity));

  // Beyond these sizes the estimate would overflow or go subnormal, and a search takes over.
  const double scale = bins / (high - low);
  const double reach = std::max(std::abs(low), std::abs(high));
  if (reach > 1e37 || scale > 1e37 || scale < 1e-37) return binning;

  const auto origin = static_cast<float>(low);
  const double offset = 1 + (origin - low) * scale;
  // Five float roundings of numbers up to about `bins`, and two double roundings in each edge.
  const double doubt = 0x1p-24 * 6 * (bins + 2 + std::abs(offset)) + 0x1p-51 * reach * scale;
  if (doubt >= 1) return binning;
  binning.finder = {bins, origin, static_cast<float>(scale), static_cast<float>(offset),
                    static_cast<float>(doubt)};
  return binning;
}

}  // namespace teravox
