#include "viewer/figures/cube_facts.hpp"

#include <QStringList>
#include <algorithm>
#include <cmath>
#include <numbers>

#include "common/astro/sky_frames.hpp"
#include "common/astro/spectral.hpp"
#include "common/base/text.hpp"
#include "common/commands/quantities.hpp"
#include "common/protocol/boxes.hpp"

namespace teravox::figures {
namespace {

QString frame_name(const Wcs& wcs) {
  const std::string frame = wcs.sky_frame();
  if (!frame.starts_with("FK") || !wcs.equinox()) return shown(frame);
  return (frame == "FK5" ? "J" : "B") + QString::number(wcs.equinox().value_or(0));
}

}  // namespace

QString shown(const std::string& text) { return QString::fromStdString(printable(text)); }

QString value_text(double value, const std::string& unit) {
  return std::isnan(value) ? "blank"
                           : (QString::number(value, 'g', 5) + ' ' + shown(unit)).trimmed();
}

Interval faces_of(Range voxels) {
  return {static_cast<double>(voxels.begin) - 0.5, static_cast<double>(voxels.end) - 0.5};
}

CubeFacts::CubeFacts(wire::HeaderReply header)
    : header_(std::move(header)),
      box_(box_in(header_.box())),
      wcs_(std::make_unique<Wcs>(HeaderCards(header_.wcs_cards()))) {
  const std::string& native = header_.frame().type();
  const bool has_rest = header_.has_rest_frequency_hz();
  const bool is_relative = is_relative_to_rest(native);
  const auto add = [&](const std::string& type, bool possible) {
    if (possible && !native.empty() && std::ranges::count(types_, type) == 0)
      types_.push_back(type);
  };
  add("VRAD", native == "FREQ" && has_rest);
  add(native, true);
  for (const char* type : {"VRAD", "VOPT"}) add(type, is_relative || has_rest);
  for (const char* type : {"FREQ", "WAVE"}) add(type, !is_relative || has_rest);
  types_.emplace_back(channel_type);
}

std::string CubeFacts::settled_type(const std::string& wanted) const {
  return std::ranges::count(types_, wanted) > 0 ? wanted : types_.front();
}

QString CubeFacts::name_of(const std::string& type) {
  const QString name =
      type == channel_type ? "channel" : shown(convention_text(type, "")).section(',', 0, 0);
  return name.left(1).toUpper() + name.mid(1);
}

double CubeFacts::spectral_at(double channel, const std::string& type) const {
  const auto& values = header_.spectral();
  if (type == channel_type || values.size() < 3) return channel;
  // The values are those of the first face, of each channel, and of the last face.
  const double place = channel - static_cast<double>(box_.begin.z);
  const int channels = values.size() - 2;
  const int before = static_cast<int>(std::clamp(std::floor(place), -1.0, channels - 1.0));
  const double from = before < 0 ? -0.5 : before;
  const double to = before + 1 == channels ? channels - 0.5 : before + 1;
  const double native =
      std::lerp(values[before + 1], values[before + 2], (place - from) / (to - from));
  const auto rest =
      header_.has_rest_frequency_hz() ? std::optional(header_.rest_frequency_hz()) : std::nullopt;
  return convert_spectral(native, header_.frame().type(), type, rest);
}

Axis CubeFacts::axis(int axis, Range voxels, Point through, const std::string& type) const {
  if (axis != z_axis) return sky_axis(axis, voxels, through);
  if (type == channel_type)
    return {.title = "Channel", .range = faces_of(voxels), .style = TickStyle::whole};
  const DisplayUnit unit = DisplayUnit::of(type, spectral_at(faces_of(voxels).at(0.5), type));
  QStringList details{shown(unit.name), shown(header_.frame().specsys())};
  details.removeAll("");
  return {name_of(type) + (details.empty() ? "" : " (" + details.join(", ") + ')'),
          faces_of(voxels),
          [this, type, unit](double channel) { return spectral_at(channel, type) / unit.in_si; }};
}

Axis CubeFacts::rising_z_axis(Range channels, const std::string& type) const {
  Axis along = axis(z_axis, channels, {}, type);
  if (along.reading(along.range.to) < along.reading(along.range.from))
    std::swap(along.range.from, along.range.to);
  return along;
}

Axis CubeFacts::sky_axis(int axis, Range voxels, Point through) const {
  const auto sky_at = [this, axis, through](double place) {
    Point point = through;
    point[axis] = place;
    return wcs_->sky_at({point.x, point.y});
  };
  const Interval range = faces_of(voxels);
  if (!sky_at(range.from) || !sky_at(range.to))
    return {.title = axis == x_axis ? "x (pixel)" : "y (pixel)",
            .range = range,
            .style = TickStyle::whole};
  // In a rotated cube, x is labelled with whichever coordinate changes most along it.
  const SkyPosition step = wcs_->pixel_steps()[x_axis];
  const bool is_longitude =
      (std::abs(step.longitude_deg) >= std::abs(step.latitude_deg)) == (axis == x_axis);
  const double middle = sky_at(range.at(0.5)).value_or(SkyPosition{}).longitude_deg;
  const Reading reading = [=](double place) {
    const SkyPosition sky = sky_at(place).value_or(SkyPosition{NAN, NAN});
    return is_longitude ? middle + std::remainder(sky.longitude_deg - middle, 360)
                        : sky.latitude_deg;
  };
  if (wcs_->is_equatorial())
    return {(is_longitude ? "RA (" : "Dec (") + frame_name(*wcs_) + ')', range, reading,
            is_longitude ? TickStyle::hours : TickStyle::degrees};
  const QString frame = frame_name(*wcs_);
  return {frame.left(1) + frame.mid(1).toLower() +
              (is_longitude ? " longitude (deg)" : " latitude (deg)"),
          range, reading, is_longitude ? TickStyle::longitude : TickStyle::decimal};
}

QString CubeFacts::sky_text(Point place) const {
  const auto sky = wcs_->sky_at({place.x, place.y});
  if (!sky) return "";
  const QString position =
      shown(teravox::sky_text(sky->longitude_deg, sky->latitude_deg, wcs_->sky_frame()))
          .replace(',', ' ');
  return is_modern_equatorial(wcs_->frame_text()) ? position : position + ' ' + frame_name(*wcs_);
}

QString CubeFacts::spectral_text(double channel, const std::string& type) const {
  if (type == channel_type) return types_.size() > 1 ? spectral_text(channel, types_.front()) : "";
  const double value = spectral_at(channel, type);
  const DisplayUnit unit = DisplayUnit::of(type, value);
  return shown(unit.number(value) + ' ' + unit.name);
}

QString CubeFacts::place_text(Voxel voxel, const std::string& type) const {
  QStringList parts{QString("voxel %1,%2,%3").arg(voxel.x).arg(voxel.y).arg(voxel.z),
                    sky_text(to_point(voxel)), spectral_text(static_cast<double>(voxel.z), type)};
  parts.removeAll("");
  return parts.join("   ");
}

std::vector<QPointF> CubeFacts::beam_outline(Index channel) const {
  const auto& beams = header_.beams();
  const int first = beams.size() > 3 ? 3 * static_cast<int>(channel - box_.begin.z) : 0;
  if (first < 0 || first + 3 > beams.size() || beams[first] <= 0 || !wcs_->has_sky()) return {};
  const auto [x, y] = wcs_->pixel_steps();
  const double determinant = x.longitude_deg * y.latitude_deg - y.longitude_deg * x.latitude_deg;
  const double angle = beams[first + 2] * radians_per_degree;
  std::vector<QPointF> outline;
  for (int step = 0; step < 48; ++step) {
    const double along = beams[first] / 2 * std::cos(step * std::numbers::pi / 24);
    const double across = beams[first + 1] / 2 * std::sin(step * std::numbers::pi / 24);
    const double east = along * std::sin(angle) + across * std::cos(angle);
    const double north = along * std::cos(angle) - across * std::sin(angle);
    outline.emplace_back((east * y.latitude_deg - north * y.longitude_deg) / determinant,
                         (north * x.longitude_deg - east * x.latitude_deg) / determinant);
  }
  return outline;
}

}  // namespace teravox::figures
