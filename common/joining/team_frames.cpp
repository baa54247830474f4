#include "common/joining/team_frames.hpp"

#include <arpa/inet.h>

#include <cstring>

namespace teravox {
namespace {

struct FrameHead {
  StepNumber step;
  std::uint64_t body_bytes;
  int rank;
  int round;
  std::uint64_t kind;
};

}  // namespace

std::vector<std::string> team_frames(int rank, const Message& message) {
  const FrameHead head{message.step, message.body.size(), rank, message.round,
                       static_cast<std::uint64_t>(message.kind)};
  std::vector<std::string> frames;
  for (std::size_t at = 0; frames.empty() || at < head.body_bytes; at += team_frame_bytes) {
    const std::size_t bytes = std::min(team_frame_bytes, head.body_bytes - at);
    const std::uint32_t prefix = htonl(static_cast<std::uint32_t>(sizeof head + bytes));
    std::string& frame = frames.emplace_back();
    frame.reserve(sizeof prefix + sizeof head + bytes);
    frame.append(reinterpret_cast<const char*>(&prefix), sizeof prefix);
    frame.append(reinterpret_cast<const char*>(&head), sizeof head);
    if (bytes > 0) frame.append(reinterpret_cast<const char*>(&message.body[at]), bytes);
  }
  return frames;
}

std::optional<Message> TeamFrameReader::take(std::string_view frame) {
  FrameHead head{};
  const bool has_head = frame.copy(reinterpret_cast<char*>(&head), sizeof head) == sizeof head;
  if (!has_head || head.kind > static_cast<std::uint64_t>(MessageKind::beat) ||
      body_.size() + frame.size() - sizeof head > head.body_bytes)
    throw Error("a damaged message crossed the join port", Fault::unreachable);
  frame.remove_prefix(sizeof head);
  const std::size_t start = body_.size();
  body_.reserve(head.body_bytes);
  body_.resize(start + frame.size());
  if (!frame.empty()) std::memcpy(&body_[start], frame.data(), frame.size());
  if (body_.size() < head.body_bytes) return std::nullopt;
  return Message{static_cast<MessageKind>(head.kind), head.step, std::exchange(body_, {}),
                 head.round, head.rank};
}

}  // namespace teravox
