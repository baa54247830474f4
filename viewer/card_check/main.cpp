// The program behind the card bundle's `check`. It runs each part in a process of its own, under a
// time limit, and writes the report anew after each, so that no crash or hang can lose it.

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <iostream>

#include "common/base/stopwatch.hpp"
#include "common/base/text.hpp"
#include "common/host/identity.hpp"
#include "common/host/output_file.hpp"
#include "common/host/scratch_folder.hpp"
#include "common/host/termination_watch.hpp"
#include "common/options/options.hpp"
#include "common/protocol/framing.hpp"
#include "viewer/card_check/marks.hpp"
#include "viewer/card_check/parts.hpp"

namespace teravox::card_check {
namespace {

struct Part {
  const char* name;
  JsonTree (*run)(const Target& target);
  double limit_s;
};

/// With the opening of the card, the limits add up to less than eight minutes.
constexpr double opening_limit_s = 20;
constexpr std::array<Part, 5> all_parts{{{"conformance", conformance_part, 60},
                                         {"commands", commands_part, 80},
                                         {"kernels", kernels_part, 80},
                                         {"requests", requests_part, 110},
                                         {"sanitizer", sanitizer_part, 120}}};

const Part& part_named(std::string_view name) {
  for (const Part& part : all_parts) {
    if (name == part.name) return part;
  }
  throw usage_error(fmt::format(
      "'{}' is not a part; choose from conformance, commands, kernels, requests and sanitizer",
      name));
}

class Check {
 public:
  /// False if there is nothing more to do.
  bool parse(int argc, char** argv) {
    CommandLine command_line("check", "Checks and times all of Teravox on one GPU.",
                             "./check --only kernels,requests --report h100.json");
    Options options = command_line.options();
    options.value("--only", "PART,...", "Of conformance, commands, kernels, requests and sanitizer",
                  [this](const std::string& text) {
                    for (const auto name : split(text, ',')) parts_.push_back(part_named(name));
                  });
    options.value("--report", "FILE", "Default: the first free name like teravox-report-1.json",
                  store_text(report_path_));
    options.flag("--overwrite", overwrite_, "Replace the report's file if it exists");
    options.value("--gpu", "N", "The card to use (default 0)",
                  [this](const std::string& text) { gpu_ = read_integer(text, 0, 1023); });
    options.choice<std::string>("--backend", {{"cuda", "cuda"}, {"cpu", "cpu"}},
                                "cpu runs the same parts at a small size, without a card",
                                [this](const std::string& name) { target_.backend = name; });
    options.value("--time-limit", "SECONDS", "For each part, in place of its own limit",
                  [this](const std::string& text) { limit_s_ = read_integer(text, 1, 86400); });
    options.heading("");
    options.value("--part", "NAME", "",
                  [this](const auto& name) { own_part_ = &part_named(name); });
    options.value("--folder", "FOLDER", "", store_text(target_.folder));
    options.value("--free-bytes", "N", "",
                  [this](const std::string& text) { target_.free_bytes = read_number(text); });
    return command_line.parse(argc, argv).has_value();
  }

  int run() { return own_part_ != nullptr ? be_part() : run_parts(); }

 private:
  [[nodiscard]] int be_part() const {
    JsonTree report;
    try {
      report = own_part_->run(target_);
    } catch (...) {
      report = {{"passed", false}, {"error", as_utf8(current_error().what())}};
    }
    std::cout << report.dump();
    return 0;
  }

  int run_parts() {
    if (parts_.empty()) parts_.assign(all_parts.begin(), all_parts.end());
    for (int number = 1; report_path_.empty(); ++number) {
      const std::string name = fmt::format("teravox-report-{}.json", number);
      if (!std::filesystem::exists(name)) report_path_ = name;
    }
    report_ = {{"passed", false}, {"software", software_version()}, {"backend", target_.backend}};
    write_report();
    const TerminationWatch watch([this] { is_interrupted_ = true; });
    bool has_passed = open_device();
    for (std::size_t index = 0; report_.contains("device") && index < parts_.size(); ++index) {
      has_passed = !is_interrupted_ && run_part(parts_[index], index) && has_passed;
      write_report();
    }
    report_["passed"] = has_passed;
    write_report();
    print_marks();
    std::cout << (has_passed ? "Passed" : "Failed") << ". The report is " << report_path_ << ".\n";
    return has_passed ? 0 : 1;
  }

