#include "server/teams/join_port.hpp"

#include <fmt/format.h>

#include "common/base/text.hpp"
#include "common/host/identity.hpp"
#include "common/joining/team_frames.hpp"
#include "common/protocol/framing.hpp"
#include "server/log.hpp"
#include "server/network/greeting.hpp"
#include "server/service.hpp"

namespace teravox {

/// A team's conversation: its greeting, its clients, and then their messages.
class JoinPort::Greeter final : public Conversation {
 public:
  Greeter(JoinPort& port, std::shared_ptr<Channel> channel)
      : port_(port), channel_(std::move(channel)) {}
  ~Greeter() override { lose("its connection closed; its own output may say why"); }

  [[nodiscard]] bool is_admitted() const override { return is_admitted_; }

  void receive(const std::string& frame) override {
    if (is_dismissed_) return;
    try {
      is_admitted_ ? take(frame) : greet(frame);
    } catch (...) {
      dismiss(current_error());
    }
  }

  void dismiss(const Error& reason) override {
    is_dismissed_ = true;
    if (transport_) return lose(reason.what());
    ++port_.service_.counts.refused_joins;
    log_warning(fmt::format("refused {} on the join port: {}", channel_->peer(), reason.what()));
    channel_->send(failure_frame(0, reason), nullptr);
    channel_->close();
  }

 private:
  void greet(const std::string& frame) {
    const auto refuse = [](const std::string& cause) { throw Error(cause, Fault::unreachable); };
    wire::CallerMessage message;
    if (!message.ParseFromString(frame) || !message.has_hello())
      refuse("that is not the Teravox protocol");
    if (!is_same_secret(message.hello().token(), port_.token_))
      refuse(
          "access denied: the token is missing or wrong; use the file of the server's --join-file");
    if (message.hello().build().empty())
      refuse("this port is for teams; use the file of the server's --url-file");
    if (message.hello().build() != build_id())
      refuse(
          fmt::format("the team is another build than the server ({:.12} and {:.12}); run the same "
                      "teravox-server on both",
                      printable(message.hello().build()), build_id()));
    is_admitted_ = true;
    wire::ServiceMessage answer;
    answer.mutable_welcome()->set_patience_s(port_.service_.patience_s);
    channel_->send(framed(answer), nullptr);
  }

  void take(const std::string& frame) {
    constexpr std::size_t most_clients = 1 << 16;
    if (transport_) transport_->hear();
    std::optional<Message> message = reader_.take(frame);
    if (!message || message->kind == MessageKind::beat) return;
    if (transport_) {
      if (!Range{0, transport_->clients()}.contains(client_of_rank(message->source)))
        throw Error("a message came from no client of the team", Fault::unreachable);
      return transport_->deliver(std::move(*message));
    }
    auto nodes = unpack<std::vector<int>>(message->body);
    if (nodes.empty() || nodes.size() > most_clients)
      throw Error(fmt::format("a team has 1 to {} clients", most_clients), Fault::unreachable);
    const auto transport =
        std::make_shared<JoinedTransport>(channel_, std::move(nodes), port_.service_.patience_s);
    port_.take_on(transport, channel_->peer());
    transport_ = transport;
  }

  void lose(const std::string& cause) {
    if (!transport_) return;
    transport_->hang_up();
    transport_->deliver({MessageKind::lost, 0, pack(cause)});
  }

  JoinPort& port_;
  std::shared_ptr<Channel> channel_;
  bool is_admitted_ = false;
  bool is_dismissed_ = false;
  TeamFrameReader reader_;
  std::shared_ptr<JoinedTransport> transport_;
};

struct JoinPort::JoinedTeam {
  JoinedTeam(std::shared_ptr<JoinedTransport> link, const std::string& peer,
             const Residency::Rules& rules)
      : transport(std::move(link)),
        name(fmt::format("the team of {} from {}", transport->clients(), peer)),
        team(cluster, rules) {}

  std::shared_ptr<JoinedTransport> transport;
  std::string name;
  Cluster cluster{*transport};
  Team team;
};

JoinPort::JoinPort(Service& service, Settings settings)
    : service_(service),
      settings_(std::move(settings)),
      token_(make_token()),
      listener_(settings_.address, settings_.tls, service.ending, -1, "--join-listen") {
  listener_.accept([this](std::shared_ptr<Channel> channel) {
    return std::make_unique<Greeter>(*this, std::move(channel));
  });
}

JoinPort::~JoinPort() { threads_.finish(); }

void JoinPort::take_on(const std::shared_ptr<JoinedTransport>& transport, const std::string& peer) {
  const auto joined = std::make_shared<JoinedTeam>(transport, peer, settings_.rules);
  const std::stop_source ending;
  threads_.start(ending, [this, joined, token = ending.get_token()] { keep(joined, token); });
}

void JoinPort::keep(const std::shared_ptr<JoinedTeam>& joined, const std::stop_token& ending) {
  Cluster& cluster = joined->cluster;
  const std::stop_callback at_the_end(ending, [&] { cluster.abandon(); });
  std::jthread arrival;
  try {
    arrival = std::jthread([&](const std::stop_token& left) { bring_in(joined, left); });
    cluster.receive_answers([&] { cluster.abandon(); });
  } catch (...) {
    log_warning(fmt::format("{} cannot be served: {}", joined->name, current_error().what()));
    cluster.abandon();
  }
  joined->transport->hang_up();
  {
    const std::scoped_lock lock(changing_);
    service_.team.withdraw(joined->team);
  }
  if (ending.stop_requested()) return;
  if (joined->team.is_replaced) {
    ++service_.counts.replaced_teams;
    return log_info(joined->name + " has been replaced");
  }
  ++service_.counts.lost_teams;
  std::string cause = cluster.fatal_error().value_or(Error("it was told to end")).what();
  if (cause.starts_with(ended_because)) cause.erase(0, ended_because.size());
  log_warning(fmt::format("lost {}, because {}", joined->name, cause));
}

/// A team that cannot even describe itself, as one with a faulty GPU cannot, replaces no other.
void JoinPort::bring_in(const std::shared_ptr<JoinedTeam>& joined, const std::stop_token& left) {
  const std::shared_ptr<Team> team(joined, &joined->team);
  bool has_taken_over = false;
  try {
    Job job(service_, {left, nullptr}, team);
    describe_clients(job);
    {
      const std::scoped_lock lock(changing_);
      if (team->cluster.is_abandoned()) return;
      if (const std::shared_ptr<Team> before = service_.team.set(team)) {
        before->is_replaced = !before->cluster.is_abandoned();
        before->cluster.abandon();
      }
    }
    has_taken_over = true;
    log_info(joined->name + " has joined");
    settings_.prepare(job);
  } catch (...) {
    if (team->cluster.is_abandoned()) return;
    log_warning(fmt::format("{}: {}", joined->name, current_error().what()));
    if (!has_taken_over) team->cluster.abandon();
  }
}

}  // namespace teravox
