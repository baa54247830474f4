#include "gpu_client/runtime/processing_client.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "common/base/stopwatch.hpp"
#include "common/host/identity.hpp"
#include "common/transport/order_body.hpp"
#include "gpu_client/runtime/device_thread.hpp"

namespace teravox {
namespace {

constexpr double progress_interval_s = 0.1;

/// A step that this client has not answered yet. While a stage is on the device thread, that thread
/// has everything here to itself, except `cancelled` and `running`.
struct OpenStep {
  StepOrder order;
  Priority priority = Priority::bulk;
  std::atomic<bool> cancelled = false;
  bool running = false;
  std::unique_ptr<LocalStep> stages;
  int round = 0;
  std::vector<Bytes> received;
  std::vector<int> expected;
  std::optional<Message> answer;
};

Message failure_message(StepNumber number, const Error& error) {
  return {MessageKind::failed, number, pack(Failure{error.fault(), error.what()})};
}

class ProcessingClient {
 public:
  ProcessingClient(Transport& transport, int threads, const DeviceFactory& make_device)
      : transport_(transport), make_device_(make_device), pool_(threads) {}

  void run() {
    bool stopping = false;
    while (!stopping || !open_.empty()) {
      Message message = transport_.receive(!open_.empty());
      const StepNumber number = message.step;
      const auto step = open_.find(number);
      if (message.kind == MessageKind::step) {
        open(message);
      } else if (message.kind == MessageKind::stop) {
        stopping = true;
      } else if (message.kind == MessageKind::peer && (step != open_.end() || number > newest_)) {
        // A peer may be ahead of the server's order. Mail for a step that has ended is dropped.
        mail_[number][{message.round, client_of_rank(message.source)}] = std::move(message.body);
      } else if (step != open_.end() && message.kind == MessageKind::cancel) {
        step->second.cancelled = true;
      } else if (step != open_.end() && message.kind == MessageKind::wake) {
        step->second.running = false;
      }
      proceed(number);
    }
  }

 private:
  using Mail = std::map<std::pair<int, int>, Bytes>;  ///< By round and sender.

  void open(Message& message) {
    newest_ = message.step;
    OpenStep& step = open_[message.step];
    step.order = order_in(std::move(message.body));
    if (const StepKind* kind = find_step(step.order.name)) step.priority = kind->priority;
  }

  /// Answers a step that has ended, or starts its next stage once all its mail is in.
  void proceed(StepNumber number) {
    const auto found = open_.find(number);
    if (found == open_.end() || found->second.running) return;
    OpenStep& step = found->second;
    if (step.answer) {
      transport_.send(server_rank, std::move(*step.answer));
      open_.erase(found);
      mail_.erase(number);
      return;
    }
    if (!step.cancelled) {
      Mail& mail = mail_[number];
      const auto has_come = [&](int sender) { return mail.contains({step.round, sender}); };
      if (!std::ranges::all_of(step.expected, has_come)) return;
      for (const int sender : step.expected)
        step.received.push_back(std::move(mail[{step.round, sender}]));
    }
    step.running = true;
    device_thread_.post(step.priority, step.order.user, [this, number, &step] {
      run_stage(number, step);
      if (const Index bytes = std::exchange(bytes_read_by_this_thread(), 0); bytes > 0)
        transport_.send(server_rank, {MessageKind::read, number, pack(bytes)});
      transport_.send(transport_.rank(), {MessageKind::wake, number});
    });
  }

  /// On the device thread.
  void run_stage(StepNumber number, OpenStep& step) {
    try {
      if (!chosen_.device) chosen_ = make_device_(pool_);
      Stopwatch since_report;
      const auto checkpoint = [&](double fraction) {
        if (!step.cancelled && fraction > 0) device_thread_.give_way();
        if (step.cancelled) throw cancellation();
        if (since_report.seconds() < progress_interval_s) return;
        transport_.send(server_rank, {MessageKind::progress, number, pack(fraction)});
        since_report.restart();
      };
      checkpoint(0);
      if (!step.stages) step.stages = make_stages(step.order);
      const StepContext context{client_of_rank(transport_.rank()),
                                transport_.clients(),
                                *chosen_.device,
                                chosen_.warning,
                                pool_,
                                holdings_,
                                pins_,
                                step.cancelled,
                                transport_,
                                checkpoint};
      LocalStep::Outcome outcome = step.stages->advance(context, std::exchange(step.received, {}));
      // A kernel that saw the cancellation may have stopped half way.
      if (step.cancelled) throw cancellation();
      if (auto* exchange = std::get_if<Exchange>(&outcome)) {
        ++step.round;
        step.expected = std::move(exchange->expect);
        for (auto& [client, bytes] : exchange->send) {
          transport_.send(rank_of_client(client),
                          {MessageKind::peer, number, std::move(bytes), step.round});
        }
        return;
      }
      step.answer = {MessageKind::done, number, std::get<Bytes>(std::move(outcome))};
    } catch (...) {
      step.answer = failure_message(number, end_job_if_device_failed(current_error()));
    }
    step.stages.reset();
  }

  /// A device that has failed would fail every later request, so the job ends and says why.
  Error end_job_if_device_failed(const Error& error) {
    if (error.fault() == Fault::cancelled || !chosen_.device || !chosen_.device->has_failed())
      return error;
    const std::string cause =
        std::string(ended_because) + "the GPU of client " +
        std::to_string(client_of_rank(transport_.rank())) + " on " + host_name() + " (" +
        chosen_.device->description() + ") has failed: " + error.what() +
        "; check the card with teravox-gpu-check, and start the service again";
    transport_.send(server_rank, {MessageKind::stop, 0, pack(cause)});
    return Error(cause, Fault::unreachable);
  }

  static std::unique_ptr<LocalStep> make_stages(const StepOrder& order) {
    const StepKind* kind = find_step(order.name);
    if (kind == nullptr)
      throw Error("a client does not know the step '" + order.name +
                  "'; run the same build on every node");
    return kind->make(order.arguments);
  }

  Transport& transport_;
  const DeviceFactory& make_device_;
  ThreadPool pool_;
  ChosenDevice chosen_;
  PinPool pins_;
  Holdings holdings_;

  StepNumber newest_ = 0;
  std::map<StepNumber, OpenStep> open_;
  std::map<StepNumber, Mail> mail_;
  DeviceThread device_thread_;
};

}  // namespace

void run_processing_client(Transport& transport, int threads, const DeviceFactory& make_device) {
  ProcessingClient(transport, threads, make_device).run();
}

}  // namespace teravox
