#include "server/teams/cluster.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "common/transport/order_body.hpp"

namespace teravox {

void Cluster::receive_answers(const std::function<void()>& asked_to_end) {
  std::unique_lock lock(mutex_);
  while (!stopped_) {
    // A step stays open a moment after its last answer, and nothing would end a wait begun then.
    const bool expecting =
        std::ranges::any_of(open_, [](const auto& step) { return step.second->unanswered > 0; });
    lock.unlock();
    Message message = transport_.receive(expecting);
    lock.lock();
    if (message.kind == MessageKind::stop || message.kind == MessageKind::lost) {
      if (!message.body.empty() && !fatal_error_)
        fatal_error_ = Error(unpack<std::string>(message.body), Fault::unreachable);
      if (message.kind == MessageKind::lost) abandon_steps();
      lock.unlock();
      if (asked_to_end) asked_to_end();
      lock.lock();
    }
    const auto step = open_.find(message.step);
    if (step != open_.end() && !has_lost_a_client_) record(std::move(message), *step->second);
  }
}

void Cluster::abandon_steps() {
  has_lost_a_client_ = true;
  for (const auto& [number, step] : open_) {
    cancel_step(number, *step);
    step->failure = Failure{Fault::unreachable, "a client was lost"};
    step->unanswered = 0;
    step->changed.notify_one();
  }
}

std::optional<Error> Cluster::fatal_error() {
  const std::scoped_lock lock(mutex_);
  return fatal_error_;
}

void Cluster::abandon() {
  {
    const std::scoped_lock lock(mutex_);
    abandon_steps();
  }
  stop();
}

bool Cluster::is_abandoned() {
  const std::scoped_lock lock(mutex_);
  return has_lost_a_client_;
}

void Cluster::stop() {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(stopped_, true)) return;
  broadcast({MessageKind::stop});
  transport_.send(server_rank, {MessageKind::wake});
}

std::vector<Bytes> Cluster::run(std::vector<StepOrder> order, const std::stop_token& cancel,
                                const std::function<void(double)>& progress, Index& bytes_read) {
  if (cancel.stop_requested()) throw cancellation();
  OpenStep step(clients(), clients());

  std::unique_lock lock(mutex_);
  await(start(std::move(order)), step, lock, cancel, progress);
  bytes_read += step.bytes_read;
  return std::move(step.results);
}

Bytes Cluster::run_on(int client, StepOrder order, const std::stop_token& cancel) {
  if (cancel.stop_requested()) throw cancellation();
  OpenStep step(clients(), 1);
  Bytes body = order_body(std::move(order));

  std::unique_lock lock(mutex_);
  ++last_step_;
  if (!stopped_)
    transport_.send(rank_of_client(client), {MessageKind::step, last_step_, std::move(body)});
  await(last_step_, step, lock, cancel, [](double /*fraction*/) {});
  return std::move(step.results[client]);
}

void Cluster::await(StepNumber number, OpenStep& step, std::unique_lock<std::mutex>& lock,
                    const std::stop_token& cancel, const std::function<void(double)>& progress) {
  open_[number] = &step;
  if (has_lost_a_client_) abandon_steps();
  if (!stopped_)
    transport_.send(server_rank, {MessageKind::wake});  // It has answers to expect now.
  const auto has_news = [&] { return step.unanswered == 0 || step.moved; };
  while (step.unanswered > 0) {
    if (step.cancelled) {
      step.changed.wait(lock, has_news);
    } else if (!step.changed.wait(lock, cancel, has_news) || cancel.stop_requested()) {
      cancel_step(number, step);
    }
    if (std::exchange(step.moved, false) && step.unanswered > 0) {
      try {
        progress(std::reduce(step.fractions.begin(), step.fractions.end()) / clients());
      } catch (...) {
        // Leaving now would leave the clients' answers nowhere to go.
        cancel_step(number, step);
      }
    }
  }
  open_.erase(number);
  if (step.failure) throw Error(step.failure->message, step.failure->fault);
}

void Cluster::post(const StepOrder& order) {
  const std::scoped_lock lock(mutex_);
  start({order});
}

HoldingId Cluster::new_holding_id() {
  const std::scoped_lock lock(mutex_);
  return ++last_holding_;
}

StepNumber Cluster::start(std::vector<StepOrder> order) {
  // All are packed first, so that running out of memory cannot start a step on only some clients.
  std::vector<Bytes> bodies;
  bodies.reserve(static_cast<std::size_t>(clients()));
  for (StepOrder& own : order) bodies.push_back(order_body(std::move(own)));
  while (std::ssize(bodies) < clients()) bodies.push_back(bodies.front());
  ++last_step_;
  for (int client = 0; client < clients() && !stopped_; ++client)
    transport_.send(rank_of_client(client),
                    {MessageKind::step, last_step_, std::move(bodies[client])});
  return last_step_;
}

void Cluster::cancel_step(StepNumber number, OpenStep& step) {
  if (!std::exchange(step.cancelled, true)) broadcast({MessageKind::cancel, number});
}

void Cluster::record(Message message, OpenStep& step) {
  const auto client = static_cast<std::size_t>(client_of_rank(message.source));
  if (message.kind == MessageKind::progress) {
    step.fractions[client] = unpack<double>(message.body);
    step.moved = true;
  } else if (message.kind == MessageKind::read) {
    step.bytes_read += unpack<Index>(message.body);
  } else {
    step.fractions[client] = 1;
    --step.unanswered;
  }
  if (message.kind == MessageKind::done) step.results[client] = std::move(message.body);
  if (message.kind == MessageKind::failed) {
    // The first failure is the cause. The others may only be clients that were told to give up.
    if (!step.failure) step.failure = unpack<Failure>(message.body);
    cancel_step(message.step, step);
  }
  if (step.moved || step.unanswered == 0) step.changed.notify_one();
}

void Cluster::broadcast(const Message& message) {
  for (int client = 0; client < clients(); ++client)
    transport_.send(rank_of_client(client), message);
}

}  // namespace teravox
