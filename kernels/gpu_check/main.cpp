// teravox-gpu-check: checks and times every CUDA kernel on one GPU, and prints JSON. It links only
// glibc, so that it can be carried to a machine that has a driver and nothing else.

#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <span>
#include <utility>

#include "common/base/error.hpp"
#include "common/base/stopwatch.hpp"
#include "common/base/text.hpp"
#include "kernels/conformance/conformance.hpp"
#include "kernels/gpu_check/workload.hpp"

namespace teravox::gpu_check {
namespace {

constexpr const char* usage =
    R"(Usage: teravox-gpu-check [--gpu N] [--cube-size BYTES] [--frame PIXELS] [--quick]
                         [--only NAME,...] [--progress] [--describe]

Checks every CUDA kernel against a scalar reference, then times it beside the card's copy
bandwidth and CUB. Prints JSON, and ends with status 1 if anything is wrong.

  --gpu N            The card to use (default 0)
  --cube-size BYTES  The timed cube (default 4GiB; 0 times nothing, as suits compute-sanitizer)
  --frame PIXELS     The side of the timed frames (default 1000)
  --quick            Only the checks that a client runs at start
  --only NAME,...    Only the checks and timings whose names contain one of these
  --progress         Name each check and timing on standard error as it starts
  --describe         Only name the card and its free memory

Example: teravox-gpu-check --cube-size 16GB > report.json
)";

struct Options {
  Index gpu = 0;
  Index cube_bytes = Index{4} << 30;
  Index frame_pixels = 1000;
  bool quick = false;
  std::vector<std::string> only = {};
  bool shows_progress = false;
  bool only_describes = false;

  [[nodiscard]] bool includes(const std::string& name) const {
    return only.empty() || std::ranges::any_of(only, [&](const auto& part) {
             return name.find(part) != std::string::npos;
           });
  }
  void announce(const char* activity, const std::string& name) const {
    if (shows_progress) std::cerr << activity << ' ' << name << '\n';
  }
};

Options parse(std::span<char*> arguments) {
  std::vector<std::string> words;
  for (const char* argument : arguments) {
    for (const std::string_view word : split(argument, '=')) words.emplace_back(word);
  }
  Options options;
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::string& name = words[index];
    const auto value = [&](Index least, Index most) {
      const std::string text = ++index < words.size() ? words[index] : "";
      const Index number = text == "0" ? 0 : parse_size(text).value_or(-1);
      if (number < least || number > most)
        throw Error(name + " is missing its value, or out of range; see --help", Fault::usage);
      return number;
    };
    if (name == "--gpu") {
      options.gpu = value(0, 1023);
    } else if (name == "--cube-size") {
      options.cube_bytes = value(0, Index{1} << 42);
    } else if (name == "--frame") {
      options.frame_pixels = value(1, 8192);
    } else if (name == "--quick") {
      options.quick = true;
    } else if (name == "--only" && index + 1 < words.size()) {
      for (const std::string_view part : split(words[++index], ','))
        options.only.emplace_back(part);
    } else if (name == "--progress") {
      options.shows_progress = true;
    } else if (name == "--describe") {
      options.only_describes = true;
    } else {
      throw Error("unknown option " + name + "; see --help", Fault::usage);
    }
  }
  return options;
}

auto json_string(const std::string& text) { return std::quoted(text); }

/// Runs a job, and records its failure rather than ending the program.
bool attempt(const std::string& name, const std::function<void()>& job,
             std::vector<std::string>& failures) {
  try {
    job();
    return true;
  } catch (...) {
    failures.push_back(printable(name + ": " + current_error().what()));
    return false;
  }
}

/// The median of five runs, after one to warm up.
double seconds_of(const Job& job) {
  job.run();
  std::array<double, 5> seconds{};
  for (double& one : seconds) {
    const Stopwatch stopwatch;
    job.run();
    one = stopwatch.seconds();
  }
  std::ranges::sort(seconds);
  return seconds[2];
}

void print_timings(Device& device, const Options& options, std::vector<std::string>& failures) {
  const Index side = std::max<Index>(
      16, std::llround(std::cbrt(static_cast<double>(options.cube_bytes) / sizeof(float))));
  options.announce("making", "the cube");
  Workload workload(device, side);
  const Index voxels = workload.view().stored.volume();
  std::vector<Job> jobs = baseline_jobs(device, workload.view().voxels, voxels);
  std::ranges::move(workload.jobs(static_cast<int>(options.frame_pixels)),
                    std::back_inserter(jobs));

  const double copy_seconds = seconds_of(jobs.front());
  std::cout << "  \"cube_bytes\": " << 4 * voxels
            << ",\n  \"copy_gb_per_s\": " << 4e-9 * static_cast<double>(voxels) / copy_seconds
            << ",\n  \"timings\": {";
  const char* separator = "\n";
  for (const Job& job : jobs) {
    if (!options.includes(job.name)) continue;
    options.announce("timing", job.name);
    double seconds = 0;
    if (!attempt(job.name, [&] { seconds = seconds_of(job); }, failures)) continue;
    std::cout << std::exchange(separator, ",\n") << "    " << json_string(job.name)
              << ": {\"ms\": " << 1e3 * seconds << ", \"reads\": " << seconds / copy_seconds << '}';
  }
  std::cout << "\n  },\n";
}

int run(const Options& options) {
  const std::unique_ptr<Device> device = open_device(static_cast<int>(options.gpu));
  if (options.only_describes) {
    std::cout << "{\"device\": " << json_string(device->description())
              << ", \"free_bytes\": " << device->free_memory() << "}\n";
    return 0;
  }
  std::vector<std::string> failures;
  int checks = 0;
  for (const conformance::Check& check : conformance::all_checks()) {
    if ((options.quick && !check.quick) || !options.includes(check.name)) continue;
    options.announce("checking", check.name);
    attempt(check.name, [&] { check.run(*device); }, failures);
    ++checks;
  }
  std::cout << "{\n  \"device\": " << json_string(device->description())
            << ",\n  \"checks\": " << checks << ",\n";
  if (options.cube_bytes > 0)
    attempt("timing", [&] { print_timings(*device, options, failures); }, failures);
  if (checks == 0 && options.cube_bytes == 0) failures.emplace_back("--only names no check");
  std::cout << "  \"failures\": [";
  const char* separator = "\n    ";
  for (const std::string& failure : failures)
    std::cout << std::exchange(separator, ",\n    ") << json_string(failure);
  std::cout << "],\n  \"passed\": " << std::boolalpha << failures.empty() << "\n}\n";
  return failures.empty() ? 0 : 1;
}

}  // namespace
}  // namespace teravox::gpu_check

int main(int argc, char** argv) {
  using namespace teravox;
  const std::span<char*> words(argv + 1, argv + argc);
  if (std::ranges::any_of(words,
                          [](std::string_view word) { return word == "--help" || word == "-h"; })) {
    std::cout << gpu_check::usage;
    return 0;
  }
  try {
    return gpu_check::run(gpu_check::parse(words));
  } catch (...) {
    const Error error = current_error();
    const std::string message = printable(error.what());
    std::cout << R"({"passed": false, "error": )" << std::quoted(message) << "}\n";
    std::cerr << "teravox-gpu-check: " << message << '\n';
    return exit_status(error.fault());
  }
}
