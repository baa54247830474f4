#include "viewer/card_check/child.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <csignal>

#include "common/base/error.hpp"
#include "common/base/stopwatch.hpp"
#include "common/host/descriptor.hpp"

namespace teravox::card_check {
namespace {

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw Error("cannot make a pipe: " + errno_text());
    reading = Descriptor(ends[0]);
    writing = Descriptor(ends[1]);
  }

  Descriptor reading;
  Descriptor writing;
  std::string text;
};

pid_t start(std::vector<std::string>& words, const ChildSettings& settings, int output,
            int errors) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  const pid_t process = ::fork();
  if (process < 0) throw Error("cannot start " + words[0] + ": " + errno_text());
  if (process > 0) return process;
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (settings.limit_s > 0) ::setpgid(0, 0);
  if (::dup2(output, STDOUT_FILENO) >= 0 && ::dup2(errors, STDERR_FILENO) >= 0 &&
      ::chdir(settings.folder.c_str()) == 0)
    ::execvp(arguments[0], arguments.data());
  ::_exit(127);
}

/// Waits a tenth of a second at the most. Returns whether anything came.
bool read_some(std::array<Pipe, 2>& pipes) {
  std::array<pollfd, 2> waits{
      {{pipes[0].reading.number(), POLLIN, 0}, {pipes[1].reading.number(), POLLIN, 0}}};
  const bool is_open = pipes[0].reading.is_open() || pipes[1].reading.is_open();
  if (::poll(waits.data(), waits.size(), is_open ? 100 : 1) <= 0) return false;
  for (std::size_t index = 0; index < pipes.size(); ++index) {
    if (waits[index].revents == 0) continue;
    std::array<char, 4096> bytes{};
    const ssize_t count = ::read(waits[index].fd, bytes.data(), bytes.size());
    if (count > 0) pipes[index].text.append(bytes.data(), static_cast<std::size_t>(count));
    if (count == 0) pipes[index].reading = Descriptor();
  }
  return true;
}

void take_lines(std::string& text, const ChildSettings& settings, ChildOutcome& outcome) {
  constexpr std::size_t most_lines = 12;
  for (auto end = text.find('\n'); end != std::string::npos; end = text.find('\n')) {
    if (outcome.last_lines.size() == most_lines)
      outcome.last_lines.erase(outcome.last_lines.begin());
    outcome.last_lines.push_back(text.substr(0, end));
    text.erase(0, end + 1);
    if (settings.watch) settings.watch(outcome.last_lines.back());
  }
}

std::string trouble_in(int status) {
  if (WIFSIGNALED(status)) return fmt::format("crashed with signal {}", WTERMSIG(status));
  if (WEXITSTATUS(status) == 127) return "could not be started";
  return WEXITSTATUS(status) == 0 ? "" : fmt::format("ended with status {}", WEXITSTATUS(status));
}

}  // namespace

ChildOutcome run_child(std::vector<std::string> words, const ChildSettings& settings) {
  std::array<Pipe, 2> pipes;
  const pid_t process =
      start(words, settings, pipes[0].writing.number(), pipes[1].writing.number());
  for (Pipe& pipe : pipes) pipe.writing = Descriptor();
  const Stopwatch stopwatch;
  ChildOutcome outcome;
  while (true) {
    int status = 0;
    const bool has_ended = ::waitpid(process, &status, WNOHANG) == process;
    read_some(pipes);
    if (has_ended) {
      // What it wrote last may still be in the pipes.
      for (const Stopwatch since_end; since_end.seconds() < 1 && read_some(pipes);) {
      }
      outcome.trouble = trouble_in(status);
    } else if (settings.limit_s > 0 && stopwatch.seconds() > settings.limit_s) {
      outcome.trouble = fmt::format("was stopped at its limit of {:g} s", settings.limit_s);
    } else if (settings.should_end && settings.should_end()) {
      outcome.trouble = "was interrupted";
    }
    take_lines(pipes[1].text, settings, outcome);
    if (has_ended || !outcome.trouble.empty()) break;
  }
  // A process that hangs in the driver may never end, so none is waited for.
  if (settings.limit_s > 0) ::kill(-process, SIGKILL);
  outcome.output = std::move(pipes[0].text);
  return outcome;
}

}  // namespace teravox::card_check
