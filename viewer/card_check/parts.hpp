// The parts of the card check. Each runs in its own process, says what it is doing on standard
// error, and returns a JSON object with the key `passed`.
#pragma once

#include <string>
#include <vector>

#include "common/formats/settings/json_file.hpp"
#include "viewer/card_check/child.hpp"

namespace teravox::card_check {

struct Target {
  std::string backend;  ///< This is "cuda", or "cpu" to test the check itself.
  std::string folder;   ///< Temporary files go here, and are removed afterwards.
  double free_bytes = 0;

  [[nodiscard]] bool is_card() const { return backend == "cuda"; }
  /// Returns the size of a cube that fills this share of the free memory. On a CPU it is small.
  [[nodiscard]] double cube_bytes(double share) const {
    return share * (is_card() ? free_bytes : 12e6);
  }
  /// Returns the width and height of the timed frames.
  [[nodiscard]] int frame_pixels() const { return is_card() ? 1000 : 150; }
};

/// A timed cube takes this share of the free memory. The work on it needs much of the rest.
inline constexpr double timed_share = 0.7;

/// Returns the path of teravox-gpu-check, or of teravox-cpu-check for the CPU.
std::string kernel_program(const std::string& backend);

/// Runs kernel_program(), under `launcher` if one is given. Returns its report as report_of() does.
JsonTree check_kernels(const std::string& backend, const std::vector<std::string>& options,
                       std::vector<std::string> launcher = {});

JsonTree conformance_part(const Target& target);
JsonTree sanitizer_part(const Target& target);
JsonTree commands_part(const Target& target);
JsonTree kernels_part(const Target& target);
JsonTree requests_part(const Target& target);

/// Parses a program's output as a report. If the program failed, `passed` is false, `error` or
/// `failures` says why, and `last_lines` holds the end of its standard error.
JsonTree report_of(const ChildOutcome& outcome);

void announce(const std::string& activity);

}  // namespace teravox::card_check
