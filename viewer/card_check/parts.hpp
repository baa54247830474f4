// The parts of the card check. Each runs in a process of its own, names what it is doing on
// standard error, and gives a JSON object with `passed`.
#pragma once

#include <string>
#include <vector>

#include "viewer/card_check/child.hpp"
#include "viewer/files/json_file.hpp"

namespace teravox::card_check {

/// What is checked.
struct Target {
  std::string backend;  ///< "cuda", or "cpu" to try the check itself.
  std::string folder;   ///< For files, which are removed afterwards.
  double free_bytes = 0;

  [[nodiscard]] bool is_card() const { return backend == "cuda"; }
  /// The bytes of a cube that takes this share of the card. On a CPU it is small.
  [[nodiscard]] double cube_bytes(double share) const {
    return share * (is_card() ? free_bytes : 12e6);
  }
  /// The side of the timed frames.
  [[nodiscard]] int frame_pixels() const { return is_card() ? 1000 : 150; }
};

/// The share of the free memory that a timed cube takes. Its jobs need much of the rest.
inline constexpr double timed_share = 0.7;

/// The path of teravox-gpu-check, or of its twin for the CPU.
std::string kernel_program(const std::string& backend);

/// Runs that program, under `launcher` if there is one. Its report
/// gains `error` if the program did not end well.
JsonTree check_kernels(const std::string& backend, const std::vector<std::string>& options,
                       std::vector<std::string> launcher = {});

JsonTree conformance_part(const Target& target);
JsonTree sanitizer_part(const Target& target);
JsonTree commands_part(const Target& target);
JsonTree kernels_part(const Target& target);
JsonTree requests_part(const Target& target);

/// A program's output as a report. If it did not end well, `passed` is false, `error` says why, and
/// `last_lines` has the end of its messages.
JsonTree report_of(const ChildOutcome& outcome);

void announce(const std::string& activity);

}  // namespace teravox::card_check
