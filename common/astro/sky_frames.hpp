// Positions on the sky, and the frames that they are in.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace teravox {

struct SkyPosition {
  double longitude_deg = 0;  ///< This runs from 0 to 360.
  double latitude_deg = 0;
};

struct SkyFrame {
  enum class System : std::uint8_t { icrs, fk5, fk4, fk4_no_e, galactic, ecliptic, supergalactic };

  System system = System::icrs;
  double equinox = 0;  ///< This is Besselian for FK4, and 0 for a system that has none.
  double epoch = 0;    ///< FK4 turns slowly, so its positions depend on when they were measured.

  /// Reads a system, an equinox or both, such as "FK4", "B1950", "eq_FK5 J1990" or
  /// "FK4 1950 epoch=1975". Empty text is ICRS. Returns nothing for a frame that is not known.
  static std::optional<SkyFrame> parse(std::string_view text);

  /// Returns ICRS, FK5, FK4, FK4-NO-E, GALACTIC, ECLIPTIC or SUPERGALACTIC.
  [[nodiscard]] std::string system_name() const;
  /// Returns the system with its equinox, such as "FK4 1950".
  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool is_equatorial() const { return system <= System::fk4_no_e; }
  [[nodiscard]] bool is_besselian() const {
    return system == System::fk4 || system == System::fk4_no_e;
  }
  /// FK5 at J2000 lies within 0.04 arcsec of ICRS, and is taken to be the same.
  [[nodiscard]] bool is_icrs() const {
    return system == System::icrs || (system == System::fk5 && equinox == 2000);
  }

  friend bool operator==(const SkyFrame&, const SkyFrame&) = default;
};

/// Says whether text names a frame that SkyFrame::is_icrs().
bool is_modern_equatorial(const std::string& frame);

/// Converts positions between two frames, with ERFA. Proper motions are taken to be 0.
class FrameChange {
 public:
  FrameChange() = default;
  FrameChange(const SkyFrame& from, const SkyFrame& to);

  [[nodiscard]] bool changes_nothing() const { return changes_nothing_; }
  [[nodiscard]] SkyPosition operator()(SkyPosition position) const {
    return changes_nothing_ ? position : changed(position);
  }

 private:
  /// The rotation leads to the frame from ICRS or, for FK4, from FK4 at B1950.
  struct End {
    SkyFrame frame;
    double rotation[3][3];  // NOLINT(*-avoid-c-arrays): ERFA takes its matrices so.
  };

  static End end_at(const SkyFrame& frame);
  [[nodiscard]] SkyPosition changed(SkyPosition position) const;

  bool changes_nothing_ = true;
  End from_{};
  End to_{};
};

double separation_deg(SkyPosition from, SkyPosition to);

}  // namespace teravox
