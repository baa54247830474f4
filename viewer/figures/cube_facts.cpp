#include "viewer/figures/cube_facts.hpp"

#include <QStringList>
#include <algorithm>
#include <cmath>
#include <numbers>

#include <QLocale>
#include "common/astro/beam.hpp"
#include "common/astro/sky_frames.hpp"
#include "common/astro/spectral.hpp"
#include "common/astro/units.hpp"
#include "common/base/text.hpp"
#include "common/commands/quantities.hpp"
#include "common/protocol/boxes.hpp"
#include "viewer/drawing/pixel_mapping.hpp"
#include "viewer/figures/lettering.hpp"

namespace teravox::figures {
namespace {

QString frame_name(const Wcs& wcs) {
  const std::string frame = wcs.sky_frame();
  if (!frame.starts_with("FK") || !wcs.equinox()) return shown(frame);
  return (frame == "FK5" ? "J" : "B") + QString::number(wcs.equinox().value_or(0));
}

/// `value_at` gives SI units.
Axis spectral_axis(const std::string& type, const std::string& specsys, Range voxels,
                   const Reading& value_at) {
  const DisplayUnit unit = DisplayUnit::of(type, value_at(faces_of(voxels).at(0.5)));
  QStringList details{shown(unit.name), shown(specsys)};
  details.removeAll("");
  return {with_unit(CubeFacts::name_of(type), details.join(", ").toStdString()), faces_of(voxels),
          [=](double place) { return value_at(place) / unit.in_si; }};
}

}  // namespace

QString shown(const std::string& text) { return QString::fromStdString(printable(text)); }

QString value_text(double value, const std::string& unit) {
  return std::isnan(value)
             ? "blank"
             : (QString::number(value, 'g', 5) + ' ' + unit_label(shown(unit))).trimmed();
}

QString measured_text(double value, double error, const std::string& unit) {
  if (!std::isfinite(value) || !std::isnormal(error)) return value_text(value, unit);
  // The error has two digits, and the value ends where it does.
  const int place = static_cast<int>(std::floor(std::log10(error))) - 1;
  const int top = static_cast<int>(std::floor(std::log10(std::max(std::abs(value), error))));
  const int power = top < -4 || top > 6 ? top : 0;
  const auto digits = [&](double number) {
    return QString::number(number / std::pow(10, power), 'f', std::clamp(power - place, 0, 12));
  };
  const QString both = digits(value) + " ± " + digits(error);
  return ((power == 0 ? both : QString("(%1)e%2").arg(both).arg(power)) + ' ' + shown(unit))
      .trimmed();
}

QString count_label(Index count) { return QLocale(QLocale::English).toString(qlonglong{count}); }

QString step_text(Index step, double seconds) {
  return QString("step %1, %2 s").arg(step).arg(seconds, 0, 'g', 6);
}

Interval faces_of(Range voxels) {
  return {static_cast<double>(voxels.begin) - 0.5, static_cast<double>(voxels.end) - 0.5};
}

QString with_unit(const QString& quantity, const std::string& unit) {
  return quantity + (unit.empty() ? "" : " (" + unit_label(shown(unit)) + ')');
}

QString sky_title(const Wcs& wcs, bool is_longitude) {
  const QString frame = frame_name(wcs);
  if (wcs.is_equatorial()) return (is_longitude ? "RA (" : "Dec (") + frame + ')';
  return frame.left(1) + frame.mid(1).toLower() +
         (is_longitude ? " longitude (deg)" : " latitude (deg)");
}

Axis offset_axis(const QString& quantity, Interval range, const Reading& degrees_at) {
  const double reach = std::max(std::abs(degrees_at(range.from)), std::abs(degrees_at(range.to)));
  const std::size_t unit = (reach > 5.0 / 60 ? 1 : 0) + (reach > 3 ? 1 : 0);
  const double per_degree = std::array{3600, 60, 1}.at(unit);
  return {with_unit(quantity, std::array{"arcsec", "arcmin", "deg"}.at(unit)), range,
          [=](double place) { return per_degree * degrees_at(place); }};
}

CubeFacts::CubeFacts(wire::HeaderReply header)
    : header_(std::move(header)),
      box_(box_in(header_.box())),
      wcs_(std::make_shared<Wcs>(HeaderCards(header_.wcs_cards()))) {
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
  const double native = tabulated_at(values, channel - static_cast<double>(box_.begin.z));
  const auto rest =
      header_.has_rest_frequency_hz() ? std::optional(header_.rest_frequency_hz()) : std::nullopt;
  return convert_spectral(native, header_.frame().type(), type, rest);
}

std::optional<double> CubeFacts::channel_at(double value, const std::string& type) const {
  Interval channels = faces_of(box_.along(z_axis));
  const auto lies_before = [&](double channel) { return spectral_at(channel, type) < value; };
  const bool first = lies_before(channels.from);
  if (first == lies_before(channels.to)) return std::nullopt;
  while (channels.length() > 1e-3)
    (lies_before(channels.at(0.5)) == first ? channels.from : channels.to) = channels.at(0.5);
  return channels.at(0.5);
}

DisplayUnit CubeFacts::display_unit(const std::string& type) const {
  return DisplayUnit::of(type, spectral_at(faces_of(box_.along(z_axis)).at(0.5), type));
}

double CubeFacts::beam_pixels() const {
  if (header_.beams_size() < 3 || !wcs_->has_sky()) return 1;
  const Beam beam{header_.beams(0), header_.beams(1)};
  return std::max(1.0, beam.area_square_deg() / wcs_->pixel_square_deg());
}

Axis CubeFacts::axis(int axis, Range voxels, Point through, const std::string& type) const {
  if (axis != z_axis) return sky_axis(axis, voxels, through);
  if (type.empty()) return plain_axis(axis, voxels);
  if (type == channel_type)
    return {.title = "Channel", .range = faces_of(voxels), .style = TickStyle::whole};
  return spectral_axis(type, header_.frame().specsys(), voxels,
                       [this, type](double channel) { return spectral_at(channel, type); });
}

Axis CubeFacts::plain_axis(int axis, Range voxels) const {
  const auto& spectral = header_.image_spectral();
  if (header_.has_image_spectral() && static_cast<int>(spectral.axis()) == axis) {
    const auto first = static_cast<double>(box_.begin[axis]);
    return spectral_axis(spectral.frame().type(), spectral.frame().specsys(), voxels,
                         [&spectral, first](double place) {
                           return tabulated_at(spectral.values(), place - first);
                         });
  }
  const std::optional<LinearAxis> linear = wcs_->linear_axis(axis);
  if (!linear)
    return {.title = std::array{"x (pixel)", "y (pixel)", "Channel"}.at(axis),
            .range = faces_of(voxels),
            .style = TickStyle::whole};
  const bool is_offset = linear->type == "OFFSET";
  const QString name = is_offset ? "Offset" : shown(linear->type);
  if (const auto degrees = unit_size(linear->unit, "deg"); degrees && is_offset)
    return offset_axis(name, faces_of(voxels),
                       [=](double place) { return *degrees * linear->at(place); });
  return {with_unit(name, linear->unit), faces_of(voxels),
          [=](double place) { return linear->at(place); }};
}

bool CubeFacts::has_square_pixels() const {
  if (wcs_->has_sky()) return true;
  const auto unit_of = [this](int axis) {
    return wcs_->linear_axis(axis).value_or(LinearAxis{}).unit;
  };
  return !header_.has_image_spectral() && unit_of(x_axis) == unit_of(y_axis);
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
  if (!sky_at(range.from) || !sky_at(range.to)) return plain_axis(axis, voxels);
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
  const QString title = sky_title(*wcs_, is_longitude);
  if (wcs_->is_equatorial())
    return {title, range, reading, is_longitude ? TickStyle::hours : TickStyle::degrees};
  return {title, range, reading, is_longitude ? TickStyle::longitude : TickStyle::decimal};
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
  const DisplayUnit unit = display_unit(type);
  return shown(unit.number(spectral_at(channel, type)) + ' ' + unit.name);
}

QString CubeFacts::channel_text(Index channel, const std::string& type) const {
  const std::optional<LinearAxis> linear = wcs_->linear_axis(z_axis);
  if (type.empty() && !linear) return QString("Channel %1").arg(channel);
  const auto place = static_cast<double>(channel);
  const Range all = box_.along(z_axis);
  const Reading reading = axis(z_axis, all, {}, type).reading;
  const double width = std::abs(reading(place + 0.5) - reading(place - 0.5));
  if (!std::isnormal(width)) return QString("Channel %1").arg(channel);
  // One more digit than a channel's width needs, unless no channel has one there.
  double step = std::pow(10, std::floor(std::log10(width) + 1e-6));
  const auto is_round = [&](double value) {
    return std::abs(std::remainder(value, step)) < 1e-3 * step;
  };
  if (!is_round(reading(place)) || !is_round(width)) step /= 10;
  const std::string unit = type.empty() ? linear->unit : display_unit(type).name;
  return (tick_label(TickStyle::decimal, reading(place), std::min(step, 1.0)) + ' ' + shown(unit))
      .trimmed();
}

QString CubeFacts::place_text(Voxel voxel, const std::string& type) const {
  QStringList parts{QString("voxel %1,%2,%3").arg(voxel.x).arg(voxel.y).arg(voxel.z),
                    sky_text(to_point(voxel)), spectral_text(static_cast<double>(voxel.z), type)};
  parts.removeAll("");
  return parts.join("   ");
}

QString CubeFacts::pixel_text(Voxel pixel) const {
  return (QString("pixel %1,%2   ").arg(pixel.x).arg(pixel.y) + sky_text(to_point(pixel)))
      .trimmed();
}

QString CubeFacts::plane_text() const {
  QStringList parts;
  if (header_.hdu() > 0)
    parts << (QString("HDU %1 ").arg(header_.hdu()) +
              shown(HeaderCards(header_.cards()).text("EXTNAME")))
                 .trimmed();
  if (const auto plane = static_cast<int>(header_.stokes_plane());
      header_.stokes_planes_size() > std::max(1, plane))
    parts << "Stokes " + shown(header_.stokes_planes(plane));
  return parts.join(", ");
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
