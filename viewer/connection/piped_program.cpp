#include "viewer/connection/piped_program.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdint>

namespace teravox {
namespace {

bool receive_all(int socket, char* bytes, std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = ::read(socket, bytes + done, size - done);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    if (count > 0) done += static_cast<std::size_t>(count);
  }
  return true;
}

}  // namespace

std::optional<pid_t> spawn_program(std::vector<std::string> words,
                                   const std::vector<std::pair<int, int>>& descriptors) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  pid_t process = 0;
  posix_spawn_file_actions_t actions;
  int status = posix_spawn_file_actions_init(&actions);
  if (status == 0) {
    for (const auto& [here, there] : descriptors) {
      if (status == 0) status = posix_spawn_file_actions_adddup2(&actions, here, there);
    }
    if (status == 0)
      status = posix_spawnp(&process, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
  }
  errno = status;
  return status == 0 ? std::optional(process) : std::nullopt;
}

bool send_all(int socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

bool send_with_length(int socket, std::string_view bytes) {
  const auto length = static_cast<std::uint32_t>(bytes.size());
  return send_all(socket, {reinterpret_cast<const char*>(&length), sizeof(length)}) &&
         send_all(socket, bytes);
}

bool receive_with_length(int socket, std::string& bytes) {
  std::uint32_t length = 0;
  if (!receive_all(socket, reinterpret_cast<char*>(&length), sizeof(length))) return false;
  bytes.resize(length);
  return receive_all(socket, bytes.data(), length);
}

PipedProgram::PipedProgram(const std::vector<std::string>& words, std::string purpose,
                           const std::string& remedy, const Descriptor* output)
    : name_(words.front().substr(words.front().rfind('/') + 1)),
      purpose_(std::move(purpose)),
      messages_(::memfd_create("messages", MFD_CLOEXEC)) {
  std::array<int, 2> ends{};
  if (!messages_.is_open() || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw Error(purpose_ + ": " + errno_text());
  socket_ = Descriptor(ends[0]);
  const Descriptor input(ends[1]);
  const auto process =
      spawn_program(words, {{input.number(), STDIN_FILENO},
                            {(output != nullptr ? *output : messages_).number(), STDOUT_FILENO},
                            {messages_.number(), STDERR_FILENO}});
  if (!process)
    throw Error(purpose_ + ": cannot start " + name_ + ": " + errno_text() + "; " + remedy);
  process_ = *process;
}

PipedProgram::~PipedProgram() {
  if (process_ == 0) return;
  ::kill(process_, SIGKILL);
  wait();
}

void PipedProgram::send(std::string_view bytes) {
  if (!send_all(socket_.number(), bytes)) fail(wait());
}

std::string PipedProgram::ask(std::string_view message) {
  std::string answer;
  if (!send_with_length(socket_.number(), message) ||
      !receive_with_length(socket_.number(), answer))
    fail(wait());
  return answer;
}

void PipedProgram::finish() {
  if (const int status = wait(); status != 0) fail(status);
}

int PipedProgram::wait() {
  socket_ = Descriptor();
  int status = 0;
  while (::waitpid(process_, &status, 0) < 0 && errno == EINTR) {
  }
  process_ = 0;
  return status;
}

void PipedProgram::fail(int status) const {
  std::string said(400, '\0');
  const ssize_t count = ::pread(messages_.number(), said.data(), said.size(), 0);
  said.resize(count > 0 ? static_cast<std::size_t>(count) : 0);
  const std::string ending = WIFSIGNALED(status)
                                 ? " was ended by signal " + std::to_string(WTERMSIG(status))
                                 : " ended with status " + std::to_string(WEXITSTATUS(status));
  throw Error(purpose_ + ": " + name_ + ending +
              (said.empty() ? "" : ": " + said.substr(0, said.find('\n'))));
}

}  // namespace teravox