  /// Hides the other cards from every part, so that several clients share this one.
  void choose_card() const {
    // NOLINTBEGIN(concurrency-mt-unsafe): the only other thread waits for a signal.
    std::string chosen = std::to_string(gpu_);
    if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES")) {
      const auto cards = split(visible, ',');
      chosen = gpu_ < std::ssize(cards) ? cards[gpu_] : "";
    }
    ::setenv("CUDA_VISIBLE_DEVICES", chosen.c_str(), 1);
    // NOLINTEND(concurrency-mt-unsafe)
  }

  bool open_device() {
    choose_card();
    JsonTree device = report_of(
        run_child({kernel_program(target_.backend), "--describe"}, {.limit_s = opening_limit_s}));
    if (device.contains("error")) {
      report_["error"] = device["error"];
      std::cerr << "check: " << printable(device["error"].get<std::string>())
                << "; --backend cpu tries the check itself without a card\n";
      return false;
    }
    report_["device"] = device["device"];
    report_["free_bytes"] = device["free_bytes"];
    std::cerr << printable(device["device"].get<std::string>()) << '\n';
    return true;
  }

  bool run_part(const Part& part, std::size_t index) {
    const ScratchFolder folder;
    const std::string label = fmt::format("[{}/{}] {}", index + 1, parts_.size(), part.name);
    const bool is_terminal = ::isatty(STDERR_FILENO) != 0;
    const Stopwatch stopwatch;
    double shown_at = -HUGE_VAL;
    const auto show = [&](const std::string& activity) {
      if (stopwatch.seconds() < shown_at + (is_terminal ? 0.1 : 5)) return;
      shown_at = stopwatch.seconds();
      std::cerr << fmt::format("{}{}, {:.0f} s: {:.50}{}", is_terminal ? "\r\x1b[K" : "", label,
                               shown_at, printable(activity), is_terminal ? "" : "\n");
    };
    JsonTree result = report_of(
        run_child({"/proc/self/exe", "--part", part.name, "--backend", target_.backend, "--folder",
                   folder.path(), "--free-bytes", report_["free_bytes"].dump()},
                  {.limit_s = limit_s_ > 0 ? static_cast<double>(limit_s_) : part.limit_s,
                   .watch = show,
                   .should_end = [this] { return is_interrupted_.load(); }}));
    result["seconds"] = stopwatch.seconds();
    const bool has_passed = result.value("passed", false);
    std::string verdict = has_passed ? "passed" : "FAILED";
    if (result.contains("skipped")) verdict = "skipped, since " + result.value("skipped", "");
    if (result.contains("error")) verdict += ": " + result.value("error", "");
    std::cerr << fmt::format("{}{}, {:.0f} s: {}\n", is_terminal ? "\r\x1b[K" : "", label,
                             stopwatch.seconds(), printable(verdict));
    for (const JsonTree& failure : result.value("failures", JsonTree::array()))
      std::cerr << "  " << printable(failure.get<std::string>()) << '\n';
    report_["parts"][part.name] = std::move(result);
    report_["marks"] = judge_marks(report_["parts"]);
    return has_passed;
  }

  void write_report() {
    OutputFile file(report_path_, std::exchange(overwrite_, true));
    file.write(json_text(report_));
    file.commit();
  }

  void print_marks() const {
    const JsonTree marks = report_.value("marks", JsonTree::array());
    if (marks.empty()) return;
    const auto text = [](const JsonTree& reads) {
      return reads.is_null() ? "-" : fmt::format("{:.2f}", reads.get<double>());
    };
    constexpr const char* row = "{:<16}{:>6}{:>9}{:>9}  {}\n";
    std::cout << fmt::format(row, "In reads", "mark", "kernel", "request", "");
    for (const JsonTree& mark : marks) {
      std::cout << fmt::format(row, mark.value("job", ""), text(mark["mark"]),
                               text(mark["kernel_reads"]), text(mark["request_reads"]),
                               mark.value("met", false) ? "met" : "missed");
    }
    if (!target_.is_card()) std::cout << "The marks are for a card, and say nothing of a CPU.\n";
  }

  Target target_{"cuda", ""};
  std::vector<Part> parts_;
  const Part* own_part_ = nullptr;
  std::string report_path_;
  bool overwrite_ = false;
  Index gpu_ = 0;
  Index limit_s_ = 0;
  JsonTree report_;
  std::atomic<bool> is_interrupted_ = false;
};

}  // namespace
}  // namespace teravox::card_check

int main(int argc, char** argv) {
  using namespace teravox;
  try {
    card_check::Check check;
    return check.parse(argc, argv) ? check.run() : 0;
  } catch (...) {
    const Error error = current_error();
    std::cerr << "check: " << printable(error.what()) << '\n';
    return exit_status(error.fault());
  }
}
