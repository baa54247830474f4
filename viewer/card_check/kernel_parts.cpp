// The parts that teravox-gpu-check does: the conformance suite, and the kernels' times.

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>

#include "common/base/text.hpp"
#include "common/host/identity.hpp"
#include "viewer/card_check/parts.hpp"

namespace teravox::card_check {
namespace {

/// Empty if there is none on the PATH or in the toolkit's usual place.
std::string sanitizer_program() {
  const char* const path = std::getenv("PATH");  // NOLINT(concurrency-mt-unsafe): one thread.
  const std::string folders = std::string(path == nullptr ? "" : path) + ":/usr/local/cuda/bin";
  for (const std::string_view folder : split(folders, ':')) {
    std::string program = std::string(folder) + "/compute-sanitizer";
    if (!folder.empty() && ::access(program.c_str(), X_OK) == 0) return program;
  }
  return "";
}

}  // namespace

void announce(const std::string& activity) { std::cerr << activity + '\n'; }

JsonTree report_of(const ChildOutcome& outcome) {
  JsonTree report = JsonTree::parse(outcome.output, nullptr, false);
  const bool is_report = report.is_object();
  if (is_report && outcome.trouble.empty()) return report;
  if (!is_report) report = JsonTree::object();
  report["passed"] = false;
  // A report that lists its failures explains its own status.
  if (!report.contains("error") && report.value("failures", JsonTree::array()).empty())
    report["error"] = "it " + (outcome.trouble.empty() ? "printed no report" : outcome.trouble);
  if (!report.contains("last_lines")) {
    report["last_lines"] = JsonTree::array();
    for (const std::string& line : outcome.last_lines)
      report["last_lines"].push_back(as_utf8(line));
  }
  return report;
}

std::string kernel_program(const std::string& backend) {
  return program_beside(backend == "cuda" ? "teravox-gpu-check" : "teravox-cpu-check");
}

JsonTree check_kernels(const std::string& backend, const std::vector<std::string>& options,
                       std::vector<std::string> launcher) {
  launcher.push_back(kernel_program(backend));
  launcher.emplace_back("--progress");
  launcher.insert(launcher.end(), options.begin(), options.end());
  return report_of(run_child(launcher, {.watch = announce}));
}

JsonTree conformance_part(const Target& target) {
  return check_kernels(target.backend, {"--cube-size=0"});
}

JsonTree sanitizer_part(const Target& target) {
  const std::string program = sanitizer_program();
  if (program.empty()) return {{"passed", true}, {"skipped", "compute-sanitizer was not found"}};
  JsonTree report{{"passed", true}};
  // Looking for races is many times slower, so that takes the small checks, which run every kernel.
  for (const std::string tool : {"memcheck", "racecheck"}) {
    std::vector<std::string> options{"--cube-size=0"};
    if (tool == "racecheck") options.emplace_back("--only=tiny");
    // On a CPU there is no CUDA call to watch, which would otherwise be an error.
    report[tool] =
        check_kernels(target.backend, options,
                      {program, "--tool", tool, "--error-exitcode", "9", "--log-file",
                       "/dev/stderr", "--require-cuda-init", target.is_card() ? "yes" : "no"});
    if (!report[tool].value("passed", false)) report["passed"] = false;
  }
  return report;
}

JsonTree kernels_part(const Target& target) {
  return check_kernels(
      target.backend, {"--quick", fmt::format("--cube-size={:.0f}", target.cube_bytes(timed_share)),
                       fmt::format("--frame={}", target.frame_pixels())});
}

}  // namespace teravox::card_check
