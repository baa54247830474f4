// Fetches the exact statistics of the cropped cube, which several panels show or use for scaling.
#pragma once

#include "common/protocol/operations/histogram.pb.h"
#include "common/protocol/operations/median.pb.h"
#include "viewer/gui/service/feed.hpp"

namespace teravox::gui {

class Levels : public QObject {
  Q_OBJECT

 public:
  explicit Levels(Session& session);

  // These return null until the reply has arrived.
  [[nodiscard]] const wire::Summary* summary() const {
    return stats_.result() != nullptr ? &stats_.result()->reply.all() : nullptr;
  }
  [[nodiscard]] const wire::MedianReply* median() const {
    return median_.result() != nullptr ? &median_.result()->reply : nullptr;
  }
  [[nodiscard]] const wire::HistogramReply* histogram() const {
    return histogram_.result() != nullptr ? &histogram_.result()->reply : nullptr;
  }

  /// Returns whether both the summary and the median belong to the current cube and crop.
  [[nodiscard]] bool is_current() const;

  struct Noise {
    double center = 0;
    double sigma = 1;  ///< This comes from the MAD. If that is 0, another positive spread is used.
    double min = 0;
    double max = 1;
  };
  /// Returns nothing until the statistics have arrived, or if every voxel is blank.
  [[nodiscard]] std::optional<Noise> noise() const;
  /// Returns the user's scale, or else one that shows both the noise and the brightest emission.
  [[nodiscard]] std::optional<Scale> slice_scale() const;

  [[nodiscard]] const AnyFeed& histogram_feed() const { return histogram_; }

  /// The first values that are offered for a large cube scale its slices, until its statistics
  /// arrive.
  void offer_sample(const std::vector<float>& values);

 Q_SIGNALS:
  void arrived();

 private:
  void refresh();

  Session& session_;
  std::optional<Noise> sampled_;
  Feed<wire::StatsRequest, wire::StatsReply> stats_;
  Feed<wire::MedianRequest, wire::MedianReply> median_;
  Feed<wire::HistogramRequest, wire::HistogramReply> histogram_;
};

}  // namespace teravox::gui
