#include "viewer/connection/private_service.hpp"

#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "common/base/error.hpp"
#include "common/host/identity.hpp"
#include "viewer/connection/piped_program.hpp"

namespace teravox {
namespace {

constexpr int lifeline_in_child = 3;

std::string server_program() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets the environment.
  if (const char* chosen = std::getenv("TERAVOX_SERVER_PROGRAM")) return chosen;
  return program_beside("teravox-server");
}

pid_t spawn(const std::vector<std::string>& words, const Descriptor& lifeline) {
  if (const auto process = spawn_program(words, {{lifeline.number(), lifeline_in_child}}))
    return *process;
  throw Error("cannot start " + words[0] + ": " + errno_text() +
                  "; install it beside teravox, or use --server",
              Fault::unreachable);
}

std::string read_line(const Descriptor& source) {
  std::string line;
  std::array<char, 256> bytes{};
  while (!line.ends_with('\n')) {
    const ssize_t count = ::read(source.number(), bytes.data(), bytes.size());
    if (count == 0 || (count < 0 && errno != EINTR)) return line;
    if (count > 0) line.append(bytes.data(), static_cast<std::size_t>(count));
  }
  line.pop_back();
  return line;
}

}  // namespace

PrivateService::PrivateService(const std::vector<std::string>& options) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw Error("cannot start a private service: " + errno_text(), Fault::unreachable);
  }
  lifeline_ = Descriptor(ends[0]);
  std::vector<std::string> words{server_program(),
                                 "--private=" + std::to_string(lifeline_in_child)};
  words.insert(words.end(), options.begin(), options.end());
  process_ = spawn(words, Descriptor(ends[1]));

  const std::string line = read_line(lifeline_);
  if (const auto url = ServiceUrl::parse(line)) {
    url_ = *url;
    return;
  }
  end();
  const std::size_t status_at = private_service_failure.size();
  if (!line.starts_with(private_service_failure) || line.size() < status_at + 2) {
    throw Error(words[0] + " ended while starting; run it by itself to see why",
                Fault::unreachable);
  }
  throw Error(line.substr(status_at + 2), line[status_at] == '2' ? Fault::usage : Fault::refused);
}

PrivateService::~PrivateService() { end(); }

void PrivateService::end() {
  lifeline_ = Descriptor();
  // A service that has been stopped would never see its lifeline end.
  for (int status = 0;
       waitpid(process_, &status, WUNTRACED) < 0 ? errno == EINTR : WIFSTOPPED(status);) {
    if (WIFSTOPPED(status)) ::kill(process_, SIGKILL);
  }
}

}  // namespace teravox
